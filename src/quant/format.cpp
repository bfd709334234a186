#include "quant/format.h"

#include <algorithm>
#include <array>

#include "quant/bit_packing.h"

namespace kibble {
namespace {

struct FormatInfo {
  std::string_view name;
  int bits;
  bool odd_levels;  // symmetric about zero, without a zero; the others are two's complement
};

constexpr std::array<FormatInfo, 8> kFormats{{{"1", 1, true},
                                              {"ternary", 2, false},
                                              {"2", 2, true},
                                              {"3", 3, false},
                                              {"4", 4, false},
                                              {"8", 8, false},
                                              {"16", 16, false},
                                              {"32", 32, false}}};

const FormatInfo& info(WeightFormat format) { return kFormats.at(static_cast<std::size_t>(format)); }

}  // namespace

int stored_bits(WeightFormat format) { return info(format).bits; }

std::string_view format_name(WeightFormat format) { return info(format).name; }

std::optional<WeightFormat> parse_format(std::string_view name) {
  const auto found = std::ranges::find(kFormats, name, &FormatInfo::name);
  if (found == kFormats.end()) return std::nullopt;
  return static_cast<WeightFormat>(found - kFormats.begin());
}

unsigned level_to_code(WeightFormat format, int level) {
  const int mask = (1 << stored_bits(format)) - 1;
  return info(format).odd_levels ? (level + mask) / 2 : level & mask;
}

int code_to_level(WeightFormat format, unsigned code) {
  const int codes = 1 << stored_bits(format);
  const int value = static_cast<int>(code);
  if (info(format).odd_levels) return 2 * value - (codes - 1);
  return value < codes / 2 ? value : value - codes;
}

std::int64_t stored_bytes(WeightFormat format, std::int64_t rows, std::int64_t columns) {
  const std::int64_t scale_bytes = is_quantised(format) ? 2 : 0;
  return rows * (packed_row_bytes(format, columns) + scale_bytes);
}

}  // namespace kibble
