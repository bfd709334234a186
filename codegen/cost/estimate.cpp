#include "codegen/cost/estimate.h"

#include <algorithm>

#include "codegen/bench/bench.h"
#include "codegen/lower/model_layout.h"

namespace kibble::codegen {
namespace {

// Small integers take four bytes, in arrays that grow by half; the project's text is held too.
constexpr double kHeapBytesPerItem = 5.5;
constexpr double kEmptyHeapBytes = 12e6;

PlayerEstimate estimate_player(const Workload& workload, const player::Options& player) {
  const UnitCosts costs = unit_costs(player);
  PlayerEstimate estimate{player, costs.plain_loop, 1 / costs.seconds(workload.early_token),
                          1 / costs.seconds(workload.late_token), costs.load_seconds(workload.load)};
  for (const auto& [part, work] : workload.early_token_by_part)
    estimate.seconds_by_part[part] = costs.seconds(work);
  return estimate;
}

}  // namespace

std::optional<Estimate> estimate(const Model& model, const BuildOptions& options) {
  std::optional<Build> built;
  try {
    built = build(model, options);
  } catch (const TooLarge&) {
    return std::nullopt;
  }
  const Archive& archive = built->archive;
  const Workload workload = count_work(built->project);
  const bool runs_in_scratch = workload.longest_grown_list <= kScratchListItems;
  const double memory = kHeapBytesPerItem * static_cast<double>(workload.list_items) +
                        static_cast<double>(archive.json_bytes) + kEmptyHeapBytes;
  Estimate estimate{built->plan.storage,
                    std::ssize(archive.bytes),
                    archive.json_bytes,
                    archive.blocks,
                    static_cast<std::int64_t>(memory),
                    runs_in_scratch && is_small_enough_to_share(archive)};
  estimate.workload = workload;
  for (const player::Options& player : kPlayers) {
    if (player.vm == player::Vm::Scratch && !runs_in_scratch) continue;
    const bool first = player.vm == player::Vm::Scratch && options.target == Target::Scratch;
    estimate.players.insert(first ? estimate.players.begin() : estimate.players.end(),
                            estimate_player(workload, player));
  }
  return estimate;
}

Path calibrate(const player::Options& player) {
  const bool in_scratch = player.vm == player::Vm::Scratch;
  const Build built = build(untrained_model(load_spec("small")),
                            {.target = in_scratch ? Target::Scratch : Target::TurboWarp});
  const TemporaryFolder folder;
  write_file(folder / "small.sb3", built.archive.bytes);
  const Measurements measured = bench(folder / "small.sb3", player, {.position = 1});
  return save_calibration(player, count_work(built.project), measured.plain_loop, measured.frame_loop.reply);
}

}  // namespace kibble::codegen
