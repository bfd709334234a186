#include "trainer/cpu/cpu_backend.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "quant/quantiser.h"
#include "support/arithmetic.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/platform.h"
#include "trainer/cpu/pass.h"
#include "trainer/cpu/update.h"

namespace kibble::cpu {
namespace {

/// The memory budget of all passes together. It is ignored if the user chose the number of threads.
constexpr double kPassesBytes = 1.8e9;
constexpr double kSharedBytesPerWeight = 18;  // four floats (master, quantised, two moments) and two bytes
constexpr int kAdamBlockWeights = 1 << 15;

/// The rows of a parameter that one thread updates.
struct Block {
  std::size_t parameter;
  int first_row;
  int rows;
  int columns;

  std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  float* within(ParameterValues& values) const {
    return &values[parameter][static_cast<std::size_t>(first_row) * columns];
  }
};

/// Frozen parameters get no blocks. The largest blocks come first, so that threads finish together.
std::vector<Block> cut_into_blocks(const Graph& graph, const BackendOptions& options) {
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < graph.parameters().size(); ++i) {
    const Parameter& parameter = graph.parameters()[i];
    if (is_frozen(options.trainable, parameter)) continue;
    const int rows = uses_muon(options.optimiser, parameter) ? parameter.rows
                                                             : ceil_div(kAdamBlockWeights, parameter.columns);
    for (int row = 0; row < parameter.stacked_rows(); row += rows) {
      blocks.push_back({i, row, std::min(rows, parameter.stacked_rows() - row), parameter.columns});
    }
  }
  std::ranges::sort(blocks, std::greater{}, &Block::size);
  return blocks;
}

/// How many sequences are in progress at once. Refuses what the machine's memory cannot hold.
int count_passes(const Graph& graph, const BackendOptions& options) {
  const auto pass_bytes = static_cast<double>(Pass::bytes_needed(graph, options));
  const auto threads = static_cast<double>(options.threads > 0 ? options.threads : thread_count());
  const double most =
      options.threads > 0 ? threads : std::min(threads, std::max(2.0, kPassesBytes / pass_bytes));
  const int rounds = ceil_div(options.sequences, static_cast<int>(most));
  const int passes = ceil_div(options.sequences, rounds);

  const double needed =
      passes * pass_bytes + kSharedBytesPerWeight * static_cast<double>(graph.parameter_count());
  if (const auto present = static_cast<double>(physical_memory_bytes()); needed > present) {
    refuse(Remedy::UseLessMemory, "training needs {:.1f} GB of memory, and this machine has {:.1f}",
           needed / 1e9, present / 1e9);
  }
  return passes;
}

double total_of(const std::vector<double>& parts) { return std::accumulate(parts.begin(), parts.end(), 0.0); }

class CpuBackend : public Backend {
 public:
  CpuBackend(const Graph& graph, const BackendOptions& options, int passes)
      : network_(graph, options),
        options_(options),
        blocks_(cut_into_blocks(graph, options)),
        master_(zeros_like(graph)),
        first_(master_) {
    for (const Parameter& parameter : graph.parameters()) {
      second_.emplace_back(uses_muon(options.optimiser, parameter) ? 0 : parameter.size());
    }
    for (int pass = 0; pass < passes; ++pass) passes_.emplace_back(network_, options.profile);
  }

  std::vector<float> read(Slot slot, ParameterId id) override { return values(slot).at(index(id)); }

  void write(Slot slot, ParameterId id, std::span<const float> numbers) override {
    std::vector<float>& held = values(slot).at(index(id));
    const Parameter& parameter = network_.graph[id];
    ensure(held.size() == numbers.size(), "{}: {} numbers for {}", parameter.name, numbers.size(),
           held.size());
    std::ranges::copy(numbers, held.begin());
    if (slot == Slot::Master) requantise({index(id), 0, parameter.stacked_rows(), parameter.columns});
  }

  StepResult step(const Batch& batch, const Update& update, const Dropout& dropout) override {
    ensure(options_.drops || dropout.rate == 0, "the back end was made without dropout");
    if (options_.profile) options_.profile->set_threads(thread_count());
    const auto scored = static_cast<float>(std::max<std::int64_t>(batch.scored(), 1));
    std::vector<double> losses(batch.sequences());
    std::vector<double> penalties(batch.sequences());
    parallel_for(blocks_.size(), [&](std::size_t i) {
      const Profile::Timer timer(options_.profile, "Clearing the gradient");
      std::fill_n(blocks_[i].within(values(Slot::Gradient)), blocks_[i].size(), 0.0F);
    });
    for_each_sequence(batch, [&](Pass& pass, int sequence, Tokens inputs, Tokens targets) {
      pass.run_forward(inputs, dropout, sequence);
      std::span<const float> weights = batch.weights;
      if (!weights.empty()) weights = weights.subspan(sequence * targets.size(), targets.size());
      losses[sequence] = pass.cross_entropy(targets, 1 / scored, weights);
      penalties[sequence] = pass.run_backward(1 / static_cast<float>(batch.sequences()));
    });
    const double norm = gather_gradients();
    if (std::isfinite(norm)) apply(update, clip_factor(static_cast<float>(norm), update.clip));
    return {total_of(losses) / scored, total_of(penalties), norm};
  }

  double total_loss(const Batch& batch) override {
    std::vector<double> losses(batch.sequences());
    for_each_sequence(batch, [&](Pass& pass, int sequence, Tokens inputs, Tokens targets) {
      while (!targets.empty() && targets.back() == Batch::kUnscored)
        targets = targets.first(targets.size() - 1);
      if (targets.empty()) return;
      pass.run_forward(inputs.first(targets.size()), std::nullopt, sequence);
      losses[sequence] = pass.cross_entropy(targets, 0);
    });
    return total_of(losses);
  }

  void release_host_memory() override {
    for (Pass& pass : passes_) pass.release_memory();
  }

 private:
  using Tokens = std::span<const std::int32_t>;

  ParameterValues& values(Slot slot) {
    switch (slot) {
      case Slot::Master:
        return master_;
      case Slot::FirstMoment:
        return first_;
      case Slot::SecondMoment:
        return second_;
      case Slot::Quantised:
        return network_.weights;
      default:
        return passes_.front().gradients();
    }
  }

  /// A sequence always goes to the same pass, so that sums do not depend on how threads are scheduled.
  template <class Visit>
  void for_each_sequence(const Batch& batch, const Visit& visit) {
    ensure(batch.length <= options_.length, "a sequence of {} tokens is too long", batch.length);
    parallel_for(passes_.size(), [&](std::size_t pass) {
      for (std::size_t sequence = pass; sequence < batch.sequences(); sequence += passes_.size()) {
        const auto part = [&](Tokens all) { return all.subspan(sequence * batch.length, batch.length); };
        visit(passes_[pass], static_cast<int>(sequence), part(batch.inputs), part(batch.targets));
      }
    });
  }

  /// Sums the passes' gradients into the first's, clears the others, and returns the norm.
  double gather_gradients() {
    std::vector<double> squares(blocks_.size());
    parallel_for(blocks_.size(), [&](std::size_t i) {
      const Profile::Timer timer(options_.profile, "Summing the gradients");
      const Block& block = blocks_[i];
      std::vector<float*> parts;
      for (std::size_t pass = 1; pass < passes_.size(); ++pass)
        parts.push_back(block.within(passes_[pass].gradients()));
      squares[i] = gather_gradient({block.within(values(Slot::Gradient)), block.size()}, parts);
    });
    return std::sqrt(total_of(squares));
  }

  void apply(const Update& update, float clip) {
    parallel_for(blocks_.size(), [&](std::size_t i) {
      const Block& block = blocks_[i];
      const Parameter& parameter = network_.graph.parameters()[block.parameter];
      OptimiserRows rows{{block.within(master_), block.rows, block.columns},
                         block.within(values(Slot::Gradient)),
                         block.within(first_)};
      if (second_[block.parameter].empty()) {
        const Profile::Timer timer(options_.profile, "Muon");
        apply_muon(Muon::of(parameter, update), clip, rows, network_.uses_integers);
      } else {
        const Profile::Timer timer(options_.profile, "AdamW");
        rows.second = block.within(second_);
        apply_adamw(AdamW::of(parameter, update), clip, rows);
      }
      const Profile::Timer timer(options_.profile, "Quantise");
      requantise(block);
    });
  }

  void requantise(const Block& block) {
    const Parameter& parameter = network_.graph.parameters()[block.parameter];
    const Matrix master{block.within(master_), block.rows, block.columns};
    const Matrix quantised{block.within(network_.weights), block.rows, block.columns};
    std::vector<IntegerWeights>& experts = network_.integer_weights[block.parameter];
    for (int row = 0; row < block.rows; ++row) {
      if (experts.empty()) {
        fake_quantise_row(parameter.format, master[row], block.columns, quantised[row]);
      } else {
        const int stacked = block.first_row + row;
        experts[stacked / parameter.rows].quantise(stacked % parameter.rows, master[row], quantised[row]);
      }
    }
  }

  Network network_;
  BackendOptions options_;
  std::vector<Block> blocks_;
  ParameterValues master_;
  ParameterValues first_;
  ParameterValues second_;
  std::deque<Pass> passes_;
};

}  // namespace
}  // namespace kibble::cpu

std::unique_ptr<kibble::Backend> kibble::make_cpu_backend(const Graph& graph, const BackendOptions& options) {
  return std::make_unique<cpu::CpuBackend>(graph, options, cpu::count_passes(graph, options));
}
