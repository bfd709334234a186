#include "chooser/chooser_file.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "model/model_file.h"
#include "support/users_json.h"

namespace kibble {
namespace {

using nlohmann::json;

constexpr const char* kCentreTensor = "chooser.centre";
constexpr const char* kWeightsTensor = "chooser.weights";
constexpr const char* kLevelsTensor = "chooser.word_levels";

std::vector<ValueId> read_hidden_states(const json& stored, const Graph& graph) {
  const auto names = stored.get<std::set<std::string>>();
  std::set<std::string> found;
  std::vector<ValueId> states;
  for (const ValueId id : layer_outputs(graph)) {
    if (!names.contains(graph[id].name)) continue;
    states.push_back(id);
    found.insert(graph[id].name);
    if (graph[id].shape != graph[states.front()].shape) refuse("its hidden states differ in width");
  }
  if (states.empty() || found != names) refuse("its hidden states are not those of the model");
  return states;
}

Probe read_probe(const json& stored, const Model& model) {
  Probe probe{.hidden_states = read_hidden_states(stored.at("hidden_states"), model.graph)};
  for (const json& token : stored.at("cue")) {
    const int id = probe.cue.emplace_back(whole_number<int>(token));
    if (id < 0 || id >= model.language.tokenizer.size()) refuse("its cue has a token that the model lacks");
  }
  if (probe.cue.size() < 2) refuse("its cue is too short");
  const auto template_tokens = static_cast<int>(model.language.prompt_tokens("").size());
  probe.opening = number_field(stored, "opening", 0, template_tokens - 1);
  probe.closing = number_field(stored, "closing", 0, template_tokens - probe.opening);
  probe.longest_input = number_field(
      stored, "longest_input", template_tokens + static_cast<int>(probe.cue.size()), model.spec.context);
  return probe;
}

Lexicon read_lexicon(const SafetensorsView& file, const json& stored, std::int64_t labels) {
  if (!stored.contains("words")) return {};
  Lexicon lexicon{.words = stored.at("words").get<std::vector<std::string>>(),
                  .scale = number_field<int>(stored, "word_scale")};
  for (const std::string& word : lexicon.words) {
    if (word.empty() ||
        !std::ranges::all_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; }))
      refuse("one of its words is not in the letters a to z");
  }
  const std::string_view levels = file.entry(kLevelsTensor, "I8", {std::ssize(lexicon.words), labels}).bytes;
  lexicon.levels.assign(levels.begin(), levels.end());
  if (std::ranges::any_of(lexicon.levels, [](int level) { return std::abs(level) > Lexicon::kLargestLevel; }))
    refuse("a word's score is out of range");
  return lexicon;
}

Chooser read_chooser(const SafetensorsView& file, const Model& model) {
  const json stored = parse_users_json(file.field(kChooserKey));
  Chooser chooser{.probe = read_probe(stored, model),
                  .labels = stored.at("labels").get<std::vector<std::string>>(),
                  .threshold = number_field<int>(stored, "threshold")};
  if (chooser.labels.empty() || std::ranges::count(chooser.labels, "") > 0) refuse("a label is missing");
  const int features = chooser.probe.features(model.graph);
  chooser.centre = file.finite_floats(kCentreTensor, "F32", {1, features});
  chooser.weights = file.finite_floats(kWeightsTensor, "F32", {std::ssize(chooser.labels), features});
  chooser.lexicon = read_lexicon(file, stored, std::ssize(chooser.labels));
  return chooser;
}

}  // namespace

std::string serialise_with_chooser(const Model& model, const Chooser& chooser) {
  const Probe& probe = chooser.probe;
  std::vector<std::string> names;
  for (const ValueId id : probe.hidden_states) names.push_back(model.graph[id].name);
  json stored{{"labels", chooser.labels},
              {"threshold", chooser.threshold},
              {"hidden_states", names},
              {"cue", probe.cue},
              {"opening", probe.opening},
              {"closing", probe.closing},
              {"longest_input", probe.longest_input}};

  Safetensors file;
  const int features = probe.features(model.graph);
  if (const Lexicon& lexicon = chooser.lexicon; !lexicon.words.empty()) {
    stored["words"] = lexicon.words;
    stored["word_scale"] = lexicon.scale;
    file.entries[kLevelsTensor] = {"I8",
                                   {std::ssize(lexicon.words), std::ssize(chooser.labels)},
                                   {lexicon.levels.begin(), lexicon.levels.end()}};
  }
  file.metadata[kChooserKey] = stored.dump();
  file.entries[kCentreTensor] = Safetensors::Entry::from_floats("F32", {1, features}, chooser.centre);
  file.entries[kWeightsTensor] =
      Safetensors::Entry::from_floats("F32", {std::ssize(chooser.labels), features}, chooser.weights);
  return serialise_model(model, std::move(file));
}

std::optional<Chooser> parse_chooser(std::string_view bytes, const Model& model) {
  const SafetensorsView file = SafetensorsView::parse(bytes);
  if (!file.metadata.contains(kChooserKey)) return std::nullopt;
  return in_file("its chooser is damaged", [&] {
    try {
      return read_chooser(file, model);
    } catch (const json::exception& error) {
      refuse("{}", cause_of(error));
    }
  });
}

ModelAndChooser parse_model_and_chooser(std::string_view bytes) {
  Model model = parse_model(bytes);
  std::optional<Chooser> chooser = parse_chooser(bytes, model);
  return {std::move(model), std::move(chooser)};
}

}  // namespace kibble
