#include "chooser/chooser.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "generation/dialogue.h"
#include "graph/prefill.h"
#include "reference/executor.h"
#include "runtime/forward.h"
#include "runtime/model_parameters.h"
#include "runtime/sequence_state.h"
#include "support/parallel.h"

namespace kibble {
namespace {

double inverse_length(std::span<const double> x) {
  return 1 / std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) + Chooser::kEpsilon);
}

std::vector<double> pooled_states(const Model& model, const Probe& probe, Forward<double>& forward,
                                  std::string_view text) {
  const std::vector<int> tokens = probe.tokens(model.language, text);
  const int count = static_cast<int>(tokens.size());
  SequenceState state(model, count);
  TokenBatch batch;
  batch.add(tokens, 0, &state);
  forward.start(std::move(batch));
  forward.run_through(probe.hidden_states.back());

  const int width = probe.width(model.graph);
  const std::array<int, Probe::kPools + 1> starts{probe.opening, count - static_cast<int>(probe.cue.size()),
                                                  count - 1, count};
  std::vector<double> features(probe.features(model.graph));
  for (int pool = 0; pool < Probe::kPools; ++pool) {
    for (int position = starts[pool]; position < starts[pool + 1]; ++position) {
      for (const ValueId id : probe.hidden_states) {
        const std::span<const double> hidden = forward.value(id).row(position);
        const double share = inverse_length(hidden) / (starts[pool + 1] - starts[pool]);
        for (int i = 0; i < width; ++i) features[pool * width + i] += share * hidden[i];
      }
    }
  }
  require_finite_logits(model, features);
  return features;
}

}  // namespace

std::vector<int> Probe::tokens(const Language& language, std::string_view text) const {
  std::vector<int> all = language.prompt_tokens(text);
  if (const auto excess = std::ssize(all) + std::ssize(cue) - longest_input; excess > 0)
    all.erase(all.end() - closing - excess, all.end() - closing);
  all.insert(all.end(), cue.begin(), cue.end());
  return all;
}

std::vector<ValueId> layer_outputs(const Graph& graph) {
  const std::vector<bool> is_computed = needed_in_prefill(graph);
  std::vector<ValueId> outputs;
  for (const ValueId id : graph.values()) {
    const std::string& name = graph[id].name;
    const bool is_within_layer = graph[id].gather || name.ends_with(".memory.residual") ||
                                 name.ends_with(".attention.residual") || name.ends_with(".mixer.residual");
    if (is_computed[index(id)] && name.ends_with(".residual") && !is_within_layer) outputs.push_back(id);
  }
  return outputs;
}

void standardise_features(std::span<double> features, std::span<const float> centre) {
  for (std::size_t i = 0; i < features.size(); ++i) features[i] -= centre[i] / Chooser::kFixedPoint;
  const std::size_t width = features.size() / Probe::kPools;
  for (std::size_t first = 0; first < features.size(); first += width) {
    const std::span<double> pool = features.subspan(first, width);
    const double gain = inverse_length(pool);
    for (double& feature : pool) feature *= gain;
  }
}

Decision decide(std::span<const double> scores, double threshold) {
  const auto best = std::ranges::max_element(scores);
  const auto odds = [&](double score) {
    return std::exp((score - *best) * (Chooser::kSharpness / Chooser::kFixedPoint));
  };
  double total = odds(threshold);
  for (const double score : scores) total += odds(score);
  Decision decision{.confidence = std::round(Chooser::kConfidenceSteps / total) / Chooser::kConfidenceSteps};
  if (*best > threshold) decision.label = static_cast<int>(best - scores.begin());
  return decision;
}

Decision choose(const Model& model, const Chooser& chooser, std::string_view text) {
  const std::array texts{std::string(text)};
  return decide(label_scores(model, chooser, texts).front(), chooser.threshold);
}

GuardedChoice guarded_choice(const Model& model, const Chooser& chooser, const Guard& guard,
                             std::string_view text) {
  if (states_distress(guard, model.language, text)) return {.safety_reply = guard.safety_reply};
  const Decision decision = choose(model, chooser, text);
  return {.label = decision.label ? chooser.labels[*decision.label] : "", .confidence = decision.confidence};
}

std::vector<std::vector<double>> probe_texts(const Model& model, const Probe& probe,
                                             std::span<const std::string> texts) {
  const PreparedModel prepared(model);
  std::vector<std::vector<double>> features(texts.size());
  std::atomic<std::size_t> next = 0;
  parallel_workers(texts.size(), [&](const std::atomic<bool>& cancelled) {
    Forward<double> forward(model.graph, prepared.block_parameters(), Keep::All);
    for (std::size_t i = next++; i < texts.size() && !cancelled; i = next++)
      features[i] = pooled_states(model, probe, forward, texts[i]);
  });
  return features;
}

std::vector<std::vector<double>> label_scores(const Model& model, const Chooser& chooser,
                                              std::span<const std::string> texts) {
  std::vector<std::vector<double>> features = probe_texts(model, chooser.probe, texts);
  std::vector<std::vector<double>> scores;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    standardise_features(features[i], chooser.centre);
    scores.push_back(
        lexicon_scores(chooser.lexicon, chooser.labels.size(), lexicon_words(model.language, texts[i])));
    auto weights = chooser.weights.begin();
    for (double& score : scores.back()) {
      score = std::inner_product(features[i].begin(), features[i].end(), weights, score);
      weights += std::ssize(features[i]);
    }
  }
  return scores;
}

}  // namespace kibble
