#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quant/format.h"
#include "quant/rounding.h"
#include "support/arithmetic.h"

namespace kibble {

/// A parameter as a model holds it: row by row, the experts' matrices one below the other.
struct Tensor {
  WeightFormat format = WeightFormat::Float32;
  int rows = 0;
  int columns = 0;

  std::vector<float> values;  // if the format is a float

  std::vector<std::int8_t> levels;  // if the format is quantised
  std::vector<float> scales;        // one for each group of each row, exact in float16
  Rounding rounding;                // of the vectors that it multiplies

  /// The number of columns that share a scale, or 0 if a whole row does. A group is a span of the rounding,
  /// whose sums the kernels scale in any case. The last group of a row may be shorter.
  int group = 0;

  int group_columns() const { return group > 0 ? group : columns; }
  int groups() const { return ceil_div(columns, group_columns()); }
  const float* row_scales(int row) const { return &scales[static_cast<std::size_t>(row) * groups()]; }

  std::span<const std::int8_t> row_levels(int row) const {
    return std::span(levels).subspan(static_cast<std::size_t>(row) * columns, columns);
  }

  /// A weight's value. It is exact, since a level times a float16 fits a float.
  float at(int row, int column) const {
    const std::size_t index = static_cast<std::size_t>(row) * columns + column;
    return is_quantised(format)
               ? static_cast<float>(levels[index]) * row_scales(row)[column / group_columns()]
               : values[index];
  }
};

/// Quantises each row by itself. The model chooses `rounding` later.
Tensor quantise(WeightFormat format, int rows, int columns, std::span<const float> weights);

/// Quantises to 4 bits, in equal groups of about `group` columns, which is a multiple of kSpanUnit.
Tensor quantise_in_groups(int group, int rows, int columns, std::span<const float> weights);

/// One row of a matrix that may be stacked from the rows of several tensors.
struct TensorRow {
  const Tensor* tensor;
  int row;
};

/// Lists `rows` rows from `first` on.
std::vector<TensorRow> tensor_rows(const Tensor& tensor, int first, int rows);

/// The scales of quantised rows, with those of each group together, as the kernels read them. The rows must
/// have the same groups.
std::vector<float> scales_by_group(std::span<const TensorRow> rows);

/// Writes the values of `rows` rows of a quantised tensor.
void dequantise_rows(const Tensor& tensor, int first, int rows, float* output);

std::vector<float> dequantise(const Tensor& tensor);

bool all_finite(std::span<const float> weights);

}  // namespace kibble
