#pragma once

// The state that each stateful op carries from token to token, and the op's plain definition for one token.
// The reference runs these, and so does the runtime wherever it has nothing faster.

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "model/model.h"
#include "reference/attention.h"

namespace kibble {

/// What an op reads for one token. Positions count up one at a time, and position 0 starts afresh.
struct TokenInputs {
  const Model& model;
  int position;
  std::function<std::span<const double>(ValueId)> value;
};

/// Every op whose `kState` is not None needs a specialisation, and a place in AnyOpState.
template <class Op>
struct OpState;

template <>
struct OpState<op::Attention> {
  /// Adds the token's keys and values to the cache, which is all that prefill needs.
  void store(const op::Attention& op, const TokenInputs& token);
  void step(const op::Attention& op, const TokenInputs& token, std::span<double> output);
  static std::size_t bytes(const op::Attention& op, const Model& model, std::size_t tokens);

  std::vector<HeadCache> heads;
};

template <>
struct OpState<op::Recent> {
  void step(const op::Recent& op, const TokenInputs& token, std::span<double> output);
  static std::size_t bytes(const op::Recent& op, const Model& model, std::size_t tokens);

  std::vector<double> window;
};

template <>
struct OpState<op::Convolution> {
  void step(const op::Convolution& op, const TokenInputs& token, std::span<double> output);
  static std::size_t bytes(const op::Convolution& op, const Model& model, std::size_t tokens);

  std::vector<double> inputs;  // as many of the latest as the filter has rows
  std::vector<double> filter;  // a computed filter gains a row with each token
};

template <>
struct OpState<op::Scan> {
  void step(const op::Scan& op, const TokenInputs& token, std::span<double> output);
  static std::size_t bytes(const op::Scan& op, const Model& model, std::size_t tokens);

  std::vector<double> states;
  std::vector<double> rates;
};

template <>
struct OpState<op::DeltaRule> {
  void step(const op::DeltaRule& op, const TokenInputs& token, std::span<double> output);
  static std::size_t bytes(const op::DeltaRule& op, const Model& model, std::size_t tokens);

  std::vector<double> states;
};

/// A Gather has no `step`, since it decides which tokens the later nodes see, and at which positions.
template <>
struct OpState<op::Gather> {
  /// Notes that of the next tokens, which begin at `position`, `chosen` were picked. Returns the position of
  /// the first of those among the gathered tokens.
  int advance(int position, int chosen);
  static std::size_t bytes(const op::Gather& /*op*/, const Model& /*model*/, std::size_t /*tokens*/) {
    return sizeof gathered;
  }

  int gathered = 0;
};

using AnyOpState =
    std::variant<std::monostate, OpState<op::Attention>, OpState<op::Recent>, OpState<op::Convolution>,
                 OpState<op::Scan>, OpState<op::DeltaRule>, OpState<op::Gather>>;

/// The state of each node before the first token, for sequences of up to `context` tokens.
std::vector<AnyOpState> initial_states(const Graph& graph, int context, const Rounding& cache_rounding);

/// About how much memory the states take once they have read this many tokens.
std::size_t state_bytes(const Model& model, std::size_t tokens);

/// Adds a bias, if there is one, to an op's output.
void add_bias(const Model& model, std::optional<ParameterId> bias, std::span<double> output);

/// The `number`-th of the equal parts of a vector, such as a head or a slot.
template <class T>
std::span<T> part_of(std::span<T> whole, std::size_t number, std::size_t width) {
  return whole.subspan(number * width, width);
}

}  // namespace kibble
