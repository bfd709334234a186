#include "runtime/prepared_matrix.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "math/integer_product.h"
#include "math/sign_product.h"
#include "quant/quantiser.h"
#include "support/arithmetic.h"
#include "support/portable.h"

namespace kibble {
namespace {

constexpr std::uint32_t kEveryByte = 0x01010101;

/// This many bytes of panels are unpacked at a time, which fit the first-level cache.
constexpr int kUnpackedBytes = 24 << 10;

int panel_words(int depth) { return depth * kPanelColumns / static_cast<int>(sizeof(std::uint32_t)); }

/// Copies up to kPanelColumns rows of levels, from `top` on, into a panel.
template <int kLineDepth>
KIBBLE_VECTORISED void fill_panel(MatrixView<const std::int8_t> levels, int top,
                                  std::int8_t* __restrict panel) {
  const int whole = levels.columns / kLineDepth * kLineDepth;
  for (int row = 0; row < std::min(kPanelColumns, levels.rows - top); ++row) {
    const std::int8_t* from = levels[top + row];
    std::int8_t* to = panel + row * kLineDepth;
    for (int i = 0; i < whole; i += kLineDepth) std::memcpy(to + i * kPanelColumns, from + i, kLineDepth);
    if (whole < levels.columns) std::memcpy(to + whole * kPanelColumns, from + whole, levels.columns - whole);
  }
}

KIBBLE_VECTORISED void pack_panel(std::span<const std::int8_t> levels, int lowest, int shift, int planes,
                                  std::uint8_t* __restrict packed) {
  const std::size_t count = levels.size() / planes;
  for (int plane = 0; plane < planes; ++plane) {
    const std::int8_t* from = &levels[plane * count];
    const int place = plane * 8 / planes;
    for (std::size_t i = 0; i < count; ++i)
      packed[i] |= static_cast<std::uint8_t>((from[i] - lowest) >> shift << place);
  }
}

/// A panel is cut into kPlanes parts, and each has some of the bits of every stored byte. This unpacks so
/// many panels of `count` stored words each.
template <int kPlanes>
KIBBLE_VECTORISED void unpack_panels(const std::uint32_t* packed, int panels, int count, int shift,
                                     std::uint32_t* unpacked) {
  constexpr int kBits = 8 / kPlanes;
  const std::uint32_t mask = kEveryByte * ((1U << kBits) - 1);
  for (int panel = 0; panel < panels; ++panel, packed += count, unpacked += count * kPlanes) {
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const std::uint32_t word = packed[i];
#pragma GCC unroll 8
      for (int plane = 0; plane < kPlanes; ++plane)
        unpacked[plane * count + i] = (word >> plane * kBits & mask) << shift;
    }
  }
}

using Levels = MatrixView<const std::int8_t>;

/// The scales of one expert's matrix.
struct Scales {
  std::vector<float> by_group;
  std::size_t span_stride;  // as in ScaledOutput
};

/// What the three layouts share.
class ScaledMatrix : public PreparedMatrix {
 public:
  explicit ScaledMatrix(const Scales& scales)
      : scales_(scales.by_group.begin(), scales.by_group.end()), span_stride_(scales.span_stride) {}

 protected:
  /// `columns` columns of the output, from `first` on, with their scales.
  ScaledOutput<double> scaled(const RoundedRows& input, int first_row, MatrixView<double> output, int first,
                              int columns) const {
    return {.matrix = output.column_range(first, columns),
            .row_scales = &input.units[input.first_span(first_row)],
            .column_scales = &scales_[first],
            .span_stride = span_stride_};
  }

 private:
  AlignedVector<double> scales_;
  std::size_t span_stride_;
};

/// 1-bit weights, multiplied by table lookup.
class BinaryMatrix : public ScaledMatrix {
 public:
  /// The rounded inputs must be small enough for the tables. Four of them add up to at most twice their
  /// Euclidean length.
  static bool can_hold(const Tensor& tensor) {
    return tensor.format == WeightFormat::Binary &&
           2 * (tensor.rounding.limit + 1) <= SignMatrix::kLargestQuad;
  }

  BinaryMatrix(Levels levels, const Scales& scales) : ScaledMatrix(scales), signs_(levels) {}

  void multiply(const RoundedRows& input, int first_row, MatrixView<double> output) const override {
    signs_.multiply(&input.integers[input.start(first_row)], input.span,
                    scaled(input, first_row, output, 0, output.columns));
  }

 private:
  SignMatrix signs_;
};

/// Weights of up to four bits, multiplied by bytes.
class LowBitMatrix : public ScaledMatrix {
 public:
  LowBitMatrix(const Tensor& tensor, Levels levels, const Scales& scales)
      : ScaledMatrix(scales),
        shift_(level_grid(tensor.format).stride > 1 ? 1 : 0),
        planes_(stored_bits(tensor.format) <= 2 ? 4 : 2) {
    for (unsigned code = 0; code < 1U << stored_bits(tensor.format); ++code) {
      lowest_ = std::min(lowest_, code_to_level(tensor.format, code));
      highest_ = std::max(highest_, code_to_level(tensor.format, code));
    }
    // By the Cauchy-Schwarz inequality, no dot product exceeds the product of the two lengths.
    sums_fit_16_bits_ =
        longest_rounded(tensor.rounding) * -lowest_ * std::sqrt(tensor.rounding.span) <= INT16_MAX;

    const int depth = round_up(levels.columns, kByteDepthUnit);
    const std::size_t stored_words = panel_words(depth) / planes_;
    words_.resize(stored_words * ceil_div(levels.rows, kPanelColumns));
    std::vector<std::int8_t> panel(static_cast<std::size_t>(depth) * kPanelColumns);
    for (int top = 0; top < levels.rows; top += kPanelColumns) {
      fill_panel<4>(levels, top, panel.data());
      pack_panel(panel, lowest_, shift_, planes_,
                 reinterpret_cast<std::uint8_t*>(&words_[top / kPanelColumns * stored_words]));
    }
  }

  bool takes_bytes() const override { return true; }

  void multiply(const RoundedRows& input, int first_row, MatrixView<double> output) const override {
    const int words = panel_words(input.depth);
    const int band = std::max(1, kUnpackedBytes / (input.depth * kPanelColumns));  // in panels
    thread_local Scratch<std::uint32_t> scratch;
    std::uint32_t* unpacked = scratch.take(static_cast<std::size_t>(band) * words);
    const ByteFactors factors{.rows = &input.low_bytes[input.start(first_row)],
                              .row_totals = &input.totals[input.first_span(first_row)],
                              .panels = reinterpret_cast<const std::uint8_t*>(unpacked),
                              .lowest = lowest_,
                              .highest = highest_,
                              .depth = input.depth,
                              .span = input.span,
                              .sums_fit_16_bits = sums_fit_16_bits_,
                              .high_bytes = &input.high_bytes[input.start(first_row)],
                              .has_high_bytes = &input.has_high_bytes[input.first_span(first_row)]};
    const auto unpack = planes_ == 4 ? unpack_panels<4> : unpack_panels<2>;
    const int stored_words = words / planes_;
    for (int first = 0; first < output.columns; first += band * kPanelColumns) {
      const int columns = std::min(band * kPanelColumns, output.columns - first);
      unpack(&words_[static_cast<std::size_t>(first / kPanelColumns) * stored_words],
             ceil_div(columns, kPanelColumns), stored_words, shift_, unpacked);
      kibble::multiply(factors, scaled(input, first_row, output, first, columns));
    }
  }

 private:
  int lowest_ = 0;  // of the levels that a file can hold in this format
  int highest_ = 0;
  int shift_;  // A weight is stored as (level - lowest) >> shift, which drops the bit that odd levels waste.
  int planes_;
  bool sums_fit_16_bits_;
  AlignedVector<std::uint32_t> words_;
};

/// 8-bit weights, multiplied by 16-bit integers.
class ByteMatrix : public ScaledMatrix {
 public:
  ByteMatrix(Levels levels, const Scales& scales) : ScaledMatrix(scales) {
    const std::size_t depth = round_up(levels.columns, kByteDepthUnit);
    panels_.resize(depth * round_up(levels.rows, kPanelColumns));
    for (int top = 0; top < levels.rows; top += kPanelColumns)
      fill_panel<2>(levels, top, &panels_[top * depth]);
  }

  void multiply(const RoundedRows& input, int first_row, MatrixView<double> output) const override {
    kibble::multiply(
        ShortByteFactors{&input.integers[input.start(first_row)], panels_.data(), input.depth, input.span},
        scaled(input, first_row, output, 0, output.columns));
  }

 private:
  AlignedVector<std::int8_t> panels_;
};

}  // namespace

std::unique_ptr<PreparedMatrix> prepare_matrix(const Tensor& tensor, int first_row, int rows) {
  const Levels levels{tensor.row_levels(first_row).data(), rows, tensor.columns};
  const Scales scales{scales_by_group(tensor_rows(tensor, first_row, rows)),
                      tensor.group > 0 ? static_cast<std::size_t>(rows) : 0};
  if (BinaryMatrix::can_hold(tensor)) return std::make_unique<BinaryMatrix>(levels, scales);
  if (tensor.format == WeightFormat::Int8) return std::make_unique<ByteMatrix>(levels, scales);
  return std::make_unique<LowBitMatrix>(tensor, levels, scales);
}

}  // namespace kibble
