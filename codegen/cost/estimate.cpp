#include "codegen/cost/estimate.h"

#include <algorithm>

#include "codegen/emit/project_json.h"
#include "codegen/engine/storage.h"
#include "support/arithmetic.h"

namespace kibble::codegen {
namespace {

// A small integer takes four bytes, in an array that grows by half whenever it is full.
constexpr double kHeapBytesPerItem = 5.5;
constexpr double kEmptyHeapBytes = 12e6;

/// About this many bytes of the packed weights are generated. A model with fewer gets its exact size.
constexpr std::int64_t kSampledBytes = 144'000;
constexpr std::size_t kSamplePartBytes = 6000;

PlayerEstimate estimate_player(const Workload& workload, const VmSettings& player,
                               const Calibrations& calibrations) {
  const bool calibrated = calibrations.contains(player);
  const UnitCosts costs =
      calibrated ? calibrated_costs(player, calibrations.at(player)) : built_in_costs(player);
  PlayerEstimate estimate{player,
                          calibrated,
                          costs.plain_loop,
                          1 / costs.seconds(workload.early_token),
                          1 / costs.seconds(workload.late_token),
                          costs.load_seconds(workload.load)};
  for (const auto& [part, work] : workload.early_token_by_part)
    estimate.seconds_by_part[part] = costs.seconds(work);
  return estimate;
}

/// Each kind of weight has its own frequencies of digits. In the real file, deflate adapts its Huffman codes
/// to each long stretch of one kind. Those stretches are short in a sample, so it is compressed in short
/// parts.
std::int64_t deflated_size(const ir::ListData& sample, Storage storage) {
  const std::string text = json(sample);
  const std::size_t part_bytes = storage == Storage::Bytes ? text.size() : kSamplePartBytes;
  Parts parts;
  for (std::size_t start = 0; start < text.size(); start += part_bytes)
    parts.push_back(text.substr(start, part_bytes));
  return std::ssize(deflate_file(parts).bytes);
}

Estimate estimate_draft(const Draft& sampled, const Graph& graph, int sampling,
                        const Calibrations& calibrations) {
  const ArchiveFiles& files = sampled.files;
  Estimate estimate{.storage = sampled.plan.storage,
                    .file_bytes = std::ssize(to_archive(files).bytes),
                    .json_bytes = files.json_bytes,
                    .blocks = files.blocks,
                    .workload = count_work(sampled.project, graph, Vm::TurboWarp)};
  Workload& workload = estimate.workload;
  if (sampling > 1) {
    const ir::ListData& sample = packed_weights(sampled.project);
    estimate.file_bytes += (sampling - 1) * deflated_size(sample, estimate.storage);
    workload.list_items += (sampling - 1) * std::ssize(sample);
  }
  estimate.memory_bytes =
      files.json_bytes + static_cast<std::int64_t>(
                             kHeapBytesPerItem * static_cast<double>(workload.list_items) + kEmptyHeapBytes);

  estimate.site_takes_it = sampled.plan.is_for_scratch() && is_small_enough_to_share(files);
  for (const VmSettings& player : kPlayers) {
    if (player.vm == Vm::TurboWarp) {
      estimate.players.push_back(estimate_player(workload, player, calibrations));
    } else if (sampled.plan.is_for_scratch()) {
      estimate.players.push_back(
          estimate_player(count_work(sampled.project, graph, Vm::Scratch), player, calibrations));
    }
  }
  return estimate;
}

}  // namespace

Estimates estimate(const Model& model, int context, const Calibrations& calibrations,
                   const std::optional<Chooser>& chooser) {
  const auto sampling = static_cast<int>(ceil_div(packed_bytes(model.graph), kSampledBytes));
  const auto try_draft = [&](Target target) -> std::optional<Draft> {
    try {
      return draft(model, {.target = target, .context = context, .character = {.chooser = chooser}},
                   sampling);
    } catch (const TooLarge&) {
      return std::nullopt;
    }
  };

  Estimates estimates;
  const std::optional<Draft> for_turbowarp = try_draft(Target::TurboWarp);
  if (for_turbowarp)
    estimates.turbowarp = estimate_draft(*for_turbowarp, model.graph, sampling, calibrations);
  if (for_turbowarp && for_turbowarp->plan.is_for_scratch()) {
    estimates.scratch = estimates.turbowarp;  // both targets get the same project
  } else if (const std::optional<Draft> for_scratch = try_draft(Target::Scratch)) {
    estimates.scratch = estimate_draft(*for_scratch, model.graph, sampling, calibrations);
  }
  if (estimates.scratch) {
    std::vector<PlayerEstimate>& players = estimates.scratch->players;
    std::ranges::rotate(players, std::ranges::find(players, Vm::Scratch, [](const PlayerEstimate& each) {
                          return each.player.vm;
                        }));
  }
  return estimates;
}

}  // namespace kibble::codegen
