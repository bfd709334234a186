#include "quant/bit_packing.h"

#include <Eigen/Core>
#include <bit>

#include "support/arithmetic.h"

namespace kibble {

std::int64_t packed_row_bytes(WeightFormat format, std::int64_t columns) {
  return ceil_div<std::int64_t>(columns * stored_bits(format), 8);
}

std::string pack_levels(const Tensor& tensor) {
  const int bits = stored_bits(tensor.format);
  std::string bytes;
  for (int row = 0; row < tensor.rows; ++row) {
    unsigned pending = 0;
    int pending_bits = 0;
    for (const std::int8_t level : tensor.row_levels(row)) {
      pending |= level_to_code(tensor.format, level) << pending_bits;
      for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8, pending >>= 8) {
        bytes += static_cast<char>(pending);
      }
    }
    if (pending_bits > 0) bytes += static_cast<char>(pending);
  }
  return bytes;
}

std::vector<std::int8_t> unpack_levels(WeightFormat format, int rows, int columns, std::string_view bytes) {
  const int bits = stored_bits(format);
  std::vector<std::int8_t> levels;
  levels.reserve(static_cast<std::size_t>(rows) * columns);
  std::size_t next = 0;
  for (int row = 0; row < rows; ++row) {
    unsigned pending = 0;
    int pending_bits = 0;
    for (int column = 0; column < columns; ++column, pending_bits -= bits, pending >>= bits) {
      if (pending_bits < bits) {
        pending |= static_cast<unsigned char>(bytes.at(next++)) << pending_bits;
        pending_bits += 8;
      }
      levels.push_back(static_cast<std::int8_t>(code_to_level(format, pending & ((1U << bits) - 1))));
    }
  }
  return levels;
}

std::uint32_t float_to_code(WeightFormat format, float value) {
  if (format == WeightFormat::Float32) return std::bit_cast<std::uint32_t>(value);
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
}

float code_to_float(WeightFormat format, std::uint32_t code) {
  if (format == WeightFormat::Float32) return std::bit_cast<float>(code);
  return Eigen::numext::bit_cast<Eigen::half>(static_cast<std::uint16_t>(code));
}

}  // namespace kibble
