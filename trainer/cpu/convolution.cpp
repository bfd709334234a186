// The backward pass of the Recent and Convolution ops.

#include "runtime/convolution.h"

#include <algorithm>

#include "math/loops.h"
#include "trainer/cpu/pass.h"

namespace kibble::cpu {
namespace {

/// to[i] += the sum over j of d_output[i + j] x other[j]. A convolution is symmetric in its input and its
/// filter, so this gives the gradient of either.
KIBBLE_VECTORISED void add_correlation(ConstMatrix d_output, ConstMatrix other, Matrix to) {
  for (int i = 0; i < std::min(to.rows, d_output.rows); ++i) {
    for (int j = 0; j < std::min(other.rows, d_output.rows - i); ++j)
      add_products(to[i], d_output[i + j], other[j], to.columns);
  }
}

}  // namespace

void Pass::backward(const op::Recent& op, ValueId id) {
  const Matrix d_input = gradient(op.input);
  const Matrix d_output = gradient(id);
  for_each_in_window(op, d_input, [&](int token, int earlier, int column) {
    add_scaled(d_input[earlier], d_output[token] + column, d_input.columns);
  });
}

void Pass::backward(const op::Convolution& op, ValueId id) {
  if (op.bias) add_bias_gradient(*op.bias, gradient(id));
  const ValueId* computed = std::get_if<ValueId>(&op.filter);
  const ConstMatrix filter = computed ? value(*computed) : network_.weight(std::get<ParameterId>(op.filter));
  add_correlation(gradient(id), filter, gradient(op.input));
  add_correlation(gradient(id), value(op.input),
                  std::visit([&](auto source) { return gradient(source); }, op.filter));
}

}  // namespace kibble::cpu
