#pragma once

// The Recent and Convolution ops, over a whole sequence in floats.

#include <algorithm>

#include "graph/ops.h"
#include "math/matrix.h"

namespace kibble {

/// Calls visit(token, earlier token, the earlier one's first column in the window).
template <class Visit>
void for_each_in_window(const op::Recent& op, ConstMatrix input, const Visit& visit) {
  for (int token = 0; token < input.rows; ++token) {
    for (int lag = 0; lag < std::min(op.tokens, token + 1); ++lag)
      visit(token, token - lag, (op.tokens - 1 - lag) * input.columns);
  }
}

/// A causal convolution of each column by itself. The filter has a row for each lag.
void convolve(ConstMatrix input, ConstMatrix filter, Matrix output);

}  // namespace kibble
