#pragma once

// The three products of a linear layer in integers, of which a processor multiplies more at once than of
// floats. A weight is a small integer already, and what meets it is rounded to a byte. The weights' own
// gradient has no small factor, and is summed from shorts.

#include <vector>

#include "trainer/cpu/integer/factors.h"
#include "trainer/cpu/integer/levels.h"

namespace kibble::cpu {

/// Holds the rounded factors, so each thread needs its own.
class IntegerProducts {
 public:
  explicit IntegerProducts(const VectorUnit* unit) : unit_(unit) {}

  /// output = input x weights^T, plus the old output if it `adds`.
  void forward(ConstMatrix input, const Levels& weights, Matrix output, bool adds);

  /// d_input += d_output x weights.
  void add_input_gradient(ConstMatrix d_output, const Levels& weights, Matrix d_input);

  /// d_weights += d_output^T x input.
  void add_weight_gradient(ConstMatrix d_output, ConstMatrix input, Matrix d_weights);

 private:
  void multiply_bytes(const Levels& weights, const Word* panels, const float* column_scales, Matrix output,
                      bool adds) const;

  const VectorUnit* unit_;
  ByteRows bytes_;
  ShortColumns d_outputs_;
  ShortColumns inputs_;
  std::vector<float> ones_;
};

}  // namespace kibble::cpu
