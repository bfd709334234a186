#pragma once

#include <cstdint>
#include <fstream>
#include <optional>

#include "support/platform.h"
#include "trainer/backend.h"
#include "trainer/run/checkpoint.h"
#include "trainer/run/train.h"

namespace kibble {

/// The files of a run.
class RunFolder {
 public:
  /// Writes nothing yet. Refuses a folder that is being trained into, or whose files the options ask neither
  /// to resume nor to overwrite.
  explicit RunFolder(const TrainOptions& options);

  /// Whether the file is the model that a run has left in its folder.
  static bool is_model_of_a_run(const Path& file);

  Path model() const;
  Path checkpoint() const;
  Path report() const { return path_ / "report.html"; }
  Path samples() const { return path_ / "report.kibble-samples"; }
  Path log() const;
  Path tokens(std::uint64_t key, std::size_t source) const;

  /// Makes the folder, and clears away what a killed run half wrote, and token files of other keys.
  void prepare(std::uint64_t key);

 private:
  void claim();
  void refuse_loss() const;

  const TrainOptions& options_;
  Path path_;
  FolderLock lock_;
};

/// A CSV file with a row for each step.
class TrainingLog {
 public:
  /// Drops the rows of steps that the state has not taken.
  TrainingLog(Path path, RunState& state);

  void add_step(std::int64_t tokens, const Update& update, const StepResult& result);

  /// Fills the last cell of the last step's row.
  void add_validation(double loss);

  /// A checkpoint counts on the rows that were written before it.
  void make_durable() const;

 private:
  void write(const std::string& text);

  Path path_;
  RunState& state_;
  std::fstream file_;
};

}  // namespace kibble
