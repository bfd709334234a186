#pragma once

#include <cstdint>
#include <vector>

#include "graph/parameter.h"
#include "trainer/cpu/integer/word_product.h"

namespace kibble::cpu {

/// One expert's quantised weights as unsigned bytes, a level less the lowest, in the panels that products
/// read.
struct Levels {
  /// Not 8-bit weights, of which two products overflow 16 bits, nor sums that could overflow 32.
  static bool can_hold(const Parameter& matrix);

  explicit Levels(const Parameter& matrix);

  /// Also writes the row as fake_quantise_row does. Threads may take different rows at once.
  void quantise(int row, const float* weights, float* quantised);

  WeightFormat format;
  int rows;
  int columns;
  int lowest;
  int safe_depth;
  std::vector<float> scales;  // of each row
  std::vector<Word> forward;  // of the transpose, whose depth is the inputs
  std::vector<Word> backward;
};

}  // namespace kibble::cpu
