// The backward pass of the ops that read a matrix of weights.

#include "math/loops.h"
#include "trainer/cpu/pass.h"

namespace kibble::cpu {

void Pass::backward(const op::Embed& op, ValueId id) {
  if (!network_.learns(op.table)) return;
  const std::vector<int>& rows = op.by_position ? forward_.batch().positions : forward_.batch().tokens;
  const Matrix d_table = gradient(op.table);
  const Matrix d_output = gradient(id);
  for (int token = 0; token < d_output.rows; ++token)
    add_scaled(d_table[rows[token]], d_output[token], d_output.columns);
}

void Pass::add_bias_gradient(ParameterId bias, ConstMatrix d_output) {
  for (int row = 0; row < d_output.rows; ++row)
    add_scaled(gradient(bias).data, d_output[row], d_output.columns);
}

void Pass::back_through_product(const op::Linear& op, int expert, ConstMatrix input, ConstMatrix d_output,
                                Target d_input) {
  if (op.bias) add_bias_gradient(*op.bias, d_output);
  const bool learns = network_.learns(op.weight);
  if (const IntegerWeights* weights = integer_weights(op.weight, expert)) {
    integer_products_.input_gradient(d_output, *weights, d_input.matrix, d_input.adds);
    if (learns) integer_products_.add_weight_gradient(d_output, input, gradient(op.weight, expert));
  } else {
    multiply(d_output, network_.weight(op.weight, expert), d_input.matrix, d_input.adds ? 1 : 0);
    if (learns) multiply(d_output.t(), input, gradient(op.weight, expert), 1);
  }
}

void Pass::backward(const op::Linear& op, ValueId id) {
  const Matrix d_output = gradient(id);
  const Target d_input = gradient_target(op.input);
  forward_.linear_rows(op, id).for_each_expert([&](int expert, int first, int rows) {
    back_through_product(op, expert, value(op.input).row_range(first, rows), d_output.row_range(first, rows),
                         {d_input.matrix.row_range(first, rows), d_input.adds});
  });
}

void Pass::back_through_head(const op::Linear& op) {
  const Matrix d_input = gradient(op.input);
  if (scored_rows_.empty()) return;
  const Matrix scored = scratch_.matrix(d_logits_.rows, d_input.columns);
  const Matrix d_scored = second_scratch_.matrix(d_logits_.rows, d_input.columns);
  gather_rows<float>(value(op.input), scored_rows_, scored.data);
  back_through_product(op, 0, scored, d_logits_, {d_scored, false});
  for (int row = 0; row < d_scored.rows; ++row)
    add_scaled(d_input[scored_rows_[row]], d_scored[row], d_input.columns);
}

}  // namespace kibble::cpu
