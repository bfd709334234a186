#pragma once

// A scan over a whole sequence in floats. It takes a band of channels through all tokens at a time, so that
// the band's states stay in the cache.

#include <array>
#include <functional>

#include "graph/scan.h"
#include "math/exponential.h"
#include "math/matrix.h"

namespace kibble {

inline constexpr int kBandChannels = 32;

using BandRow = std::array<float, kBandChannels>;

/// Channels that share a query and a key. The other matrices have kBandChannels columns, padded with zeros,
/// so that every loop runs across channels in whole vectors.
struct ScanBand {
  int first_channel, channels;
  std::array<int, kBandChannels> heads;  // of each column
  int first_key;
  ConstMatrix query, key;
  Matrix values, steps;  // a row for each token
  Matrix results;        // likewise: the output, without the skip connection
  Matrix rates;
  /// A row for each key dimension. The backward pass keeps these rows for every token, after the initial
  /// zeros. The forward pass keeps only the latest.
  Matrix states;

  int channel(int column) const { return first_channel + column; }
  int head(int column) const { return heads[column]; }
  float* state(int tokens_read, int n) const {
    return states[states.rows > key.columns ? tokens_read * key.columns + n : n];
  }

  /// Calls visit(row, column) for the numbers that are not padding.
  template <class Visit>
  void for_each(int rows, const Visit& visit) const {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < channels; ++column) visit(row, column);
    }
  }
};

[[gnu::always_inline]] inline void find_decays(const float* steps, const float* rates, BandRow& decays) {
#pragma omp simd
  for (int c = 0; c < kBandChannels; ++c) decays[c] = exponential(steps[c] * rates[c]);
}

/// Scans each band in the scratch memory, and then visits it. `values` gives the sequence's rows of the op's
/// inputs. A backward pass sets `kept_tokens` to their number, to get the state after each.
void scan_bands(const Graph& graph, const op::Scan& op, const std::function<Matrix(ValueId)>& values,
                ConstMatrix log_rates, int kept_tokens, Scratch<float>& scratch,
                const std::function<void(const ScanBand&)>& visit);

}  // namespace kibble
