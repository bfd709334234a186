#pragma once

// The interface between the training loop and a device, and the definition of the loss.
//
// A step minimises the mean cross-entropy over the batch's scored targets, each times its weight, plus the
// mean over its sequences of each Route's penalties:
//
//     balance_loss x experts x sum over experts of (share of the sequence's slots x mean probability)
//     z_loss x mean over positions of logsumexp(logits)^2
//     a quota's loss x mean over positions of the cross-entropy with whether the token is within the quota
//
// A probability is the expert's score over the sum of all experts' scores. Nothing couples two sequences, so
// a device may cut a batch as it likes, and accumulates the parts' gradients. The graph runs on quantised
// weights, whose gradient passes straight through to the master weights.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "trainer/dropout.h"
#include "trainer/optimiser.h"
#include "trainer/profile.h"

namespace kibble {

/// Sequences of equal length, stored one after the other.
struct Batch {
  static constexpr std::int32_t kUnscored = -1;

  int length = 0;
  std::vector<std::int32_t> inputs;
  std::vector<std::int32_t> targets;  // the token that follows each input, or kUnscored
  std::vector<float> weights;         // of each target in a step's loss; empty if all are 1

  int sequences() const { return static_cast<int>(inputs.size()) / length; }
  std::int64_t scored() const {
    return std::ssize(targets) - std::count(targets.begin(), targets.end(), kUnscored);
  }
};

/// What a back end needs to know, besides the graph, to allocate all of its memory at the start.
struct BackendOptions {
  int sequences = 1;  // the most sequences in a batch
  int length = 1;     // the most tokens in a sequence
  Optimiser optimiser = Optimiser::Muon;
  int threads = 0;             // the number of CPU threads, or 0 to let the back end choose
  bool low_precision = false;  // whether matrix products may use the device's faster, lower precision
  bool drops = true;           // whether a step may have dropout, which takes more memory and copying
  Profile* profile = nullptr;  // if set, gets the time of each kernel in the training steps
  TrainableSet trainable = TrainableSet::All;
};

struct StepResult {
  double loss = 0;           // mean cross-entropy in nats; 0 if nothing is scored
  double penalty = 0;        // the routers' auxiliary losses
  double gradient_norm = 0;  // before clipping; if it is not finite, the step has changed nothing
};

/// The numbers that a device holds for each weight. All start at zero.
enum class Slot : std::uint8_t {
  Master,  // the full-precision weight that the optimiser updates
  FirstMoment,
  SecondMoment,  // empty for a parameter that Muon updates
  Quantised,     // read only: the weight that the graph runs on
  Gradient,      // read only: the last step's gradient, before clipping; unspecified if the weight is frozen
};

/// Trains one graph on one device.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::vector<float> read(Slot slot, ParameterId id) = 0;
  virtual void write(Slot slot, ParameterId id, std::span<const float> values) = 0;

  /// Runs the forward and backward passes, clips the gradient and updates the weights. The same calls on the
  /// same device give the same bits.
  virtual StepResult step(const Batch& batch, const Update& update, const Dropout& dropout) = 0;

  /// Returns the sum of the scored targets' cross-entropy in nats, without weights, dropout, capacity limits,
  /// quotas or router penalties.
  virtual double total_loss(const Batch& batch) = 0;

  /// Frees any host memory that the next step can allocate again, because the caller is about to need a lot.
  virtual void release_host_memory() {}
};

}  // namespace kibble
