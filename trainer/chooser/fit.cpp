#include "trainer/chooser/fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "chooser/ridge.h"
#include "embedded/everyday_texts.h"
#include "support/ascii.h"
#include "support/error.h"
#include "support/text_lines.h"
#include "support/wording.h"
#include "tokenizer/text_cleaner.h"

namespace kibble {
namespace {

// These settings were chosen on the games in models/evaluation/choosing/development.

/// A model that is about to go on from these words has the prompt's topic in its hidden states.
constexpr const char* kCue = "I like";
constexpr double kRidgePenalty = 3;
constexpr double kEverydayWeight = 0.3;
constexpr double kWordFeatureGain = 2.5;

/// The room that a lexicon may take in project.json.
constexpr std::size_t kLexiconBytes = 350'000;
/// A word's spelling, quotes and commas take about this much of it. Each label adds one byte.
constexpr std::size_t kSpellingBytes = 13;

/// The threshold turns away this share of the texts that have no label, unless it would then turn away more
/// than the second share of those that have one.
constexpr double kOffTopicRejected = 0.7;
constexpr double kMostExamplesRejected = 0.25;

/// Reading takes most of a project's time, and the start of a long text is enough to label it.
constexpr int kLongestChooserInput = 64;

/// The fit holds several numbers for each example and feature, and for each example and label.
constexpr std::size_t kMostChooserExamples = 20'000;
constexpr std::size_t kMostChooserLabels = 500;

constexpr int kNoLabel = -1;

/// The outputs of the later layers, which say more about meaning than the early ones.
std::vector<ValueId> probed_states(const Model& model) {
  std::vector<ValueId> states = layer_outputs(model.graph);
  if (states.empty()) refuse("{} has too few layers for a chooser", model.spec.name);
  states.erase(states.begin(), states.begin() + std::ssize(states) * 2 / 5);
  const Shape last = model.graph[states.back()].shape;
  std::erase_if(states, [&](ValueId id) { return model.graph[id].shape != last; });
  return states;
}

Probe probe_for(const Model& model) {
  const Language& language = model.language;
  Probe probe{.hidden_states = probed_states(model),
              .cue = language.tokenizer.encode(std::string(language.is_chat() ? "" : " ") + kCue),
              .longest_input = std::min(kLongestChooserInput, model.spec.context)};
  if (language.is_chat()) {
    probe.opening = static_cast<int>(language.chat_opening("").size() +
                                     language.turn_opening(language.chat->user).size());
    probe.closing = static_cast<int>(language.prompt_tokens("").size()) - probe.opening;
  }
  if (std::ssize(language.prompt_tokens("")) + std::ssize(probe.cue) >= probe.longest_input)
    refuse("the context of {} is too short for a chooser", model.spec.name);
  return probe;
}

/// The different texts to fit, with the index of each one's label. The everyday texts follow the user's.
struct ChooserRows {
  std::vector<std::string> texts;
  std::vector<int> labels;
  std::size_t first_everyday = 0;
};

/// Also fills in the labels and the counts of `fitted`.
ChooserRows chooser_rows(const Language& language, std::span<const LabelledText> examples,
                         FittedChooser& fitted) {
  const Probe& probe = fitted.chooser.probe;
  std::vector<std::string>& labels = fitted.chooser.labels;
  const TextCleaner cleaner(language);
  std::map<std::string, int> indices{{"", kNoLabel}};
  std::map<std::string, std::set<int>> seen;
  ChooserRows rows;
  for (const LabelledText& example : examples) {
    const std::string text = ascii::lower_case(cleaner.clean(example.text));
    if (text.empty()) {
      ++fitted.unreadable;
      continue;
    }
    const auto [label, is_new] =
        indices.try_emplace(ascii::lower_case(example.label), static_cast<int>(labels.size()));
    if (is_new) {
      labels.push_back(example.label);
      fitted.examples.push_back(0);
    }
    if (!seen[text].insert(label->second).second) continue;
    if (label->second != kNoLabel) ++fitted.examples[label->second];
    if (std::ssize(language.prompt_tokens(example.text)) + std::ssize(probe.cue) > probe.longest_input)
      ++fitted.shortened;
    rows.texts.push_back(example.text);
    rows.labels.push_back(label->second);
  }

  rows.first_everyday = rows.texts.size();
  const Resource everyday = embedded::everyday_texts().files.front();
  for (TextLine& line : text_lines(everyday.bytes, std::string(everyday.path))) {
    if (seen.contains(ascii::lower_case(line.text))) continue;
    rows.texts.push_back(std::move(line.text));
    rows.labels.push_back(kNoLabel);
  }
  return rows;
}

float to_fixed_point(double number) { return static_cast<float>(std::lround(number * Chooser::kFixedPoint)); }

std::vector<float> mean_features(std::span<const std::vector<double>> rows) {
  std::vector<float> mean;
  for (std::size_t i = 0; i < rows.front().size(); ++i) {
    double sum = 0;
    for (const std::vector<double>& row : rows) sum += row[i];
    mean.push_back(to_fixed_point(sum / static_cast<double>(rows.size())));
  }
  return mean;
}

double score_quantile(std::vector<double> scores, double share) {
  const auto place = scores.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(scores.size()));
  std::ranges::nth_element(scores, place);
  return *place;
}

/// Fits the weights and the lexicon. Returns the scores that each row gets when it is left out of the fit.
std::vector<std::vector<double>> fit_weights(const Model& model, WordVectors word_vectors,
                                             const ChooserRows& rows, Chooser& chooser) {
  std::vector<std::vector<double>> features = probe_texts(model, chooser.probe, rows.texts);
  const bool has_everyday = rows.first_everyday < features.size();
  chooser.centre = mean_features(std::span(features).subspan(has_everyday ? rows.first_everyday : 0));

  std::vector<std::vector<std::string>> words;
  for (const std::string& text : rows.texts) words.push_back(lexicon_words(model.language, text));
  std::set<std::string> used;
  for (const auto& text : std::span(words).first(rows.first_everyday)) used.insert(text.begin(), text.end());
  word_vectors.shrink(kLexiconBytes / (kSpellingBytes + chooser.labels.size()), used);

  std::vector<RidgeExample> regression;
  for (std::size_t row = 0; row < features.size(); ++row) {
    standardise_features(features[row], chooser.centre);
    for (const double feature : word_vectors.features(words[row]))
      features[row].push_back(feature * kWordFeatureGain);
    regression.push_back(
        {std::move(features[row]), rows.labels[row], row < rows.first_everyday ? 1 : kEverydayWeight});
  }
  RidgeFit fit = fit_ridge(regression, static_cast<int>(chooser.labels.size()), kRidgePenalty);

  std::vector<double> word_weights;
  for (std::size_t i = 0; i < fit.weights.size(); ++i) {
    if (i % regression.front().features.size() < chooser.centre.size()) {
      chooser.weights.push_back(to_fixed_point(fit.weights[i]));
    } else {
      word_weights.push_back(fit.weights[i] * kWordFeatureGain * Chooser::kFixedPoint);
    }
  }
  chooser.lexicon = word_vectors.lexicon(word_weights);
  return std::move(fit.left_out_scores);
}

const std::string& label_or_none(const Chooser& chooser, int label) {
  static const std::string kNone;
  return label == kNoLabel ? kNone : chooser.labels[label];
}

/// Sets the threshold and fills in the report, from the scores that each row got when it was left out.
void cross_validate(const ChooserRows& rows, std::vector<std::vector<double>> scores, FittedChooser& fitted) {
  Chooser& chooser = fitted.chooser;
  const auto is_alone = [&](std::size_t row) {
    return rows.labels[row] != kNoLabel && fitted.examples[rows.labels[row]] == 1;
  };
  std::vector<double> off_topic;
  std::vector<double> on_topic;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    for (double& score : scores[row]) score *= Chooser::kFixedPoint;
    if (!is_alone(row))
      (rows.labels[row] == kNoLabel ? off_topic : on_topic).push_back(std::ranges::max(scores[row]));
  }
  double threshold = off_topic.empty() ? 0 : score_quantile(off_topic, kOffTopicRejected);
  if (!on_topic.empty()) threshold = std::min(threshold, score_quantile(on_topic, kMostExamplesRejected));
  chooser.threshold = static_cast<int>(std::max(threshold, 0.0));

  for (std::size_t row = 0; row < rows.first_everyday; ++row) {
    if (is_alone(row)) continue;
    fitted.report.add(
        {rows.texts[row], label_or_none(chooser, rows.labels[row])},
        label_or_none(chooser, decide(scores[row], chooser.threshold).label.value_or(kNoLabel)));
  }
}

}  // namespace

FittedChooser fit_chooser(const Model& model, WordVectors word_vectors,
                          std::span<const LabelledText> examples) {
  if (examples.size() > kMostChooserExamples) {
    refuse("there are {} labelled examples, and a chooser takes at most {}",
           with_commas(std::ssize(examples)), with_commas(kMostChooserExamples));
  }
  FittedChooser fitted{.chooser = {.probe = probe_for(model)}};
  Chooser& chooser = fitted.chooser;
  const ChooserRows rows = chooser_rows(model.language, examples, fitted);
  if (chooser.labels.empty())
    refuse("no example has both a label and a text that {} can read", model.spec.name);
  if (chooser.labels.size() > kMostChooserLabels) {
    refuse("there are {} different labels, and a chooser takes at most {}",
           with_commas(std::ssize(chooser.labels)), kMostChooserLabels);
  }

  cross_validate(rows, fit_weights(model, std::move(word_vectors), rows, chooser), fitted);
  return fitted;
}

ChooserReport score_chooser(const Model& model, const Chooser& chooser,
                            std::span<const LabelledText> examples) {
  std::map<std::string, std::string> spellings{{"", ""}};
  for (const std::string& label : chooser.labels) spellings[ascii::lower_case(label)] = label;
  std::vector<std::string> texts;
  for (const LabelledText& example : examples) {
    if (!spellings.contains(ascii::lower_case(example.label)))
      refuse("no training example has its label \"{:.60}\"", on_one_line(example.label));
    texts.push_back(example.text);
  }
  const std::vector<std::vector<double>> scores = label_scores(model, chooser, texts);
  ChooserReport report;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Decision decision = decide(scores[i], chooser.threshold);
    report.add({texts[i], spellings.at(ascii::lower_case(examples[i].label))},
               label_or_none(chooser, decision.label.value_or(kNoLabel)));
  }
  return report;
}

}  // namespace kibble
