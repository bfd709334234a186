// Highway includes this file once for each instruction set.
//
// A table's entry is the sum of the magnitudes of those inputs whose sign agrees with their weight's. So it
// is never negative, and a dot product is twice the sum of its entries, minus the sum of all magnitudes.

#include "math/sign_product.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "math/highway_setup.h"
#include "support/arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/sign_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kibble::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kColumns = SignMatrix::kSignColumns;
constexpr int kTableBytes = 16;

using TableTag = hn::FixedTag<std::uint8_t, kTableBytes>;
using ByteTag = hn::CappedTag<std::uint8_t, kColumns>;
using ShortTag = hn::Repartition<std::uint16_t, ByteTag>;

constexpr int kBytes = static_cast<int>(hn::MaxLanes(ByteTag{}));
constexpr int kVectors =
    std::min(4, kColumns / kBytes);  // that are summed at a time, in three registers each

struct SpanMagnitudes {
  int total = 0;
  bool fits_bytes = true;  // whether those of every sixteen inputs add up to a byte
};

/// Writes a table for each four of a span's inputs.
HWY_INLINE SpanMagnitudes build_tables(const std::int16_t* inputs, int count, std::uint8_t* tables) {
  const TableTag tag;
  const hn::RebindToSigned<TableTag> signed_tag;
  const hn::Repartition<std::int16_t, TableTag> short_tag;
  const auto sum_of_two = [&](auto from, auto first, auto second) HWY_ATTR {
    return hn::Add(hn::TableLookupBytes(from, first), hn::TableLookupBytes(from, second));
  };
  const auto entry = hn::Iota(tag, 0);
  const auto low_bits = hn::And(entry, hn::Set(tag, 3));
  const auto high_bits = hn::Add(hn::ShiftRight<2>(entry), hn::Set(tag, 4));
  const auto pair_start = hn::And(entry, hn::Set(tag, 12));
  const auto first_of_pair = hn::Add(pair_start, hn::And(entry, hn::Set(tag, 1)));
  const auto second_of_pair = hn::Add(hn::Add(pair_start, hn::Set(tag, 2)), hn::ShiftRight<1>(low_bits));

  SpanMagnitudes magnitudes;
  for (const std::int16_t* const end = inputs + count; inputs < end; inputs += 16) {
    const auto x =
        hn::OrderedDemote2To(signed_tag, hn::LoadU(short_tag, inputs), hn::LoadU(short_tag, inputs + 8));
    const auto positive = hn::BitCast(tag, hn::Max(x, hn::Zero(signed_tag)));
    const auto negative = hn::Sub(positive, hn::BitCast(tag, x));
    const auto sum = static_cast<int>(
        hn::ReduceSum(hn::Repartition<std::uint64_t, TableTag>{}, hn::SumsOf8(hn::Add(positive, negative))));
    magnitudes.total += sum;
    magnitudes.fits_bytes &= sum <= UINT8_MAX;

    // Eight inputs' entries for the weights -1 and +1 become those of four pairs, and then two tables.
    const auto write_two_tables = [&](auto singles) HWY_ATTR {
      const auto pairs = sum_of_two(singles, first_of_pair, second_of_pair);
      hn::Store(sum_of_two(pairs, low_bits, high_bits), tag, tables);
      hn::Store(sum_of_two(pairs, hn::Add(low_bits, hn::Set(tag, 8)), hn::Add(high_bits, hn::Set(tag, 8))),
                tag, tables + kTableBytes);
      tables += 2 * kTableBytes;
    };
    write_two_tables(hn::InterleaveLower(tag, negative, positive));
    write_two_tables(hn::InterleaveUpper(tag, negative, positive));
  }
  return magnitudes;
}

/// Splits each line into two, of indices into the tables of its first and its last four depths.
HWY_INLINE void unpack_indices(const std::uint8_t* lines, int count, std::uint8_t* indices) {
  for (int line = 0; line < count; ++line, lines += kColumns, indices += 2 * kColumns) {
    for (int i = 0; i < kColumns; i += kBytes) {
      const auto both = hn::Load(ByteTag{}, lines + i);
      hn::Store(hn::And(both, hn::Set(ByteTag{}, 15)), ByteTag{}, indices + i);
      hn::Store(hn::ShiftRight<4>(both), ByteTag{}, indices + kColumns + i);
    }
  }
}

/// Sums a run of tables' entries for each column. kInBytes of them are summed in bytes before they are
/// widened.
template <int kInBytes>
HWY_INLINE void sum_entries(const std::uint8_t* tables, const std::uint8_t* indices, int count,
                            std::uint16_t* sums) {
  for (int first = 0; first < kColumns; first += kVectors * kBytes) {
    // Two neighbouring bytes are added as one 16-bit number, and the odd one also by itself.
    hn::Vec<ShortTag> both[kVectors];
    hn::Vec<ShortTag> odd[kVectors];
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) both[v] = odd[v] = hn::Zero(ShortTag{});
    for (std::size_t table = 0; table < count; table += kInBytes) {
      const auto entries = [&](std::size_t next, int v) HWY_ATTR {
        return hn::TableLookupBytes(
            hn::LoadDup128(ByteTag{}, tables + (table + next) * kTableBytes),
            hn::Load(ByteTag{}, indices + (table + next) * kColumns + first + v * kBytes));
      };
      hn::Vec<ByteTag> bytes[kVectors];
      HWY_UNROLL(4)
      for (int next = 0; next < kInBytes; ++next) {
        HWY_UNROLL(4)
        for (int v = 0; v < kVectors; ++v) {
          bytes[v] = next == 0 ? entries(0, v) : hn::Add(bytes[v], entries(next, v));
          KIBBLE_KEEP_IN_REGISTER(bytes[v]);
        }
      }
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) {
        both[v] = hn::Add(both[v], hn::BitCast(ShortTag{}, bytes[v]));
        odd[v] = hn::Add(odd[v], hn::ShiftRight<8>(hn::BitCast(ShortTag{}, bytes[v])));
      }
    }
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      std::uint16_t* to = sums + (first + v * kBytes) / 2;
      hn::Store(hn::Sub(both[v], hn::ShiftLeft<8>(odd[v])), ShortTag{}, to);
      hn::Store(odd[v], ShortTag{}, to + kColumns / 2);
    }
  }
}

template <bool kAdds>
HWY_INLINE void write_sums(const std::uint16_t* sums, int total, double scale,
                           const double* HWY_RESTRICT column_scales, int columns, double* HWY_RESTRICT to) {
#pragma omp simd
  for (int i = 0; i < columns; ++i) {
    const double product = static_cast<std::int16_t>(2 * sums[i] - total) * scale * column_scales[i];
    to[i] = kAdds ? to[i] + product : product;
  }
}

void multiply_signs(const std::uint8_t* lines, const std::int16_t* rows, int depth, int span,
                    const ScaledOutput<double>& output) {
  constexpr int kBlockRows = 32;  // whose tables stay in the cache
  const int spans = ceil_div(depth, span);
  thread_local Scratch<std::uint8_t> scratch;
  thread_local std::vector<SpanMagnitudes> all_magnitudes;
  std::uint8_t* const indices =
      scratch.take(static_cast<std::size_t>(depth / 4) * (kColumns + kBlockRows * kTableBytes));
  const MatrixView<std::uint8_t> tables{indices + depth / 4 * kColumns, kBlockRows, depth / 4 * kTableBytes};
  grow_to(all_magnitudes, static_cast<std::size_t>(kBlockRows) * spans);
  const MatrixView<SpanMagnitudes> magnitudes{all_magnitudes.data(), kBlockRows, spans};

  for (int top = 0; top < output.matrix.rows; top += kBlockRows) {
    const int block_rows = std::min(kBlockRows, output.matrix.rows - top);
    for (int row = 0; row < block_rows; ++row, rows += depth) {
      for (int number = 0, first = 0; number < spans; ++number, first += span)
        magnitudes[row][number] =
            build_tables(rows + first, std::min(span, depth - first), tables[row] + first / 4 * kTableBytes);
    }
    for (int column = 0; column < output.matrix.columns; column += kColumns) {
      unpack_indices(lines + static_cast<std::size_t>(column) * (depth / 8), depth / 8, indices);
      const int columns = std::min(kColumns, output.matrix.columns - column);
      for (int row = 0; row < block_rows; ++row) {
        for (int number = 0, first = 0; number < spans; ++number, first += span) {
          const auto [total, fits_bytes] = magnitudes[row][number];
          const std::uint8_t* span_tables = tables[row] + first / 4 * kTableBytes;
          const std::uint8_t* span_indices = indices + first / 4 * kColumns;
          const int count = std::min(span, depth - first) / 4;
          HWY_ALIGN std::uint16_t sums[kColumns];
          fits_bytes ? sum_entries<4>(span_tables, span_indices, count, sums)
                     : sum_entries<1>(span_tables, span_indices, count, sums);

          const double scale = output.row_scales[static_cast<std::size_t>(top + row) * spans + number];
          double* to = output.matrix[top + row] + column;
          output.adds || number > 0
              ? write_sums<true>(sums, total, scale, output.column_scales + column, columns, to)
              : write_sums<false>(sums, total, scale, output.column_scales + column, columns, to);
        }
      }
    }
  }
}

}  // namespace
}  // namespace kibble::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kibble {

HWY_EXPORT(multiply_signs);

SignMatrix::SignMatrix(MatrixView<const std::int8_t> levels)
    : depth_(round_up(levels.columns, kByteDepthUnit)),
      lines_(static_cast<std::size_t>(round_up(levels.rows, kSignColumns)) * (depth_ / 8)) {
  for (int column = 0; column < levels.rows; ++column) {
    // The even bytes of a line hold the first half of its columns, and the odd bytes the second half.
    const int place = column % (kSignColumns / 2) * 2 + column % kSignColumns / (kSignColumns / 2);
    std::uint8_t* to =
        &lines_[static_cast<std::size_t>(column / kSignColumns) * kSignColumns * (depth_ / 8) + place];
    for (int first = 0; first < levels.columns; first += 8, to += kSignColumns) {
      std::uint64_t eight = 0;
      first + 8 <= levels.columns ? std::memcpy(&eight, levels[column] + first, 8)
                                  : std::memcpy(&eight, levels[column] + first, levels.columns - first);
      // The multiplication gathers the eight inverted sign bits in the top byte.
      *to = static_cast<std::uint8_t>((~eight >> 7U & 0x0101010101010101U) * 0x0102040810204080U >> 56U);
    }
  }
}

void SignMatrix::multiply(const std::int16_t* rows, int span, const ScaledOutput<double>& output) const {
  HWY_DYNAMIC_DISPATCH(multiply_signs)(lines_.data(), rows, depth_, span, output);
}

}  // namespace kibble
#endif
