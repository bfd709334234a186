// A scan takes a band of channels through the whole sequence at a time, so that its states stay in the cache.
// The forward pass keeps none of them: the backward pass makes them again.

#include "graph/scan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "trainer/cpu/loops.h"
#include "trainer/cpu/pass.h"

namespace kibble::cpu {
namespace {

constexpr int kBand = 32;

using Row = std::array<float, kBand>;

/// Channels that share a query and a key. All but those two have kBand columns, padded with zeros, so that
/// every loop runs across channels in whole vectors.
struct Band {
  int first_channel, channels;
  std::array<int, kBand> heads;  // of each column
  int first_key;
  ConstMatrix query, key;
  Matrix values, steps, results;  // a row for each token
  Matrix rates, d_rates;
  Matrix d_states;  // a row for each number of the key
  Matrix states;    // the same, before the first token and after each, or else updated in place

  int channel(int column) const { return first_channel + column; }
  int head(int column) const { return heads[column]; }
  float* state(int tokens_read, int n) const {
    return states[states.rows > key.columns ? tokens_read * key.columns + n : n];
  }

  /// Calls visit(row, column) for the numbers that are no padding.
  template <class Visit>
  void for_each(int rows, const Visit& visit) const {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < channels; ++column) visit(row, column);
    }
  }
};

[[gnu::always_inline]] inline void find_decays(const float* steps, const float* rates, Row& decays) {
#pragma omp simd
  for (int c = 0; c < kBand; ++c) decays[c] = exponential(steps[c] * rates[c]);
}

/// By halves, since `dot` ends in a chain of scalar additions, which is most of so short a sum.
[[gnu::always_inline]] inline float band_dot(const float* left, const float* right) {
  constexpr int kQuarter = kBand / 4;
  std::array<float, kQuarter> sums{};
  for (int first = 0; first < kBand; first += kQuarter)
    add_products(sums.data(), left + first, right + first, kQuarter);
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/// Leaves the output, without the skip, in `results`.
KIBBLE_VECTORISED void scan_band(const Band& band) {
  for (int token = 0; token < band.key.rows; ++token) {
    Row fed{};
    Row read{};
    Row decays;
    add_products(fed.data(), band.steps[token], band.values[token], kBand);
    for (int n = 0; n < band.key.columns; ++n) {
      if (n < band.rates.rows) find_decays(band.steps[token], band.rates[n], decays);
      const float key = band.key[token][n];
      const float query = band.query[token][n];
      const float* before = band.state(token, n);
      float* after = band.state(token + 1, n);
#pragma omp simd
      for (int c = 0; c < kBand; ++c) {
        after[c] = decays[c] * before[c] + key * fed[c];
        read[c] += query * after[c];
      }
    }
    std::ranges::copy(read, band.results[token]);
  }
}

/// Given the output's gradient in `results`, turns `values` and `steps` into their gradients.
KIBBLE_VECTORISED void unscan_band(const Band& band, Matrix d_query, Matrix d_key) {
  for (int token = band.key.rows; token-- > 0;) {
    const float* d_read = band.results[token];
    float* values = band.values[token];
    float* steps = band.steps[token];
    Row fed{};
    Row d_fed{};
    Row d_steps{};
    Row decays;
    add_products(fed.data(), steps, values, kBand);
    for (int n = 0; n < band.key.columns; ++n) {
      const int rate_row = std::min(n, band.rates.rows - 1);
      const float* rates = band.rates[rate_row];
      if (n == rate_row) find_decays(steps, rates, decays);
      const float key = band.key[token][n];
      const float query = band.query[token][n];
      const float* before = band.state(token, n);
      float* d_state = band.d_states[n];
      float* d_rates = band.d_rates[rate_row];
      Row d_after;
#pragma omp simd
      for (int c = 0; c < kBand; ++c) {
        d_after[c] = d_state[c] + query * d_read[c];
        d_fed[c] += d_after[c] * key;
        d_state[c] = d_after[c] * decays[c];
        const float d_exponent = d_state[c] * before[c];
        d_steps[c] += d_exponent * rates[c];
        d_rates[c] += d_exponent * steps[c];
      }
      d_query[token][band.first_key + n] += band_dot(d_read, band.state(token + 1, n));
      d_key[token][band.first_key + n] += band_dot(d_after.data(), fed.data());
    }
    for (int c = 0; c < kBand; ++c) {
      const float step = steps[c];
      steps[c] = d_steps[c] + d_fed[c] * values[c];
      values[c] = d_fed[c] * step;
    }
  }
}

}  // namespace

template <class Visit>
void Pass::for_each_band(const op::Scan& op, int kept_tokens, const Visit& visit) {
  const ScanSizes sizes = sizes_of(graph_, op);
  const int cleared_rows = 3 * length() + 2 * sizes.rate_rows + 2 * sizes.keys;
  const Matrix room = scratch(cleared_rows + kept_tokens * sizes.keys, kBand);
  const Matrix values = value(op.value);
  const Matrix steps = value(op.step.value_or(op.value));
  const ConstMatrix log_rates = weight(op.log_rates);
  for (int first = 0; first < sizes.channels;) {
    int used = 0;
    const auto take = [&](int rows) { return room.row_range(std::exchange(used, used + rows), rows); };
    const int first_key = first / sizes.group_width() * sizes.keys;
    std::array<int, kBand> heads;
    for (int c = 0; c < kBand; ++c) heads[c] = (first + c) / sizes.head_width();
    const Band band{.first_channel = first,
                    .channels = std::min(kBand, sizes.group_width() - first % sizes.group_width()),
                    .heads = heads,
                    .first_key = first_key,
                    .query = value(op.query).column_range(first_key, sizes.keys),
                    .key = value(op.key).column_range(first_key, sizes.keys),
                    .values = take(length()),
                    .steps = take(length()),
                    .results = take(length()),
                    .rates = take(sizes.rate_rows),
                    .d_rates = take(sizes.rate_rows),
                    .d_states = take(sizes.keys),
                    .states = take((1 + kept_tokens) * sizes.keys)};
    clear(room.row_range(0, cleared_rows));
    band.for_each(sizes.rate_rows,
                  [&](int n, int c) { band.rates[n][c] = scan_rate(log_rates[n][band.head(c)]); });
    band.for_each(length(), [&](int token, int c) {
      band.values[token][c] = values[token][band.channel(c)];
      band.steps[token][c] = op.step ? steps[token][band.head(c)] : 1;
    });
    scan_band(band);
    visit(band);
    first += band.channels;
  }
}

void Pass::forward(const op::Scan& op, ValueId id) {
  const Matrix output = value(id);
  const float* skips = op.skip ? weight(*op.skip).data : nullptr;
  for_each_band(op, 0, [&](const Band& band) {
    band.for_each(length(), [&](int token, int c) {
      const float skipped = op.skip ? skips[band.head(c)] * band.values[token][c] : 0;
      output[token][band.channel(c)] = band.results[token][c] + skipped;
    });
  });
}

void Pass::backward(const op::Scan& op, ValueId id) {
  const Matrix d_output = gradient(id);
  const Matrix d_values = gradient(op.value);
  const Matrix d_steps = gradient(op.step.value_or(op.value));
  const Matrix d_log_rates = gradient(op.log_rates);
  const float* skips = op.skip ? weight(*op.skip).data : nullptr;
  float* d_skips = op.skip ? gradient(*op.skip).data : nullptr;
  for_each_band(op, length(), [&](const Band& band) {
    band.for_each(length(), [&](int token, int c) {
      const float d_result = band.results[token][c] = d_output[token][band.channel(c)];
      if (!op.skip) return;
      d_skips[band.head(c)] += d_result * band.values[token][c];
      d_values[token][band.channel(c)] += d_result * skips[band.head(c)];
    });
    unscan_band(band, gradient(op.query), gradient(op.key));
    band.for_each(length(), [&](int token, int c) {
      d_values[token][band.channel(c)] += band.values[token][c];
      if (op.step) d_steps[token][band.head(c)] += band.steps[token][c];
    });
    if (graph_[op.log_rates].fixed) return;
    band.for_each(d_log_rates.rows, [&](int n, int c) {
      d_log_rates[n][band.head(c)] += band.d_rates[n][c] * band.rates[n][c];
    });
  });
}

}  // namespace kibble::cpu
