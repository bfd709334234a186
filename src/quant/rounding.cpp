#include "quant/rounding.h"

#include <cmath>

#include "support/portable.h"

namespace kibble {

KIBBLE_VECTORISED double round_span(std::span<const double> values, int limit, std::int16_t* integers) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  const double length = std::sqrt(squares) + kLeastLength;
  if (!std::isfinite(length)) return length;  // it spoils every product, whatever the integers
  const double gain = limit / length;
  for (std::size_t i = 0; i < values.size(); ++i) {
    integers[i] = static_cast<std::int16_t>(std::floor(values[i] * gain + 0.5));
  }
  return length / limit;
}

double longest_rounded(const Rounding& rounding) { return rounding.limit + std::sqrt(rounding.span) / 2; }

}  // namespace kibble
