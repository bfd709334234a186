// The backward pass of attention, and the dropout of its weights.

#include "trainer/cpu/pass.h"

namespace kibble::cpu {
namespace {

KIBBLE_VECTORISED void apply_tile_mask(AttentionTile tile, Dropout mask, Matrix weights) {
  for (int key = 0; key < tile.keys; ++key) {
    for (int query = 0; query < tile.queries; ++query) {
      const auto row = static_cast<std::uint32_t>(tile.first_query + query);
      weights[key][query] *= mask.factor(row * tile.length + tile.first_key + key);
    }
  }
}

}  // namespace

void Pass::drop_weights(ValueId id, const AttentionTile& tile, Matrix weights) const {
  const auto rate = static_cast<float>(std::get<op::Attention>(graph_[id].op).dropout);
  if (dropout_ && rate > 0)
    apply_tile_mask(tile, Dropout{rate, dropout_->key}.of(id, sequence_).of_head(tile.head), weights);
}

bool Pass::attends_in_integers(const op::Attention& op) const {
  return is_training() && network_.uses_integers && op.dropout == 0;
}

AttentionOperands Pass::operands(const op::Attention& op, ValueId id) const {
  return {value(op.query), value(op.key), value(op.value), value(id)};
}

void Pass::backward(const op::Attention& op, ValueId id) {
  const Matrix logsumexps = forward_.logsumexps(id);
  const AttentionOperands d{gradient(op.query), gradient(op.key), gradient(op.value), gradient(id)};
  if (attends_in_integers(op)) return integer_attention_.backward(op, operands(op, id), logsumexps, d);

  const Matrix room = scratch_.matrix(2 * length(), kTileQueries);
  for_each_tile(op, value(op.query), [&](const AttentionTile& tile) {
    const Matrix queries = tile.of_queries(value(op.query));
    const Matrix keys = tile.of_keys(value(op.key));
    const Matrix d_output = tile.of_queries(d.output);
    const Matrix scores = tile.within(room);
    const Matrix d_scores = tile.within(room.row_range(tile.keys, tile.keys));
    multiply(keys, queries.t(), scores, 0, tile.scale());
    multiply(tile.of_keys(value(op.value)), d_output.t(), d_scores);
    drop_weights(id, tile, d_scores);
    back_through_softmax(tile, logsumexps[tile.head] + tile.first_query, tile.of_queries(value(id)), d_output,
                         scores, d_scores);
    drop_weights(id, tile, scores);
    multiply(scores, d_output, tile.of_keys(d.value), 1);
    multiply(d_scores, queries, tile.of_keys(d.key), 1, tile.scale());
    multiply(d_scores.t(), keys, tile.of_queries(d.query), 1, tile.scale());
  });
}

}  // namespace kibble::cpu
