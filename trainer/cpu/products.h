#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace kibble::cpu {

/// A view of floats that lie row by row, `stride` apart, or of their transpose.
template <class Float>
struct View {
  Float* data;
  int rows;
  int columns;
  int stride = columns;
  bool transposed = false;

  Float* operator[](int row) const { return data + static_cast<std::ptrdiff_t>(row) * stride; }
  std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }

  View row_range(int first, int count) const {
    return {transposed ? data + first : (*this)[first], count, columns, stride, transposed};
  }
  View column_range(int first, int count) const { return {data + first, rows, count, stride}; }
  View<const float> t() const { return {data, columns, rows, stride, !transposed}; }

  operator View<const float>() const { return {data, rows, columns, stride, transposed}; }
};

using Matrix = View<float>;
using ConstMatrix = View<const float>;

/// Of a matrix whose rows have no gaps between them.
inline void clear(Matrix matrix) { std::fill_n(matrix.data, matrix.size(), 0.0F); }

/// Buffers only grow, or each new size would clear a part of them again.
template <class T>
void make_room(std::vector<T>& buffer, std::size_t count) {
  buffer.resize(std::max(buffer.size(), count));
}

/// product = scale x left x right + kept x product, on the calling thread. Nothing may be empty.
void multiply(ConstMatrix left, ConstMatrix right, Matrix product, float kept = 0, float scale = 1);

}  // namespace kibble::cpu
