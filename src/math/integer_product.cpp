// Highway includes this file once for each instruction set. A kernel keeps the sums of a tile, which is a few
// rows by one panel, in registers.

#include "math/integer_product.h"

#include <algorithm>
#include <cstring>

#include "math/highway_setup.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/integer_product.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kibble::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<std::int32_t, kPanelColumns>;
using ShortTag = hn::Repartition<std::int16_t, WordTag>;
using ByteTag = hn::Repartition<std::int8_t, WordTag>;
using UnsignedByteTag = hn::Repartition<std::uint8_t, WordTag>;
using Words = hn::Vec<WordTag>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(WordTag{}));
constexpr int kLineVectors = kPanelColumns / kLanes;
constexpr int kTileRows = 8 / kLineVectors;  // so that the sums take eight registers

constexpr bool kIsX86 = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;

/// Without VNNI, the quickest way on x86 is to sum pairs of byte products in 16 bits, and widen them later.
constexpr bool kSumsBytesIn16Bits = kIsX86 && HWY_TARGET > HWY_AVX3_DL;

/// A browser's compiler runs out of registers in an unrolled loop.
constexpr int kUnrolledDepth = HWY_ARCH_WASM ? 4 : kByteDepthUnit;

/// This many bytes of panels are multiplied by all rows before the next, and so stay in the core's own cache.
constexpr int kBandBytes = 1 << 17;

using TileRow = std::int32_t[kPanelColumns];

/// The four bytes at an address, in every lane.
HWY_INLINE Words broadcast(const void* address) {
  std::int32_t word = 0;
  std::memcpy(&word, address, sizeof word);
  return hn::Set(WordTag{}, word);
}

/// Adds to each lane the dot product of its four weights with its four inputs.
HWY_INLINE void add_byte_products(hn::Vec<UnsignedByteTag> weights, hn::Vec<ByteTag> inputs, Words& sum) {
  if constexpr (kSumsBytesIn16Bits) {
    const auto pairs = hn::SatWidenMulPairwiseAdd(ShortTag{}, weights, inputs);
    sum = hn::BitCast(WordTag{}, hn::Add(hn::BitCast(ShortTag{}, sum), pairs));
  } else if constexpr (kIsX86) {
    sum = hn::SumOfMulQuadAccumulate(WordTag{}, weights, inputs, sum);
  } else if constexpr (HWY_ARCH_WASM) {
    // WebAssembly multiplies only 16-bit numbers in pairs, so the even and the odd bytes go separately.
    const auto two_weights = hn::BitCast(ShortTag{}, weights);
    const auto two_inputs = hn::BitCast(ShortTag{}, inputs);
    const auto even = hn::WidenMulPairwiseAdd(WordTag{}, hn::And(two_weights, hn::Set(ShortTag{}, UINT8_MAX)),
                                              hn::ShiftRight<8>(hn::ShiftLeft<8>(two_inputs)));
    const auto odd =
        hn::WidenMulPairwiseAdd(WordTag{}, hn::ShiftRight<8>(two_weights), hn::ShiftRight<8>(two_inputs));
    sum = hn::Add(sum, hn::Add(even, odd));
  } else {
    // Other processors multiply two signed bytes best, and a weight is small enough to be either.
    sum = hn::SumOfMulQuadAccumulate(WordTag{}, hn::BitCast(ByteTag{}, weights), inputs, sum);
  }
  KIBBLE_KEEP_IN_REGISTER(sum);
}

/// The 32-bit totals of what `add_byte_products` has summed.
HWY_INLINE Words widened(Words sum) {
  if constexpr (!kSumsBytesIn16Bits) return sum;
  return hn::WidenMulPairwiseAdd(WordTag{}, hn::BitCast(ShortTag{}, sum), hn::Set(ShortTag{}, 1));
}

/// The greatest depth that `add_byte_products` may sum before its lanes are widened.
HWY_INLINE int safe_depth(const ByteFactors& factors) {
  if (!kSumsBytesIn16Bits) return factors.depth;
  const int largest_pair = 2 * -INT8_MIN * (factors.highest - factors.lowest);
  return INT16_MAX / largest_pair * 4 / kByteDepthUnit * kByteDepthUnit;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare
// Each loop over a tile's registers is unrolled early, as the compiler would otherwise leave them in memory.
#define KIBBLE_FOR_EACH_REGISTER(row, v) \
  HWY_UNROLL(8) for (int row = 0; row < kRows; ++row) HWY_UNROLL(4) for (int v = 0; v < kLineVectors; ++v)
// NOLINTEND(bugprone-macro-parentheses)

/// Adds to the sums the products of rows, `stride` apart, with a panel, over `depth`.
template <int kRows>
HWY_INLINE void add_byte_rows(const std::int8_t* rows, std::size_t stride, const std::uint8_t* panel,
                              int depth, Words (&sums)[kRows][kLineVectors]) {
  const std::int8_t* const end = rows + depth;
  do {
    HWY_UNROLL(8)
    for (int step = 0; step < kUnrolledDepth; step += 4) {
      const std::uint8_t* line = panel + step * kPanelColumns;
      KIBBLE_FOR_EACH_REGISTER(row, v) {
        const auto inputs = hn::BitCast(ByteTag{}, broadcast(rows + row * stride + step));
        add_byte_products(hn::LoadU(UnsignedByteTag{}, line + 4 * v * kLanes), inputs, sums[row][v]);
      }
    }
    rows += kUnrolledDepth;
    panel += kUnrolledDepth * kPanelColumns;
  } while (rows < end);
}

/// Adds the same products to a tile, widening the sums after each `safe` of the depth. Inlined, it
/// would have to share its registers with the tile, and be a tenth slower.
template <int kRows>
HWY_NOINLINE void add_byte_tile(const std::int8_t* rows, std::size_t stride, const std::uint8_t* panel,
                                int depth, int safe, TileRow* tile) {
  for (const std::int8_t* const end = rows + depth; rows < end;) {
    Words sums[kRows][kLineVectors];
    KIBBLE_FOR_EACH_REGISTER(row, v) { sums[row][v] = hn::Zero(WordTag{}); }
    const int part = static_cast<int>(std::min<std::ptrdiff_t>(safe, end - rows));
    add_byte_rows<kRows>(rows, stride, panel, part, sums);
    rows += part;
    panel += part * kPanelColumns;
    KIBBLE_FOR_EACH_REGISTER(row, v) {
      std::int32_t* totals = tile[row] + v * kLanes;
      hn::Store(hn::Add(hn::Load(WordTag{}, totals), widened(sums[row][v])), WordTag{}, totals);
    }
  }
}

HWY_NOINLINE void add_high_bytes(const std::int8_t* row, const std::uint8_t* panel, int depth, int safe,
                                 TileRow& totals) {
  HWY_ALIGN TileRow high{};
  add_byte_tile<1>(row, 0, panel, depth, safe, &high);
  for (int column = 0; column < kPanelColumns; ++column) totals[column] += 256 * high[column];
}

HWY_INLINE hn::Vec<ShortTag> load_shorts(const std::int16_t* from) { return hn::LoadU(ShortTag{}, from); }

HWY_INLINE hn::Vec<ShortTag> load_shorts(const std::int8_t* from) {
  return hn::PromoteTo(ShortTag{}, hn::LoadU(hn::Rebind<std::int8_t, ShortTag>{}, from));
}

/// Writes to a tile the products of 16-bit rows with a panel of bytes or of 16-bit integers. The strides are
/// from one row to the next, from one pair of a row to its next, and from one line of the panel to the next.
template <int kRows, class Weight>
HWY_INLINE void write_short_tile(const std::int16_t* rows, std::size_t row_stride, std::size_t pair_stride,
                                 const Weight* panel, std::size_t line_stride, int depth, TileRow* tile) {
  Words sums[kRows][kLineVectors];
  Words other_sums[kRows][kLineVectors];  // which some instruction sets need, and the others ignore
  KIBBLE_FOR_EACH_REGISTER(row, v) { sums[row][v] = other_sums[row][v] = hn::Zero(WordTag{}); }
  HWY_UNROLL(2)
  for (int done = 0; done < depth; done += 2, rows += pair_stride, panel += line_stride) {
    KIBBLE_FOR_EACH_REGISTER(row, v) {
      const auto inputs = hn::BitCast(ShortTag{}, broadcast(rows + row * row_stride));
      sums[row][v] = hn::ReorderWidenMulAccumulate(WordTag{}, load_shorts(panel + 2 * v * kLanes), inputs,
                                                   sums[row][v], other_sums[row][v]);
    }
  }
  KIBBLE_FOR_EACH_REGISTER(row, v) {
    hn::Store(hn::RearrangeToOddPlusEven(sums[row][v], other_sums[row][v]), WordTag{},
              tile[row] + v * kLanes);
  }
}

/// One span of one tile.
struct Piece {
  std::size_t row;
  std::size_t column;
  int first_depth;
  int depth;
  std::size_t scale;         // the index of the first row's scale and total
  int spans;                 // in a row
  std::size_t column_scale;  // the index of the first column's scale
};

template <int kRows>
HWY_INLINE void sum_piece(const ByteFactors& factors, int safe, const Piece& piece, TileRow* tile) {
  const std::size_t stride = factors.depth;
  const std::size_t start = piece.row * stride + piece.first_depth;
  const std::uint8_t* panel = factors.panels + piece.column * stride + piece.first_depth * kPanelColumns;
  const auto span_of = [&](int row) { return piece.scale + static_cast<std::size_t>(row) * piece.spans; };
  const auto offset = [&](int row) { return factors.lowest * factors.row_totals[span_of(row)]; };
  bool has_high_bytes = false;
  if (factors.has_high_bytes != nullptr) {
    for (int row = 0; row < kRows; ++row) has_high_bytes |= factors.has_high_bytes[span_of(row)] != 0;
  }

  if (kSumsBytesIn16Bits && factors.sums_fit_16_bits && !has_high_bytes) {
    // The 16-bit halves of a lane may wrap around, since their total is known to fit.
    Words sums[kRows][kLineVectors];
    KIBBLE_FOR_EACH_REGISTER(row, v) { sums[row][v] = hn::Set(WordTag{}, offset(row) & UINT16_MAX); }
    add_byte_rows<kRows>(factors.rows + start, stride, panel, piece.depth, sums);
    KIBBLE_FOR_EACH_REGISTER(row, v) {
      const Words total = hn::ShiftRight<16>(hn::Add(sums[row][v], hn::ShiftLeft<16>(sums[row][v])));
      hn::Store(total, WordTag{}, tile[row] + v * kLanes);
    }
    return;
  }
  KIBBLE_FOR_EACH_REGISTER(row, v) {
    hn::Store(hn::Set(WordTag{}, offset(row)), WordTag{}, tile[row] + v * kLanes);
  }
  add_byte_tile<kRows>(factors.rows + start, stride, panel, piece.depth, safe, tile);
  for (int row = 0; has_high_bytes && row < kRows; ++row) {
    if (factors.has_high_bytes[span_of(row)])
      add_high_bytes(factors.high_bytes + start + row * stride, panel, piece.depth, safe, tile[row]);
  }
}

template <int kRows>
HWY_INLINE void sum_piece(const ShortByteFactors& factors, int /*safe*/, const Piece& piece, TileRow* tile) {
  const std::int8_t* panel = factors.panels + piece.column / kPanelColumns * factors.panel_stride +
                             piece.first_depth / 2 * factors.line_stride;
  write_short_tile<kRows>(factors.rows + piece.row * factors.depth + piece.first_depth, factors.depth, 2,
                          panel, factors.line_stride, piece.depth, tile);
}

template <int kRows>
HWY_INLINE void sum_piece(const ShortFactors& factors, int /*safe*/, const Piece& piece, TileRow* tile) {
  constexpr int kLine = 2 * kPanelColumns;
  const std::size_t left = place_in_panels<2>(0, static_cast<int>(piece.row), factors.depth);
  write_short_tile<kRows>(factors.left_panels + left, 2, kLine,
                          factors.panels + piece.column * factors.panel_depth, kLine, piece.depth, tile);
}

template <int kRows>
HWY_INLINE void sum_piece(const ShortRowFactors& factors, int /*safe*/, const Piece& piece, TileRow* tile) {
  write_short_tile<kRows>(factors.rows + piece.row * factors.row_stride, factors.row_stride, 2,
                          factors.panels + piece.column * factors.depth, 2 * kPanelColumns, piece.depth,
                          tile);
}

/// Scales a tile's sums and writes or adds them to the output, with the arithmetic in the blocks' order.
template <int kRows, bool kAdds, class Real>
HWY_INLINE void write_piece(const TileRow* tile, const Piece& piece, int columns,
                            const ScaledOutput<Real>& output) {
  const Real* HWY_RESTRICT column_scales = output.column_scales + piece.column_scale;
  for (int row = 0; row < kRows; ++row) {
    Real* HWY_RESTRICT to = output.matrix[static_cast<int>(piece.row) + row] + piece.column;
    const Real scale = output.row_scales[piece.scale + row * piece.spans] * output.factor;
#pragma omp simd
    for (int i = 0; i < columns; ++i) {
      const Real product = static_cast<Real>(tile[row][i]) * scale * column_scales[i];
      to[i] = kAdds ? to[i] + product : product;
    }
  }
}

/// Multiplies the rows from `row` on by the columns from `first` to `end`, kRows at a time and then fewer.
template <int kRows, class Factors, class Real>
HWY_NOINLINE void multiply_band(const Factors factors, const ScaledOutput<Real> output, int safe, int row,
                                int first, int end) {
  int span = factors.depth;
  int spans = 1;
  if constexpr (std::is_same_v<Real, double>) {
    span = factors.span;
    spans = (factors.depth + span - 1) / span;
  }
  for (; row + kRows <= output.matrix.rows; row += kRows) {
    for (int column = first; column < end; column += kPanelColumns) {
      // The output is often not in the cache, and can be fetched while the sums are computed.
      for (int i = 0; i < kRows; ++i) {
        const Real* first_output = output.matrix[row + i] + column;
        hwy::Prefetch(first_output);
        hwy::Prefetch(first_output + std::min(kPanelColumns, end - column) - 1);
      }
      Piece piece{static_cast<std::size_t>(row),
                  static_cast<std::size_t>(column),
                  0,
                  0,
                  static_cast<std::size_t>(row) * spans,
                  spans,
                  static_cast<std::size_t>(column)};
      for (int number = 0; number < spans;
           ++number, piece.first_depth += span, ++piece.scale, piece.column_scale += output.span_stride) {
        piece.depth = std::min(span, factors.depth - piece.first_depth);
        HWY_ALIGN TileRow tile[kRows];
        sum_piece<kRows>(factors, safe, piece, tile);
        // A whole panel has its own calls, so that their loops are unrolled.
        const bool whole = end - column >= kPanelColumns;
        if (output.adds || piece.first_depth > 0) {
          whole ? write_piece<kRows, true>(tile, piece, kPanelColumns, output)
                : write_piece<kRows, true>(tile, piece, end - column, output);
        } else {
          whole ? write_piece<kRows, false>(tile, piece, kPanelColumns, output)
                : write_piece<kRows, false>(tile, piece, end - column, output);
        }
      }
    }
  }
  if constexpr (kRows > 1) {
    if (row < output.matrix.rows) multiply_band<kRows / 2>(factors, output, safe, row, first, end);
  }
}

template <class Factors, class Real>
void multiply_bands(const Factors& factors, const ScaledOutput<Real>& output, int safe = 0) {
  const int panel_bytes = factors.depth * kPanelColumns * static_cast<int>(sizeof *factors.panels);
  const int band = (kBandBytes / panel_bytes + 1) * kPanelColumns;
  for (int first = 0; first < output.matrix.columns; first += band)
    multiply_band<kTileRows>(factors, output, safe, 0, first, std::min(first + band, output.matrix.columns));
}

void bytes_to_floats(const ByteFactors& factors, const ScaledOutput<float>& output) {
  multiply_bands(factors, output, safe_depth(factors));
}

void shorts_to_floats(const ShortFactors& factors, const ScaledOutput<float>& output) {
  multiply_bands(factors, output);
}

void short_rows_to_floats(const ShortRowFactors& factors, const ScaledOutput<float>& output) {
  multiply_bands(factors, output);
}

void bytes_to_doubles(const ByteFactors& factors, const ScaledOutput<double>& output) {
  multiply_bands(factors, output, safe_depth(factors));
}

void shorts_to_doubles(const ShortByteFactors& factors, const ScaledOutput<double>& output) {
  multiply_bands(factors, output);
}

}  // namespace
}  // namespace kibble::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kibble {

HWY_EXPORT(bytes_to_floats);
HWY_EXPORT(shorts_to_floats);
HWY_EXPORT(short_rows_to_floats);
HWY_EXPORT(bytes_to_doubles);
HWY_EXPORT(shorts_to_doubles);

void multiply(const ByteFactors& factors, const ScaledOutput<float>& output) {
  HWY_DYNAMIC_DISPATCH(bytes_to_floats)(factors, output);
}

void multiply(const ShortFactors& factors, const ScaledOutput<float>& output) {
  HWY_DYNAMIC_DISPATCH(shorts_to_floats)(factors, output);
}

void multiply(const ShortRowFactors& factors, const ScaledOutput<float>& output) {
  HWY_DYNAMIC_DISPATCH(short_rows_to_floats)(factors, output);
}

void multiply(const ByteFactors& factors, const ScaledOutput<double>& output) {
  HWY_DYNAMIC_DISPATCH(bytes_to_doubles)(factors, output);
}

void multiply(const ShortByteFactors& factors, const ScaledOutput<double>& output) {
  HWY_DYNAMIC_DISPATCH(shorts_to_doubles)(factors, output);
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets())
    names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_instruction_set(const std::string& name) {
  hwy::SetSupportedTargetsForTest(0);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (hwy::TargetName(target) == name) hwy::SetSupportedTargetsForTest(target);
  }
}

}  // namespace kibble
#endif
