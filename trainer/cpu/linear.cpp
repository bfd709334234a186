// The ops that read a matrix of weights.

#include <algorithm>

#include "trainer/cpu/loops.h"
#include "trainer/cpu/pass.h"

namespace kibble::cpu {

void Pass::forward(const op::Embed& op, ValueId id) {
  const ConstMatrix table = weight(op.table);
  const Matrix output = value(id);
  for (int token = 0; token < output.rows; ++token)
    std::copy_n(table[op.by_position ? token : tokens_[token]], output.columns, output[token]);
}

void Pass::backward(const op::Embed& op, ValueId id) {
  if (graph_[op.table].fixed) return;
  const Matrix d_table = gradient(op.table);
  const Matrix d_output = gradient(id);
  for (int token = 0; token < d_output.rows; ++token) {
    add_scaled(d_table[op.by_position ? token : tokens_[token]], d_output[token], d_output.columns);
  }
}

template <class Visit>
void Pass::for_each_expert(ValueId id, const Visit& visit) {
  const std::optional<ValueId> route = graph_[id].shape.route;
  if (!route) return visit(0, 0, length());
  const std::vector<int>& starts = routings_.at(*route).starts;
  for (int expert = 0; expert + 1 < std::ssize(starts); ++expert) {
    if (const int rows = starts[expert + 1] - starts[expert]; rows > 0) visit(expert, starts[expert], rows);
  }
}

void Pass::start_with_bias(ParameterId bias, Matrix output) const {
  for (int row = 0; row < output.rows; ++row) std::copy_n(weight(bias).data, output.columns, output[row]);
}

void Pass::add_bias_gradient(ParameterId bias, ConstMatrix d_output) {
  for (int row = 0; row < d_output.rows; ++row)
    add_scaled(gradient(bias).data, d_output[row], d_output.columns);
}

void Pass::forward(const op::Linear& op, ValueId id) {
  const Matrix output = value(id);
  if (op.bias) start_with_bias(*op.bias, output);
  for_each_expert(id, [&](int expert, int first, int rows) {
    const Matrix from = value(op.input).row_range(first, rows);
    const Matrix to = output.row_range(first, rows);
    if (const Levels* small = levels(op.weight, expert)) {
      integers_.forward(from, *small, to, op.bias.has_value());
    } else {
      multiply(from, weight(op.weight, expert).t(), to, op.bias ? 1 : 0);
    }
  });
}

void Pass::backward(const op::Linear& op, ValueId id) {
  const Matrix d_output = gradient(id);
  if (op.bias) add_bias_gradient(*op.bias, d_output);
  for_each_expert(id, [&](int expert, int first, int rows) {
    const Matrix d_rows = d_output.row_range(first, rows);
    const Matrix input = value(op.input).row_range(first, rows);
    const Matrix d_input = gradient(op.input).row_range(first, rows);
    if (const Levels* small = levels(op.weight, expert)) {
      integers_.add_input_gradient(d_rows, *small, d_input);
      integers_.add_weight_gradient(d_rows, input, gradient(op.weight, expert));
    } else {
      multiply(d_rows, weight(op.weight, expert), d_input, 1);
      multiply(d_rows.t(), input, gradient(op.weight, expert), 1);
    }
  });
}

}  // namespace kibble::cpu
