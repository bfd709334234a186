#pragma once

#include <optional>

#include "trainer/data/corpus.h"
#include "trainer/run/base_model.h"
#include "trainer/run/checkpoint.h"
#include "trainer/run/console.h"
#include "trainer/run/recipe.h"
#include "trainer/run/run_folder.h"

namespace kibble {

/// What a run starts from: its own checkpoint, a packed model, or nothing.
class Start {
 public:
  /// Reads all that the options name but the data, so that a mistake is refused before that long wait.
  Start(const TrainOptions& options, const RunFolder& folder, Console& console);

  /// The spec as it is asked for, or else that of a shipped model or a size that suits the data. A tokenizer
  /// may yet fall short of its vocabulary.
  Spec choose_spec(const Corpus& corpus, Console& console);

  /// What a new run fine-tunes; null if it starts afresh or is resumed.
  const Model* base() const { return base_ ? &base_->model : nullptr; }

  /// Of the run being resumed; empty for a new one.
  std::string recipe_record() const { return resumed_ ? resumed_->checkpoint().recipe : ""; }

  /// Learns the tokenizer if there is none yet.
  Checkpoint checkpoint(Spec spec, const Recipe& recipe, const Corpus& corpus, Console& console) const;

  void load_weights(const Graph& graph, const Recipe& recipe, Backend& backend, Console& console) const;

 private:
  std::optional<CheckpointFile> resumed_;
  std::optional<BaseModel> base_;
  std::optional<Spec> named_;  // if it is trained afresh
  int character_merges_ = 0;   // if the spec was chosen here
};

}  // namespace kibble
