#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "model/model.h"
#include "trainer/backend.h"

namespace kibble {

/// The checks for divergence. Whichever fails, it refuses with the same message and remedy.
class DivergenceCheck {
 public:
  /// For the weights after `step`, in a run whose highest learning rate is `rate`.
  DivergenceCheck(std::int64_t step, double rate) : step_(step), rate_(rate) {}

  /// Returns the number if it is finite.
  double finite(double number, std::string_view what) const;

  /// Returns the master weights if a model file can hold them. The quantiser saturates at the largest
  /// float16, so the loss may stay finite long after they have left that range.
  Weights master_weights(const Graph& graph, Backend& backend) const;

  /// The optimiser's moments must be finite, or their checkpoint could not be resumed.
  void moments(const Graph& graph, Backend& backend) const;

  /// Calls an action that runs the packed model. The reference can overflow where the trainer does not, since
  /// only the trainer's exponential saturates.
  void inference(const std::function<void()>& action) const;

 private:
  [[noreturn]] void diverged(const std::string& symptom) const;

  std::int64_t step_;
  double rate_;
};

}  // namespace kibble
