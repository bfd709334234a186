#pragma once

// A chooser is a linear classifier on a text's words and on the hidden states of a frozen model.
// docs/choosing.md describes it, and codegen/engine/chooser.cpp does the same arithmetic, in the same order,
// as blocks.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "chooser/lexicon.h"
#include "guard/guard.h"
#include "model/model.h"

namespace kibble {

/// How a model reads a text for a chooser, and which of its values become the text's features.
///
/// The model reads the text as a prompt, and then the cue as if that began its reply. Each token's hidden
/// states are scaled to a length of 1 and added up. The features are the means of these sums over three runs
/// of tokens, called pools: the prompt, the cue without its last token, and that last token.
struct Probe {
  static constexpr int kPools = 3;

  std::vector<ValueId> hidden_states;  // nodes of one width, in the graph's order
  std::vector<int> cue;                // at least two tokens
  int opening = 0;                     // the template's tokens before the text, which are in no pool
  int closing = 0;                     // the template's tokens after the text
  int longest_input = 0;               // in tokens; the end of a text that would exceed it is left out

  int width(const Graph& graph) const { return graph[hidden_states.front()].shape.width; }
  int features(const Graph& graph) const { return kPools * width(graph); }

  /// All the tokens that the model reads for a text.
  std::vector<int> tokens(const Language& language, std::string_view text) const;
};

/// The nodes that a probe may read: the residual stream after each layer, as far as reading a prompt computes
/// it.
std::vector<ValueId> layer_outputs(const Graph& graph);

struct Chooser {
  /// `centre`, `weights`, `threshold` and the lexicon's scale are whole numbers of this fraction of 1, which
  /// keeps a project small.
  static constexpr double kFixedPoint = 1000;

  /// Keeps a vector of zeros from being divided by its length.
  static constexpr double kEpsilon = 1e-9;

  /// The confidence is a softmax of the scores and the threshold, each multiplied by this.
  static constexpr double kSharpness = 14;

  /// The confidence is rounded to this many steps, which also hides the last bits of the exponential.
  static constexpr double kConfidenceSteps = 100;

  Probe probe;
  std::vector<std::string> labels;
  std::vector<float> centre;   // the mean features of everyday texts
  std::vector<float> weights;  // a row for each label, and a column for each feature
  int threshold = 0;           // a label is given only if its score is above this
  Lexicon lexicon;
};

struct Decision {
  std::optional<int> label;  // an index into the labels, or nothing if none fits
  double confidence = 0;     // the estimated probability that the label with the best score is right
};

/// Subtracts the centre from a text's features, and scales each pool to a length of 1.
void standardise_features(std::span<double> features, std::span<const float> centre);

/// Picks the best of the labels' scores, which are in the units of the threshold. Ties go to the first.
Decision decide(std::span<const double> scores, double threshold);

/// Gives the label and the confidence, with no guard.
Decision choose(const Model& model, const Chooser& chooser, std::string_view text);

/// What a project puts into `kibble_choice`, `kibble_confidence` and `kibble_safety_reply`.
struct GuardedChoice {
  std::string label;  // empty if none fits
  double confidence = 0;
  std::string safety_reply;  // empty unless the text is a message of distress
};

/// A message of distress gets the safety reply and no label, so that a game does not act on it.
GuardedChoice guarded_choice(const Model& model, const Chooser& chooser, const Guard& guard,
                             std::string_view text);

/// Runs the model on each text, on the thread pool, and returns each one's features.
std::vector<std::vector<double>> probe_texts(const Model& model, const Probe& probe,
                                             std::span<const std::string> texts);

/// For each text, the scores of all labels.
std::vector<std::vector<double>> label_scores(const Model& model, const Chooser& chooser,
                                              std::span<const std::string> texts);

}  // namespace kibble
