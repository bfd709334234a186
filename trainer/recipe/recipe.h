#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/decoding.h"
#include "trainer/data/reading.h"
#include "trainer/optimiser.h"
#include "trainer/recipe/settings.h"

namespace kibble {

inline constexpr double kLongestRunSeconds = 1e10;

/// When a run ends. With both steps and seconds, it ends at whichever it reaches first.
struct Budget {
  std::int64_t steps = 0;   // 0 is no limit if there are `seconds`
  double seconds = 0;       // 0 is no limit
  bool stops_early = true;  // whether overfitting, or memorising the text, ends the run too
};

/// Identifies what a run was started from, so that it cannot be resumed from something else.
struct InputFingerprints {
  std::uint64_t data = 0;        // the hash of the training and validation text
  std::string spec;              // the YAML of the spec that was asked for, if any
  std::uint64_t base_model = 0;  // the hash of the file that was to be fine-tuned, or 0
  ReadingOptions reading;        // how the text was read
};

/// Every setting of a run, with no default left open. `TrainingSettings` describes the fields.
struct Recipe {
  InputFingerprints inputs;
  Budget budget;
  TrainingDevice device = TrainingDevice::Auto;
  int threads = 0;                    // 0 leaves the thread pool as it is
  std::int64_t checkpoint_every = 0;  // 0 saves about once a minute

  bool by_heart = false;
  int batch = 0;
  int context = 0;
  std::int64_t seed = 0;
  std::vector<double> mix;  // if it is empty, each source is weighted by its size
  double replay = 0;
  std::int64_t validation_bytes = 0;
  Optimiser optimiser = Optimiser::Muon;
  TrainableSet trainable = TrainableSet::All;
  TrainingPrecision precision = TrainingPrecision::Auto;
  Schedule schedule = Schedule::Stable;
  double learning_rate = 0;
  double router_learning_rate = 0;
  double weight_decay = 0;
  double clip = 0;
  double dropout = 0;
  Decoding decoding;

  std::int64_t step_tokens() const { return std::int64_t{batch} * context; }

  /// The fraction of the budget, from 0 to 1, that is spent after this many steps and seconds.
  double progress(std::int64_t step, double elapsed) const;

  /// The optimiser's settings for the step that follows this many steps and seconds.
  Update update(std::int64_t step, double elapsed) const;
};

/// Lists the settings that are fixed when a run starts, by calling visit(setting, its key in a checkpoint,
/// its member of TrainingSettings, its field in the recipe). Storing, loading and comparing all use this
/// list.
template <class RecipeType, class Visit>
void for_each_fixed_setting(RecipeType& recipe, const Visit& visit) {
  using Asked = TrainingSettings;
  visit(Setting::ByHeart, "by_heart", &Asked::by_heart, recipe.by_heart);
  visit(Setting::Context, "context", &Asked::context, recipe.context);
  visit(Setting::Batch, "batch", &Asked::batch, recipe.batch);
  visit(Setting::Seed, "seed", &Asked::seed, recipe.seed);
  visit(Setting::Mix, "mix", &Asked::mix, recipe.mix);
  visit(Setting::Replay, "replay", &Asked::replay, recipe.replay);
  visit(Setting::ValidationBytes, "validation_bytes", &Asked::validation_bytes, recipe.validation_bytes);
  visit(Setting::Optimiser, "optimiser", &Asked::optimiser, recipe.optimiser);
  visit(Setting::Trainable, "trainable", &Asked::trainable, recipe.trainable);
  visit(Setting::Precision, "precision", &Asked::precision, recipe.precision);
  visit(Setting::Schedule, "schedule", &Asked::schedule, recipe.schedule);
  visit(Setting::LearningRate, "learning_rate", &Asked::learning_rate, recipe.learning_rate);
  visit(Setting::RouterLearningRate, "router_learning_rate", &Asked::router_learning_rate,
        recipe.router_learning_rate);
  visit(Setting::WeightDecay, "weight_decay", &Asked::weight_decay, recipe.weight_decay);
  visit(Setting::Clip, "clip", &Asked::clip, recipe.clip);
  visit(Setting::Dropout, "dropout", &Asked::dropout, recipe.dropout);
  visit(Setting::MaxTokens, "max_tokens", &Asked::max_tokens, recipe.decoding.max_tokens);
  visit(Setting::Temperature, "temperature", &Asked::temperature, recipe.decoding.temperature);
  visit(Setting::TopK, "top_k", &Asked::top_k, recipe.decoding.top_k);
  visit(Setting::TopP, "top_p", &Asked::top_p, recipe.decoding.top_p);
  visit(Setting::RepetitionPenalty, "repetition_penalty", &Asked::repetition_penalty,
        recipe.decoding.repetition_penalty);
}

}  // namespace kibble
