// Attention works on a tile of queries at a time, and keeps no probabilities: the backward pass makes them
// again from each query's logsumexp.

#include <algorithm>
#include <array>

#include "trainer/cpu/loops.h"
#include "trainer/cpu/pass.h"

namespace kibble::cpu {
namespace {

constexpr int kTileQueries = 32;

/// Some queries of one head, and the keys that any of them sees. Its matrices have a row for each key and
/// kTileQueries columns, so that loops run across queries, in whole vectors.
struct Tile {
  int head;
  int kv_head;
  int head_width;
  int window;
  int first_query;
  int queries;
  int first_key;
  int keys;
  int length;

  float scale() const { return 1 / std::sqrt(static_cast<float>(head_width)); }
  Matrix of_queries(Matrix all) const {
    return all.row_range(first_query, queries).column_range(head * head_width, head_width);
  }
  Matrix of_keys(Matrix all) const {
    return all.row_range(first_key, keys).column_range(kv_head * head_width, head_width);
  }
  Matrix within(Matrix scratch) const { return scratch.row_range(0, keys).column_range(0, queries); }

  /// Both are counted within the tile.
  std::uint32_t element(int query, int key) const {
    return static_cast<std::uint32_t>(first_query + query) * length + first_key + key;
  }
  bool sees(int query, int key) const {
    return static_cast<unsigned>(first_query + query - first_key - key) < static_cast<unsigned>(window);
  }
};

template <class Visit>
void for_each_tile(const op::Attention& op, Matrix queries, const Visit& visit) {
  const int window = op.window > 0 ? op.window : queries.rows;
  for (int head = 0; head < op.heads; ++head) {
    for (int first = 0; first < queries.rows; first += kTileQueries) {
      const int count = std::min(kTileQueries, queries.rows - first);
      const int first_key = std::max(0, first - window + 1);
      visit(Tile{head, head / op.group(), queries.columns / op.heads, window, first, count, first_key,
                 first + count - first_key, queries.rows});
    }
  }
}

KIBBLE_VECTORISED void softmax_over_keys(Tile tile, Matrix scores, float* logsumexps) {
  const int queries = tile.queries;
  std::array<float, kTileQueries> largest;
  std::array<float, kTileQueries> mass{};
  largest.fill(-INFINITY);
  for (int key = 0; key < tile.keys; ++key) {
    const float* row = scores[key];
    for (int query = 0; query < queries; ++query) {
      const float score = row[query];
      largest[query] = std::max(largest[query], tile.sees(query, key) ? score : -INFINITY);
    }
  }
  for (int key = 0; key < tile.keys; ++key) {
    float* row = scores[key];
    for (int query = 0; query < queries; ++query) {
      const float weight = exponential(row[query] - largest[query]);
      row[query] = tile.sees(query, key) ? weight : 0;
      mass[query] += row[query];
    }
  }
  for (int query = 0; query < queries; ++query) {
    logsumexps[query] = largest[query] + std::log(mass[query]);
    mass[query] = 1 / mass[query];
  }
  for (int key = 0; key < tile.keys; ++key) {
    float* row = scores[key];
    for (int query = 0; query < queries; ++query) row[query] *= mass[query];
  }
}

KIBBLE_VECTORISED void drop_weights(Tile tile, Dropout of_sequence, Matrix weights) {
  if (of_sequence.rate == 0) return;
  const Dropout mask = of_sequence.of_head(tile.head);
  for (int key = 0; key < tile.keys; ++key) {
    for (int query = 0; query < tile.queries; ++query)
      weights[key][query] *= mask.factor(tile.element(query, key));
  }
}

/// Turns scores into probabilities, and the probabilities' gradient into the scores'.
KIBBLE_VECTORISED void back_through_softmax(Tile tile, const float* logsumexps, ConstMatrix output,
                                            ConstMatrix d_output, Matrix scores, Matrix d_probabilities) {
  std::array<float, kTileQueries> expected;  // the mean over keys of the probabilities' gradient
  for (int query = 0; query < tile.queries; ++query) {
    expected[query] = dot(output[query], d_output[query], tile.head_width);
  }
  for (int key = 0; key < tile.keys; ++key) {
    float* row = scores[key];
    float* d_row = d_probabilities[key];
    for (int query = 0; query < tile.queries; ++query) {
      const float probability = exponential(row[query] - logsumexps[query]);
      row[query] = tile.sees(query, key) ? probability : 0;
      d_row[query] = row[query] * (d_row[query] - expected[query]);
    }
  }
}

}  // namespace

Dropout Pass::weights_mask(const op::Attention& op, ValueId id) const {
  return dropout_ ? Dropout{static_cast<float>(op.dropout), dropout_->key}.of(id, sequence_) : Dropout{};
}

void Pass::forward(const op::Attention& op, ValueId id) {
  const Matrix room = scratch(length(), kTileQueries);
  logsumexps_[id].resize(static_cast<std::size_t>(op.heads) * length());
  const Matrix logsumexps{logsumexps_[id].data(), op.heads, length()};
  for_each_tile(op, value(op.query), [&](const Tile& tile) {
    const Matrix scores = tile.within(room);
    multiply(tile.of_keys(value(op.key)), tile.of_queries(value(op.query)).t(), scores, 0, tile.scale());
    softmax_over_keys(tile, scores, logsumexps[tile.head] + tile.first_query);
    drop_weights(tile, weights_mask(op, id), scores);
    multiply(scores.t(), tile.of_keys(value(op.value)), tile.of_queries(value(id)));
  });
}

void Pass::backward(const op::Attention& op, ValueId id) {
  const Matrix room = scratch(2 * length(), kTileQueries);
  const Matrix logsumexps{logsumexps_[id].data(), op.heads, length()};
  for_each_tile(op, value(op.query), [&](const Tile& tile) {
    const Matrix queries = tile.of_queries(value(op.query));
    const Matrix keys = tile.of_keys(value(op.key));
    const Matrix d_output = tile.of_queries(gradient(id));
    const Matrix scores = tile.within(room);
    const Matrix d_scores = tile.within(room.row_range(tile.keys, tile.keys));
    multiply(keys, queries.t(), scores, 0, tile.scale());
    multiply(tile.of_keys(value(op.value)), d_output.t(), d_scores);
    drop_weights(tile, weights_mask(op, id), d_scores);
    back_through_softmax(tile, logsumexps[tile.head] + tile.first_query, tile.of_queries(value(id)), d_output,
                         scores, d_scores);
    drop_weights(tile, weights_mask(op, id), scores);
    multiply(scores, d_output, tile.of_keys(gradient(op.value)), 1);
    multiply(d_scores, queries, tile.of_keys(gradient(op.key)), 1, tile.scale());
    multiply(d_scores.t(), keys, tile.of_queries(gradient(op.query)), 1, tile.scale());
  });
}

}  // namespace kibble::cpu
