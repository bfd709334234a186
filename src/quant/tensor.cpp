#include "quant/tensor.h"

#include <algorithm>
#include <cmath>

#include "quant/quantiser.h"
#include "support/error.h"

namespace kibble {

Tensor quantise(WeightFormat format, int rows, int columns, std::span<const float> weights) {
  ensure(weights.size() == static_cast<std::size_t>(rows) * columns, "quantise: {} weights for {} x {}",
         weights.size(), rows, columns);
  Tensor tensor{.format = format, .rows = rows, .columns = columns};
  if (is_quantised(format)) {
    tensor.levels.resize(weights.size());
    for (std::size_t start = 0; start < weights.size(); start += columns) {
      tensor.scales.push_back(quantise_row(format, &weights[start], columns, &tensor.levels[start]));
    }
  } else {
    tensor.values.resize(weights.size());
    for (std::size_t start = 0; start < weights.size(); start += columns) {
      fake_quantise_row(format, &weights[start], columns, &tensor.values[start]);
    }
  }
  return tensor;
}

std::vector<float> dequantise(const Tensor& tensor) {
  std::vector<float> weights;
  weights.reserve(static_cast<std::size_t>(tensor.rows) * tensor.columns);
  for (int row = 0; row < tensor.rows; ++row) {
    for (int column = 0; column < tensor.columns; ++column) weights.push_back(tensor.at(row, column));
  }
  return weights;
}

bool all_finite(std::span<const float> weights) {
  return std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); });
}

}  // namespace kibble
