#include "quant/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>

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

Tensor quantise_in_groups(int group, int rows, int columns, std::span<const float> weights) {
  Tensor tensor{.format = WeightFormat::Int4,
                .rows = rows,
                .columns = columns,
                .levels = std::vector<std::int8_t>(weights.size()),
                .group = round_up(ceil_div(columns, ceil_div(columns, group)), kSpanUnit)};
  for (std::size_t row_start = 0; row_start < weights.size(); row_start += columns) {
    for (int first = 0; first < columns; first += tensor.group) {
      const std::size_t start = row_start + first;
      const int count = std::min(tensor.group, columns - first);
      const float units = units_per_weight(tensor.scales.emplace_back(group_scale(&weights[start], count)));
      for (std::size_t i = start; i < start + count; ++i)
        tensor.levels[i] = static_cast<std::int8_t>(kGroupGrid.nearest(weights[i] * units));
    }
  }
  return tensor;
}

std::vector<TensorRow> tensor_rows(const Tensor& tensor, int first, int rows) {
  std::vector<TensorRow> listed;
  listed.reserve(rows);
  for (int row = first; row < first + rows; ++row) listed.push_back({&tensor, row});
  return listed;
}

std::vector<float> scales_by_group(std::span<const TensorRow> rows) {
  const int groups = rows.empty() ? 0 : rows.front().tensor->groups();
  std::vector<float> scales;
  for (int group = 0; group < groups; ++group) {
    for (const auto& [tensor, row] : rows) scales.push_back(tensor->row_scales(row)[group]);
  }
  return scales;
}

KIBBLE_VECTORISED void dequantise_rows(const Tensor& tensor, int first, int rows, float* output) {
  const int columns = tensor.columns;
  const int group = tensor.group_columns();
  const float* scales = tensor.row_scales(first);
  for (int row = first; row < first + rows; ++row, output += columns) {
    const std::int8_t* levels = tensor.row_levels(row).data();
    for (int start = 0; start < columns; start += group) {
      const float scale = *scales++;
      const int end = std::min(start + group, columns);
#pragma omp simd
      for (int column = start; column < end; ++column)
        output[column] = static_cast<float>(levels[column]) * scale;
    }
  }
}

std::vector<float> dequantise(const Tensor& tensor) {
  if (!is_quantised(tensor.format)) return tensor.values;
  std::vector<float> weights(tensor.levels.size());
  dequantise_rows(tensor, 0, tensor.rows, weights.data());
  return weights;
}

KIBBLE_VECTORISED bool all_finite(std::span<const float> weights) {
  // A loop that never stops early can be vectorised.
  int faults = 0;
  for (const float weight : weights) faults |= std::fabs(weight) <= std::numeric_limits<float>::max() ? 0 : 1;
  return faults == 0;
}

}  // namespace kibble
