#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/model.h"
#include "reference/attention.h"
#include "support/error.h"

namespace kibble {

/// Whether activations are rounded as the blocks round them, or the same weights run with no shortcut.
enum class Arithmetic : std::uint8_t { AsBlocks, Exact };

/// The refusal of a model whose logits are not finite.
struct ModelOverflow : UserError {
  using UserError::UserError;
};

/// Runs a model's graph one token at a time, in doubles, summing in the order of the blocks.
class Executor {
 public:
  Executor(const Model& model, int context, Arithmetic arithmetic = Arithmetic::AsBlocks);

  /// The logits after `token`. Positions count up one at a time, and 0 starts afresh.
  std::span<const double> feed(int token, int position);

  /// A node's value for the latest token, slot after slot.
  std::span<const double> value(ValueId id) const { return states_[index(id)].value; }

  /// The experts that a Route chose for the latest token.
  std::span<const int> experts(ValueId route) const { return states_[index(route)].experts; }

  /// What a head of an Attention took the softmax of: one score for each token that the latest one sees.
  std::vector<double> attention_scores(ValueId attention, int head) const;

 private:
  struct State {
    std::vector<double> value;
    std::vector<int> experts;
    std::vector<HeadCache> heads;
    std::vector<double> memory;  // a convolution's inputs so far, or a scan's states
    std::vector<double> filter;  // a convolution's rows so far, or a scan's rates
  };

  void run(const op::Embed& op, State& state) const;
  void run(const op::Linear& op, State& state) const;
  void run(const op::Norm& op, State& state) const;
  void run(const op::Rope& op, State& state) const;
  void run(const op::Fade& op, State& state) const;
  void run(const op::Pointwise& op, State& state) const;
  void run(const op::Attention& op, State& state) const;
  void run(const op::Route& op, State& state) const;
  void run(const op::Dispatch& op, State& state) const;
  void run(const op::Combine& op, State& state) const;

  // recurrences.cpp
  void run(const op::Recent& op, State& state) const;
  void run(const op::Convolution& op, State& state) const;
  void run(const op::Scan& op, State& state) const;

  void add_bias(std::optional<ParameterId> bias, State& state) const;

  const Model& model_;
  Arithmetic arithmetic_;
  std::vector<State> states_;
  int token_ = 0;
  int position_ = 0;
};

}  // namespace kibble
