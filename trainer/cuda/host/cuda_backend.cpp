#include "trainer/cuda/host/cuda_backend.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "trainer/cuda/host/pass.h"

namespace kibble::cuda {
namespace {

constexpr int kMostTokensAtOnce = 1 << 16;  // enough to keep any card busy
constexpr double kShareOfCard = 0.7;
constexpr double kShareOfFree = 0.9;  // the rest is for cuBLAS's code, and for allocations being rounded up

/// The sums that a step reports. They are all that it downloads from the GPU.
struct Totals {
  double loss, penalty, gradient_squares;
};

/// Everything in the GPU's memory.
struct State {
  Device device;
  Weights weights;
  Pass pass;
  std::int32_t* inputs;
  std::int32_t* targets;
  float* target_weights;
  std::int32_t* positions;
  std::int32_t* token_indexes;  // of all micro-batches
  Totals* totals;

  State(Device unused, int micro_batch, const Graph& graph, const BackendOptions& options)
      : device(std::move(unused)),
        weights(device, graph, options),
        pass(device, graph, weights, micro_batch, options),
        inputs(device.array<std::int32_t>(std::int64_t{options.sequences} * options.length)),
        targets(device.array<std::int32_t>(std::int64_t{options.sequences} * options.length)),
        target_weights(device.array<float>(std::int64_t{options.sequences} * options.length)),
        positions(device.array<std::int32_t>(std::int64_t{options.sequences} * options.length)),
        token_indexes(device.array<std::int32_t>(std::int64_t{options.sequences} * options.length +
                                                 std::int64_t{ceil_div(options.sequences, micro_batch)} *
                                                     (graph.vocabulary() + 1))),
        totals(device.array<Totals>(1)) {}
};

class CudaBackend : public Backend {
 public:
  CudaBackend(std::shared_ptr<Gpu> gpu, Precision precision, int micro_batch, const Graph& graph,
              const BackendOptions& options)
      : gpu_(std::move(gpu)),
        options_(options),
        micro_batch_(micro_batch),
        vocabulary_(graph.vocabulary()),
        state_({*gpu_, precision, Device::Use::Real}, micro_batch, graph, options) {
    state_.weights.clear();
    number_positions(options.length);
  }

  std::vector<float> read(Slot slot, ParameterId id) override { return state_.weights.read(slot, id); }

  void write(Slot slot, ParameterId id, std::span<const float> numbers) override {
    state_.weights.write(slot, id, numbers);
  }

  StepResult step(const Batch& batch, const Update& update, const Dropout& dropout) override {
    const auto scored = static_cast<float>(std::max<std::int64_t>(batch.scored(), 1));
    ensure(options_.drops || dropout.rate == 0, "the back end was made without dropout");
    std::vector<MicroBatch> parts = begin(batch);
    index_tokens(batch, parts);
    if (!batch.weights.empty()) {
      state_.device.upload(state_.target_weights, batch.weights);
      for (MicroBatch& part : parts)
        part.target_weights = state_.target_weights + (part.targets - state_.targets);
    }
    if (options_.profile) state_.device.start_timing();
    state_.weights.clear_gradients();
    for (const MicroBatch& part : parts) {
      state_.pass.run_forward(part, dropout, 1 / scored, &state_.totals->loss);
      state_.pass.run_backward(1 / static_cast<float>(batch.sequences()), &state_.totals->penalty);
    }
    state_.weights.update(update, &state_.totals->gradient_squares);
    const Totals totals = finish();
    if (options_.profile) state_.device.finish_timing(*options_.profile);
    // The norm is taken in float, as the kernels took it when they decided whether it is finite.
    return {totals.loss / scored, totals.penalty, std::sqrt(static_cast<float>(totals.gradient_squares))};
  }

  double total_loss(const Batch& batch) override {
    for (const MicroBatch& part : begin(batch))
      state_.pass.run_forward(part, std::nullopt, 0, &state_.totals->loss);
    return finish().loss;
  }

 private:
  void number_positions(int length) {
    std::vector<std::int32_t> positions(static_cast<std::size_t>(options_.sequences) * length);
    for (int i = 0; i < std::ssize(positions); ++i) positions[i] = i % length;
    state_.device.upload(state_.positions, positions);
    numbered_length_ = length;
  }

  std::vector<MicroBatch> begin(const Batch& batch) {
    ensure(batch.length <= options_.length && batch.sequences() <= options_.sequences,
           "a batch of {} x {} tokens is too large", batch.sequences(), batch.length);
    state_.device.upload(state_.inputs, batch.inputs);
    state_.device.upload(state_.targets, batch.targets);
    if (batch.length != numbered_length_) number_positions(batch.length);
    state_.device.fill(state_.totals, 1);
    std::vector<MicroBatch> parts;
    for (int first = 0; first < batch.sequences(); first += micro_batch_) {
      const std::int64_t start = std::int64_t{first} * batch.length;
      parts.push_back({first, std::min(micro_batch_, batch.sequences() - first), batch.length,
                       state_.inputs + start, state_.targets + start, state_.positions + start});
    }
    return parts;
  }

  /// Makes each part's index by a counting sort, filled from the back so that each token's end becomes its
  /// start.
  void index_tokens(const Batch& batch, std::vector<MicroBatch>& parts) {
    std::vector<std::int32_t> indexes(parts.size() * (vocabulary_ + 1) + batch.inputs.size());
    std::size_t used = 0;
    for (MicroBatch& part : parts) {
      const auto tokens =
          std::span(batch.inputs)
              .subspan(static_cast<std::size_t>(part.first_sequence) * part.length, part.tokens());
      const auto starts = std::span(indexes).subspan(used, vocabulary_ + 1);
      const auto rows = std::span(indexes).subspan(used + starts.size(), tokens.size());
      for (const std::int32_t token : tokens) ++starts[token];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      for (auto row = static_cast<std::int32_t>(tokens.size()); row-- > 0;) rows[--starts[tokens[row]]] = row;
      part.index = {state_.token_indexes + used, state_.token_indexes + used + starts.size()};
      used += starts.size() + rows.size();
    }
    state_.device.upload(state_.token_indexes, indexes);
  }

  Totals finish() { return state_.device.download(state_.totals, 1).front(); }

  std::shared_ptr<Gpu> gpu_;
  BackendOptions options_;
  int micro_batch_;
  int vocabulary_;
  int numbered_length_ = 0;
  State state_;
};

}  // namespace

// The size of the micro-batch decides the order of the sums. To keep runs repeatable, it depends on the
// card's total memory, and on the free memory only when other programs hold much of it.
int choose_micro_batch(Gpu& gpu, Precision precision, const Graph& graph, const BackendOptions& options) {
  const auto bytes_for = [&](int sequences) {
    return State({gpu, precision, Device::Use::DryRun}, sequences, graph, options).device.bytes_taken();
  };
  const double room = kShareOfFree * static_cast<double>(gpu.free_bytes());
  if (const double least = bytes_for(1); least > room) {
    Device weights_only(gpu, precision, Device::Use::DryRun);
    const Weights weights(weights_only, graph, options);
    refuse(weights_only.bytes_taken() < room ? Remedy::FitContextOnGpu : Remedy::FitModelOnGpu,
           "training needs {:.2f} GB of the {}'s memory, and only {:.2f} GB is available", least / 1e9,
           gpu.card().name, room / 1e9);
  }
  const double budget = std::min(room, kShareOfCard * static_cast<double>(gpu.card().bytes));
  int most = std::clamp(kMostTokensAtOnce / options.length, 1, options.sequences);
  while (most > 1 && bytes_for(most) > budget) most -= ceil_div(most, 8);
  const int even = ceil_div(options.sequences, ceil_div(options.sequences, most));
  // Fewer tokens may mean smaller tiles of routed rows, and so more of them.
  return bytes_for(even) <= budget ? even : most;
}

std::unique_ptr<Backend> make_backend(std::shared_ptr<Gpu> gpu, Precision precision, int micro_batch,
                                      const Graph& graph, const BackendOptions& options) {
  return std::make_unique<CudaBackend>(std::move(gpu), precision, micro_batch, graph, options);
}

}  // namespace kibble::cuda
