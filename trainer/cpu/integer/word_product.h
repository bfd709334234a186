#pragma once

// What the integer products ask of a processor.

#include <cstdint>

namespace kibble::cpu {

/// Four bytes or two shorts, which are neighbours along the sum that a product takes: its depth.
using Word = std::int32_t;

/// A matrix in panels lies so many columns at a time, and a panel as one line of words for each depth.
inline constexpr int kPanelColumns = 16;

/// Rows are read up to a multiple of this, whatever they hold.
inline constexpr int kRowUnit = 8;

/// A depth is a multiple of so many words.
inline constexpr int kByteDepthUnit = 8;
inline constexpr int kShortDepthUnit = 2;

/// The dot products of rows of signed bytes with columns of levels.
struct ByteSums {
  const Word* rows;
  const std::int32_t* row_totals;
  const Word* panels;  // of unsigned bytes: a level less the lowest
  int lowest;
  int depth;
  int safe_depth;  // so many pairs of products fit 16 bits; a multiple of the unit
};

/// The dot products of the columns of two matrices of shorts, both in panels.
struct ShortSums {
  const Word* left;
  const Word* right;
  int depth;
};

/// Takes each sum times the scales of its row and its column.
struct ScaledOutput {
  float* data;
  int rows;
  int columns;
  int stride;
  const float* row_scales;
  const float* column_scales;
  bool adds;
};

/// The sums are exact, so every unit gives the same results.
struct VectorUnit {
  const char* name;
  void (*multiply_bytes)(ByteSums, ScaledOutput);
  void (*multiply_shorts)(ShortSums, ScaledOutput);
};

}  // namespace kibble::cpu
