#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/forward.h"
#include "trainer/cpu/integer/integer_attention.h"
#include "trainer/cpu/integer/integer_products.h"
#include "trainer/cpu/network.h"
#include "trainer/dropout.h"

namespace kibble::cpu {

/// The forward and backward pass of one sequence at a time, on one thread, so that its numbers stay in that
/// core's cache. The forward pass is the runtime's; this adds dropout, capacities and quotas, the loss and
/// the gradients.
class Pass {
 public:
  /// The profile, if there is one, gets the time of each op in a training step.
  Pass(const Network& network, Profile* profile);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  /// About how much memory a pass takes, with its parameters' gradients.
  static std::size_t bytes_needed(const Graph& graph, const BackendOptions& options);

  /// A training step has `dropout`, and validation has none. `sequence` is the number within the batch.
  void run_forward(std::span<const std::int32_t> tokens, std::optional<Dropout> dropout, int sequence);

  /// Runs the head for the scored targets alone, and returns the sum of their losses. Turns their logits into
  /// that sum's gradient times `weight`. Each loss counts as much as its `target_weights`, if there are any.
  double cross_entropy(std::span<const std::int32_t> targets, float weight,
                       std::span<const float> target_weights = {});

  /// Adds to `gradients()`, and returns the routers' penalties times `penalty_weight`.
  double run_backward(float penalty_weight);

  /// Frees what the next sequence can allocate again.
  void release_memory();

  ParameterValues& gradients() { return parameter_gradients_; }

 private:
  class TrainingParameters;
  class TimedKernels;

  /// A gradient that a kernel is about to write. Unless `adds` is set, it holds stale numbers.
  struct Target {
    Matrix matrix;
    bool adds;
  };

  bool is_training() const { return dropout_.has_value(); }

  /// Times a kernel, if this is a training step that is being profiled.
  Profile::Timer time(std::string_view kernel, std::string_view suffix = {}) const {
    return {is_training() ? profile_ : nullptr, kernel, suffix};
  }

  void backward(const op::Embed& op, ValueId id);
  void backward(const op::Linear& op, ValueId id);
  void backward(const op::Norm& op, ValueId id);
  void backward(const op::Rope& op, ValueId id);
  void backward(const op::Pointwise& op, ValueId id);
  void backward(const op::Attention& op, ValueId id);
  void backward(const op::Fade& op, ValueId id);
  void backward(const op::Recent& op, ValueId id);
  void backward(const op::Convolution& op, ValueId id);
  void backward(const op::Scan& op, ValueId id);
  void backward(const op::DeltaRule& op, ValueId id);
  void backward(const op::Route& op, ValueId id);
  void backward(const op::Dispatch& op, ValueId id);
  void backward(const op::Combine& op, ValueId id);
  void backward(const op::Gather& op, ValueId id);
  void backward(const op::Scatter& op, ValueId id);

  void back_through_head(const op::Linear& op);
  void back_through_product(const op::Linear& op, int expert, ConstMatrix input, ConstMatrix d_output,
                            Target d_input);

  bool attends_in_integers(const op::Attention& op) const;
  AttentionOperands operands(const op::Attention& op, ValueId id) const;

  /// These multiply a node's value or its gradient, or a tile of its attention weights, by the dropout mask.
  void drop(ValueId id, Matrix numbers) const;
  void drop_weights(ValueId id, const AttentionTile& tile, Matrix weights) const;

  /// Zeroes the gates, or their gradients, of the rows that exceed their expert's capacity.
  void clear_overflow(const op::Route& op, ValueId id, float* of_rows);

  /// For each token, 1 if it is within the quota of the Route with these logits, and otherwise 0.
  std::vector<int> within_quota(const op::Quota& quota, ValueId logits) const;
  void add_quota_penalty(const op::Quota& quota, ValueId logits);

  void add_bias_gradient(ParameterId bias, ConstMatrix d_output);

  int length() const { return forward_.batch().rows(); }
  Matrix value(ValueId id) const { return forward_.value(id); }

  /// The first kernel to write a gradient may overwrite it through `gradient_target`. Otherwise `gradient`
  /// clears it.
  Target gradient_target(ValueId id);
  Matrix gradient(ValueId id);
  Matrix gradient(ParameterId id, int expert = 0);

  /// Null if the matrix is multiplied in floats, as every matrix is during validation.
  const IntegerWeights* integer_weights(ParameterId id, int expert) const;

  const Network& network_;
  const Graph& graph_;
  Profile* profile_;
  Forward<float> forward_;
  IntegerProducts integer_products_;
  IntegerAttention integer_attention_;
  ParameterValues parameter_gradients_;
  Scratch<float> gradient_arena_;
  float* value_gradients_ = nullptr;  // in that arena
  std::vector<bool> gradient_is_stale_;
  std::vector<int> scored_rows_;
  Matrix d_logits_{};  // of the scored rows
  Scratch<float> scratch_;
  Scratch<float> second_scratch_;

  std::optional<Dropout> dropout_;  // present in every training step, even at a rate of 0
  int sequence_ = 0;
  float penalty_weight_ = 0;
  double penalty_ = 0;
};

}  // namespace kibble::cpu
