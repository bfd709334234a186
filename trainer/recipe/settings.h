#pragma once

// What a user may ask of a training run. `Recipe` holds the same settings once every default is filled in.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "support/error.h"
#include "trainer/optimiser.h"

namespace kibble {

enum class TrainingDevice : std::uint8_t {
  Auto,  // a GPU if there is one that works, and otherwise the CPU
  Cpu,
  Cuda,
};

/// The arithmetic of a step's matrix products.
enum class TrainingPrecision : std::uint8_t {
  Auto,  // the fastest that the device has: integers on a CPU, bf16 on a GPU
  Fp32,
};

/// How the learning rate falls after the warm-up.
enum class Schedule : std::uint8_t {
  Stable,  // it holds, and then falls in a straight line to 0
  Cosine,
};

/// The three ways to say how long to train. Each is a total, which includes the time before a resume.
struct ForMinutes {
  double minutes;
};
struct ForSteps {
  std::int64_t steps;  // a run of this kind never stops early
};
struct ForTokens {
  std::int64_t tokens;
};
using TrainingLength = std::variant<ForMinutes, ForSteps, ForTokens>;

/// A setting that is left empty comes from the checkpoint of a resumed run, or else gets a default that suits
/// the model and the data. docs/training.md lists the defaults.
struct TrainingSettings {
  // These may change when a run is resumed.
  std::optional<TrainingLength> length;
  std::optional<TrainingDevice> device;
  std::optional<int> threads;
  std::optional<std::int64_t> checkpoint_every;  // in steps

  // These are fixed when a run starts.
  /// Train on all of the data, and keep the model that has memorised it best. The default is to do so for a
  /// short table of questions, unless there is validation data.
  std::optional<bool> by_heart;
  std::optional<int> batch;    // sequences in a step
  std::optional<int> context;  // tokens in a sequence
  std::optional<std::int64_t> seed;
  std::optional<std::vector<double>> mix;        // a sampling weight for each source of data
  std::optional<double> replay;                  // the fraction of sequences taken from the safety data
  std::optional<std::int64_t> validation_bytes;  // the most text to hold out
  std::optional<Optimiser> optimiser;
  std::optional<TrainableSet> trainable;
  std::optional<TrainingPrecision> precision;
  std::optional<Schedule> schedule;
  std::optional<double> learning_rate;  // at its peak
  std::optional<double> router_learning_rate;
  std::optional<double> weight_decay;
  std::optional<double> clip;  // the largest norm of a step's gradient
  std::optional<double> dropout;

  // These are fixed too. They do not affect training, and become the model's decoding defaults.
  std::optional<int> max_tokens;
  std::optional<double> temperature;
  std::optional<int> top_k;
  std::optional<double> top_p;
  std::optional<double> repetition_penalty;
};

/// Names an input or a setting of a run in an error.
enum class Setting : std::uint8_t {
  Data,
  Spec,
  BaseModel,
  Length,
  Threads,
  CheckpointEvery,
  ByHeart,
  Batch,
  Context,
  Seed,
  Mix,
  Replay,
  ValidationBytes,
  Optimiser,
  Trainable,
  Precision,
  Schedule,
  LearningRate,
  RouterLearningRate,
  WeightDecay,
  Clip,
  Dropout,
  MaxTokens,
  Temperature,
  TopK,
  TopP,
  RepetitionPenalty,
};

/// A resumed run was asked for something other than what it was started with.
struct SettingConflict : UserError {
  SettingConflict(std::string message, Setting setting, std::string original)
      : UserError(std::move(message)), setting(setting), original(std::move(original)) {}

  Setting setting;
  std::string original;  // the value that the run started with; empty for the data, spec and base model
};

/// A setting, whether it was asked for or read from a checkpoint, has a value that no run can have.
struct SettingOutOfRange : UserError {
  SettingOutOfRange(std::string message, Setting setting) : UserError(std::move(message)), setting(setting) {}

  Setting setting;
};

}  // namespace kibble
