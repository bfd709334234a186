#pragma once

// A VectorUnit for any `Line`, which is sixteen 32-bit lanes in a processor's registers, and has:
//
//     kRows                       of a tile, whose sums stay in registers
//     filled(word), load(words), store(words)
//     add_shorts(line, word)      adds to each lane the dot product of that lane of `line` with `word`
//     add_bytes(line, word)       the same, but keeps a lane's sum as two 16-bit halves if kGathersHalves
//     add_gathered(line)          adds what add_bytes has left in `line`
//
// A file that includes this is compiled for instructions that a processor may lack. So it calls nothing in
// the standard library, of which the linker could keep that copy for everyone.

#include "trainer/cpu/integer/word_product.h"

namespace kibble::cpu {

template <class Line>
class Tiles {
 public:
  static constexpr VectorUnit unit(const char* name) {
    return {name, multiply<ByteSums>, multiply<ShortSums>};
  }

 private:
  static constexpr int kRows = Line::kRows;
  static constexpr int kCachedWords = 1 << 15;  // of the panels, which then stay in a core's own cache
  static_assert(kRowUnit % kRows == 0);

  using Tile = std::int32_t[kRows][kPanelColumns];
  using Size = std::int64_t;

  static void sum(const ByteSums& sums, int row, int column, Tile& tile) {
    const Size depth = sums.depth;
    const Word* left = sums.rows + row * depth;
    const Word* panel = sums.panels + column * depth;
    for (int i = 0; i < kRows; ++i) Line::filled(sums.lowest * sums.row_totals[row + i]).store(tile[i]);
    for (Size done = 0; done < depth;) {
      Line gathered[kRows]{};
      const Size stop =
          Line::kGathersHalves && done + sums.safe_depth < depth ? done + sums.safe_depth : depth;
      do {
#pragma GCC unroll 8
        for (int step = 0; step < kByteDepthUnit; ++step) {
          const Line line = Line::load(panel + (done + step) * kPanelColumns);
          for (int i = 0; i < kRows; ++i) gathered[i].add_bytes(line, left[i * depth + done + step]);
        }
        done += kByteDepthUnit;
      } while (done < stop);
      for (int i = 0; i < kRows; ++i) {
        Line total = Line::load(tile[i]);
        total.add_gathered(gathered[i]);
        total.store(tile[i]);
      }
    }
  }

  static void sum(const ShortSums& sums, int row, int column, Tile& tile) {
    const Size words = Size{sums.depth} * kPanelColumns;
    const Word* left = sums.left + row / kPanelColumns * words + row % kPanelColumns;
    const Word* panel = sums.right + column / kPanelColumns * words;
    Line totals[kRows]{};
    for (Size done = 0; done < words; done += kShortDepthUnit * kPanelColumns) {
      for (int step = 0; step < kShortDepthUnit * kPanelColumns; step += kPanelColumns) {
        const Line line = Line::load(panel + done + step);
        for (int i = 0; i < kRows; ++i) totals[i].add_shorts(line, left[done + step + i]);
      }
    }
    for (int i = 0; i < kRows; ++i) totals[i].store(tile[i]);
  }

  static void write(const Tile& tile, int row, int column, int rows, int columns,
                    const ScaledOutput& output) {
    const float* scales = output.column_scales + column;
    for (int i = 0; i < rows; ++i) {
      float* to = output.data + Size{row + i} * output.stride + column;
      const float scale = output.row_scales[row + i];
      const auto scaled = [&](int j) { return static_cast<float>(tile[i][j]) * scale * scales[j]; };
      if (output.adds) {  // NOLINT(bugprone-branch-clone): it cannot see into simd loops
#pragma omp simd
        for (int j = 0; j < columns; ++j) to[j] += scaled(j);
      } else {
#pragma omp simd
        for (int j = 0; j < columns; ++j) to[j] = scaled(j);
      }
    }
  }

  template <class Sums>
  [[gnu::flatten]] static void multiply(Sums sums, ScaledOutput output) {
    const int band = (kCachedWords / (sums.depth * kPanelColumns) + 1) * kPanelColumns;
    for (int first = 0; first < output.columns; first += band) {
      const int end = first + band < output.columns ? first + band : output.columns;
      for (int row = 0; row < output.rows; row += kRows) {
        const int rows = output.rows - row < kRows ? output.rows - row : kRows;
        for (int column = first; column < end; column += kPanelColumns) {
          alignas(sizeof(Line)) Tile tile;
          sum(sums, row, column, tile);
          if (rows == kRows && end - column >= kPanelColumns) {
            write(tile, row, column, kRows, kPanelColumns, output);  // constants, so that it unrolls
          } else {
            write(tile, row, column, rows, end - column < kPanelColumns ? end - column : kPanelColumns,
                  output);
          }
        }
      }
    }
  }
};

}  // namespace kibble::cpu
