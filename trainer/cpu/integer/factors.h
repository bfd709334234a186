#pragma once

// Floats, rounded to the integers that a product takes. A NaN or an infinity ends up in its scale.

#include <vector>

#include "trainer/cpu/integer/word_product.h"
#include "trainer/cpu/products.h"

namespace kibble::cpu {

/// The words that so many bytes take along the depth of a product.
int byte_depth(int bytes);

/// Signed bytes, with a scale for each row.
struct ByteRows {
  /// To the nearest.
  void round(ConstMatrix matrix);

  /// Each column times its factor, then up or down by chance, so that small numbers survive on average. The
  /// chance is drawn from the row itself.
  void dither(ConstMatrix matrix, const float* factors);

  int depth = 0;
  std::vector<Word> words;
  std::vector<float> scales;
  std::vector<std::int32_t> totals;

 private:
  void make_room_for(ConstMatrix matrix);
};

/// Shorts in panels, with a scale for each column, as fine as lets the dot product of two columns fit a word.
struct ShortColumns {
  void round(ConstMatrix matrix);

  int depth = 0;
  std::vector<Word> panels;
  std::vector<float> scales;

 private:
  std::vector<std::int32_t> largest_;
  std::vector<float> gains_;
};

}  // namespace kibble::cpu
