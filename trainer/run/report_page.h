#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "model/model.h"
#include "trainer/data/corpus.h"
#include "trainer/run/run_folder.h"

namespace kibble {

/// Keeps a run's report.html current, in a small share of the run's time.
class ReportPage {
 public:
  /// Drops the samples of validations that the checkpoint has not seen.
  ReportPage(const RunFolder& folder, const Corpus& corpus, const Checkpoint& checkpoint, const Graph& graph);

  /// May take a sample of a new best model, and count its experts' use. `progress` is from 0 to 1.
  void look_at(const Model& model, std::int64_t step, double progress);

  /// Measures how much the model uses each expert, on the start of the validation text.
  void count_experts(const Model& model);

  /// May write the page.
  void refresh();

  void finish(const Model& model, const TrainReport& report, const MeasureProject& measure_project);

 private:
  /// Work that is done no more often than keeps its share of the time small.
  class Chore {
   public:
    void run_if_due(std::chrono::duration<double> least_pause, const std::function<void()>& work);

   private:
    std::chrono::steady_clock::time_point due_;
  };

  void add_sample(std::int64_t step, const std::string& text);
  void save_samples() const;
  void write(const TrainReport* report) const;

  const RunFolder& folder_;
  const Corpus& corpus_;
  const Checkpoint& checkpoint_;
  std::int64_t parameters_;

  std::vector<std::pair<std::int64_t, std::string>> samples_;         // by step
  std::vector<std::pair<std::string, std::vector<double>>> experts_;  // their shares, by layer
  ProjectParts project_;
  std::string project_problem_;

  Chore looking_;
  Chore writing_;
  double next_look_ = 0;  // in progress
};

}  // namespace kibble
