#pragma once

// All that the training loop knows of a device.
//
// A step minimises the mean cross-entropy over the batch's scored targets, plus the mean over its sequences
// of each Route's penalties:
//
//     balance_loss x experts x sum over experts of (share of the sequence's slots x mean probability)
//     z_loss x mean over positions of logsumexp(logits)^2
//
// A probability is the expert's score over the sum of all experts' scores. Nothing couples two sequences, so
// a device may cut a batch as it likes, and accumulates the parts' gradients. The graph runs on quantised
// weights, whose gradient passes straight through to the master weights.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "trainer/autodiff/dropout.h"
#include "trainer/optimiser.h"

namespace kibble {

/// Sequences of one length, one after the other.
struct Batch {
  static constexpr std::int32_t kUnscored = -1;

  int length = 0;
  std::vector<std::int32_t> inputs;
  std::vector<std::int32_t> targets;  // the token that follows each input, or kUnscored

  int sequences() const { return static_cast<int>(inputs.size()) / length; }
  std::int64_t scored() const {
    return std::ssize(targets) - std::count(targets.begin(), targets.end(), kUnscored);
  }
};

/// What a back end is made for, beside a graph. It allocates once.
struct BackendOptions {
  int sequences = 1;  // the most in a batch
  int length = 1;     // the longest
  Optimiser optimiser = Optimiser::Muon;
  int threads = 0;      // of the CPU; 0 to choose
  bool rounds = false;  // a step may round its products' factors, as suits the device
};

struct StepResult {
  double loss = 0;           // mean cross-entropy in nats; 0 if nothing is scored
  double penalty = 0;        // of the routers
  double gradient_norm = 0;  // before clipping; if it is not finite, the step has changed nothing
};

/// The numbers that a device holds for each weight. All start at zero.
enum class Slot : std::uint8_t {
  Master,
  FirstMoment,
  SecondMoment,  // empty for a parameter that Muon updates
  Quantised,     // read only: what the graph runs on
  Gradient,      // read only: of the last step, before clipping
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::vector<float> read(Slot slot, ParameterId id) = 0;
  virtual void write(Slot slot, ParameterId id, std::span<const float> values) = 0;

  /// Forward, backward, clipping and update. The same calls on the same device give the same bits.
  virtual StepResult step(const Batch& batch, const Update& update, const Dropout& dropout) = 0;

  /// The sum of the scored targets' cross-entropy in nats, without dropout, capacities or penalties.
  virtual double total_loss(const Batch& batch) = 0;

  /// The host is about to need memory: give back what the next step can allocate again.
  virtual void release_host_memory() {}
};

}  // namespace kibble
