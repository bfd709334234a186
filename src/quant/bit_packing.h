#pragma once

#include <string>
#include <string_view>

#include "quant/tensor.h"

namespace kibble {

/// Bytes of one packed row: codes from the least significant bit up, and zeros to the end of the last byte.
std::int64_t packed_row_bytes(WeightFormat format, std::int64_t columns);

std::string pack_levels(const Tensor& tensor);
std::vector<std::int8_t> unpack_levels(WeightFormat format, int rows, int columns, std::string_view bytes);

/// The IEEE bits of a value of a float format, and back.
std::uint32_t float_to_code(WeightFormat format, float value);
float code_to_float(WeightFormat format, std::uint32_t code);

}  // namespace kibble
