#pragma once

#include <memory>

#include "quant/tensor.h"
#include "runtime/rounded_rows.h"

namespace kibble {

/// A quantised matrix, or one expert's, laid out for the integer kernel that suits its format. Weights stay
/// packed, and are unpacked into the cache as they are needed, since reading memory is what limits decoding.
class PreparedMatrix {
 public:
  virtual ~PreparedMatrix() = default;

  /// Whether the input must have been split into bytes.
  virtual bool takes_bytes() const { return false; }

  /// Multiplies the rows of `input` from `first_row` on, as many as `output` has.
  virtual void multiply(const RoundedRows& input, int first_row, MatrixView<double> output) const = 0;
};

/// Prepares `rows` rows of a tensor that rounds its input, from `first_row` on.
std::unique_ptr<PreparedMatrix> prepare_matrix(const Tensor& tensor, int first_row, int rows);

}  // namespace kibble
