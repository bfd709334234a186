#include "trainer/cpu/integer/integer_products.h"

namespace kibble::cpu {

void IntegerProducts::forward(ConstMatrix input, const Levels& weights, Matrix output, bool adds) {
  bytes_.round(input);
  multiply_bytes(weights, weights.forward.data(), weights.scales.data(), output, adds);
}

void IntegerProducts::add_input_gradient(ConstMatrix d_output, const Levels& weights, Matrix d_input) {
  // The weights' scales lie along this sum, so they go into its other factor.
  bytes_.dither(d_output, weights.scales.data());
  if (std::ssize(ones_) < d_input.columns) ones_.resize(d_input.columns, 1);
  multiply_bytes(weights, weights.backward.data(), ones_.data(), d_input, true);
}

void IntegerProducts::add_weight_gradient(ConstMatrix d_output, ConstMatrix input, Matrix d_weights) {
  d_outputs_.round(d_output);
  inputs_.round(input);
  unit_->multiply_shorts({d_outputs_.panels.data(), inputs_.panels.data(), inputs_.depth},
                         {d_weights.data, d_weights.rows, d_weights.columns, d_weights.stride,
                          d_outputs_.scales.data(), inputs_.scales.data(), true});
}

void IntegerProducts::multiply_bytes(const Levels& weights, const Word* panels, const float* column_scales,
                                     Matrix output, bool adds) const {
  unit_->multiply_bytes(
      {bytes_.words.data(), bytes_.totals.data(), panels, weights.lowest, bytes_.depth, weights.safe_depth},
      {output.data, output.rows, output.columns, output.stride, bytes_.scales.data(), column_scales, adds});
}

}  // namespace kibble::cpu
