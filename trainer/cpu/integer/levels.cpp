#include "trainer/cpu/integer/levels.h"

#include <algorithm>
#include <cstring>

#include "quant/quantiser.h"
#include "support/arithmetic.h"
#include "trainer/cpu/integer/factors.h"

namespace kibble::cpu {
namespace {

constexpr int kWordBytes = sizeof(Word);
constexpr int kLongestSum = 1 << 20;

std::size_t panel_words(int depth_bytes, int columns) {
  return static_cast<std::size_t>(byte_depth(depth_bytes)) * round_up(columns, kPanelColumns);
}

int safe_depth_of(LevelGrid grid) {
  const int largest_pair = 2 * INT8_MAX * static_cast<int>(grid.highest - grid.lowest);
  return INT16_MAX / largest_pair / kByteDepthUnit * kByteDepthUnit;
}

/// Of the byte at `depth` in a column.
std::size_t place_in_panels(int depth, int column, int words_deep) {
  const std::size_t line = static_cast<std::size_t>(column / kPanelColumns) * words_deep + depth / kWordBytes;
  return (line * kPanelColumns + column % kPanelColumns) * kWordBytes + depth % kWordBytes;
}

/// Writes the levels' values, and turns the levels into unsigned bytes.
KIBBLE_VECTORISED void use_levels(std::int8_t* __restrict levels, int count, float scale, int lowest,
                                  float* values) {
  for (int i = 0; i < count; ++i) {
    values[i] = static_cast<float>(levels[i]) * scale;
    levels[i] = static_cast<std::int8_t>(levels[i] - lowest);
  }
}

}  // namespace

bool Levels::can_hold(const Parameter& matrix) {
  return matrix.format < WeightFormat::Int8 && std::max(matrix.rows, matrix.columns) <= kLongestSum;
}

Levels::Levels(const Parameter& matrix)
    : format(matrix.format),
      rows(matrix.rows),
      columns(matrix.columns),
      lowest(static_cast<int>(level_grid(format).lowest)),
      safe_depth(safe_depth_of(level_grid(format))),
      scales(round_up(rows, kPanelColumns)),
      forward(panel_words(columns, rows)),
      backward(panel_words(rows, columns)) {}

void Levels::quantise(int row, const float* weights, float* quantised) {
  thread_local std::vector<std::int8_t> held;
  held.resize(round_up(columns, kPanelColumns));
  std::int8_t* codes = held.data();
  scales[row] = quantise_row(format, weights, columns, codes);
  use_levels(codes, columns, scales[row], lowest, quantised);

  auto* across =
      reinterpret_cast<std::int8_t*>(forward.data()) + place_in_panels(0, row, byte_depth(columns));
  auto* down = reinterpret_cast<std::int8_t*>(backward.data());
  const int down_depth = byte_depth(rows);
  const int count = columns;  // a store of bytes could change a member
  for (int column = 0; column < count; column += kWordBytes)
    std::memcpy(across + column * kPanelColumns, codes + column, kWordBytes);
  for (int first = 0; first < count; first += kPanelColumns) {
    std::int8_t* line = down + place_in_panels(row, first, down_depth);
    for (int i = 0; i < kPanelColumns; ++i) line[i * kWordBytes] = codes[first + i];
  }
}

}  // namespace kibble::cpu
