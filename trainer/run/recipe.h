#pragma once

#include <cstdint>
#include <string>

#include "model/model.h"
#include "spec/spec.h"
#include "trainer/data/corpus.h"
#include "trainer/optimiser.h"
#include "trainer/run/train.h"

namespace kibble {

/// Every setting that decides what a run computes.
struct Recipe {
  std::int64_t steps = 0;
  double seconds = 0;       // if not 0, the clock ends the run and `steps` does not
  bool stops_early = true;  // on overfitting, or on knowing the text by heart
  bool by_heart = false;

  int batch = 0;
  int context = 0;
  std::uint64_t seed = 0;
  std::vector<double> mix;
  double replay = 0;  // the share of sequences that come from the safety data
  Optimiser optimiser = Optimiser::Muon;
  bool rounds = true;  // the factors of products
  bool cosine = false;
  double rate = 0;
  double router_rate = 0;
  double weight_decay = 0;
  double clip = 0;
  double dropout = 0;
  std::int64_t validation_bytes = 0;  // the most to hold out of the data
  Decoding decoding;                  // the defaults that the model carries

  std::string device;
  int threads = 0;                    // 0 for the back end to choose
  std::int64_t checkpoint_every = 0;  // steps; 0 to go by the clock

  std::string record;  // JSON, for the checkpoint

  std::int64_t step_tokens() const { return std::int64_t{batch} * context; }

  /// From 0 to 1, after so many steps and seconds.
  double progress(std::int64_t step, double elapsed) const;

  /// For the step that follows them.
  Update update(std::int64_t step, double elapsed) const;
};

/// Takes each setting from the options, or else from the `stored` record of the run being resumed (empty for
/// a new one), or else chooses it. Refuses what contradicts the record; only the run's length, its device,
/// its threads and its checkpoints' spacing may change. `base` is what a new run fine-tunes, if anything.
Recipe settle_recipe(const TrainOptions& options, const Spec& spec, const Model* base, const Corpus& corpus,
                     const std::string& stored);

}  // namespace kibble
