#pragma once

#include <cstdint>
#include <string>

#include "model/safetensors.h"
#include "spec/spec.h"
#include "support/files.h"
#include "tokenizer/language.h"
#include "trainer/backend.h"

namespace kibble {

inline constexpr double kLongestRunSeconds = 1e10;

/// How far a run has come.
struct RunState {
  std::int64_t step = 0;  // steps taken
  double seconds = 0;
  double tokens_per_second = 0;
  std::int64_t log_bytes = 0;

  std::int64_t validated_step = -1;
  int worse_validations = 0;  // in a row
  std::int64_t best_step = -1;
  double best_loss = 0;
  std::string best_model;  // the file's bytes; empty before the first validation
};

/// All that a run needs to go on, on any device, but for the data.
struct Checkpoint {
  Spec spec;
  Language language;
  std::string recipe;  // its record
  RunState state;

  /// Replaces the file in one step.
  void save(const Path& path, const Graph& graph, Backend& backend) const;
};

class CheckpointFile {
 public:
  /// Refuses a damaged or foreign file.
  explicit CheckpointFile(const Path& path);

  const Checkpoint& checkpoint() const { return checkpoint_; }

  /// Gives the back end the master weights and the optimiser's moments.
  void restore(const Graph& graph, Backend& backend) const;

 private:
  Path path_;
  Safetensors file_;
  Checkpoint checkpoint_;
};

}  // namespace kibble
