#pragma once

// Predicts the size, speed and memory of a model's project without building all of it.

#include <map>
#include <optional>
#include <vector>

#include "codegen/build.h"
#include "codegen/cost/unit_costs.h"

namespace kibble::codegen {

/// The predicted speed of a project in one player.
struct PlayerEstimate {
  VmSettings player;
  bool calibrated = false;
  /// The player's speed in the baseline loop, in multiply-adds a second.
  double plain_loop = 0;
  double tokens_per_second = 0;       // for 64 tokens after a short prompt
  double late_tokens_per_second = 0;  // at the end of the context
  double load_seconds = 0;
  std::map<std::string, double> seconds_by_part;  // the time of a token early in the context, by model part
};

/// The prediction for one target.
struct Estimate {
  Storage storage = Storage::Hex;
  std::int64_t file_bytes = 0;
  std::int64_t json_bytes = 0;
  std::int64_t blocks = 0;
  std::int64_t memory_bytes = 0;  // the size of JavaScript's heap once the model is loaded
  /// Whether the project is within the limits of scratch.mit.edu.
  bool site_takes_it = false;
  std::vector<PlayerEstimate> players;  // the players that can run the project
  Workload workload;                    // in TurboWarp
};

/// Players that are missing here get the built-in costs.
using Calibrations = std::map<VmSettings, Calibration>;

/// The estimate for each target, or nothing where the target cannot hold the model. The first player of each
/// is the target's own.
struct Estimates {
  std::optional<Estimate> turbowarp;
  std::optional<Estimate> scratch;
};

/// Generates the real blocks with only a sample of the weights, and counts their work in a dry run. A context
/// of 0 means the model's own. A chooser adds its blocks and lists to the project.
Estimates estimate(const Model& model, int context, const Calibrations& calibrations,
                   const std::optional<Chooser>& chooser = {});

}  // namespace kibble::codegen
