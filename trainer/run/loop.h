#pragma once

#include "trainer/data/dealer.h"
#include "trainer/run/checkpoint.h"
#include "trainer/run/console.h"
#include "trainer/run/recipe.h"
#include "trainer/run/report_page.h"
#include "trainer/run/run_folder.h"

namespace kibble {

/// The parts of a run, ready to go on from `checkpoint.state`.
struct TrainingRun {
  const RunFolder& folder;
  const Corpus& corpus;
  const Recipe& recipe;
  const Graph& graph;
  Backend& backend;
  Dealer& dealer;
  Checkpoint& checkpoint;
  Console& console;
  ReportPage& page;
};

/// Steps, validates and saves until the run ends. It leaves a checkpoint and the best model in the folder,
/// and fills in what the report says of the run itself, and the model's score and samples.
TrainReport run_to_end(const TrainingRun& run);

}  // namespace kibble
