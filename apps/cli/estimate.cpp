#include "codegen/cost/estimate.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/input_documents.h"
#include "apps/cli/models/model_source.h"
#include "apps/cli/player/calibration.h"
#include "codegen/cost/stand_in_model.h"
#include "codegen/cost/training_speed.h"
#include "codegen/engine/storage.h"
#include "graph/layers/build_graph.h"
#include "model/spec_language.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/wording.h"

namespace kibble::cli {
namespace {

using codegen::Estimate;
using codegen::PlayerEstimate;

/// The usual amount to train on: 20 tokens for each parameter that a token meets.
constexpr double kTokensPerParameter = 20;
constexpr int kTrainingContext = 256;

/// The stand-in for a spec's model takes up to four bytes of memory for each parameter.
constexpr std::int64_t kMostParameters = 300'000'000;

struct EstimateOptions {
  std::string source;
  std::vector<std::string> data;
  std::vector<std::string> fields;
  std::string target = "turbowarp";
  int context = 0;
  bool json = false;
};

/// The spec's pretrained tokenizer, or one that is learnt from the data. If there is neither, a made-up one.
Language language_of(Spec& spec, const EstimateOptions& options) {
  const bool is_pretrained = spec.tokenizer.type == TokenizerContract::Type::HuggingFace;
  if (is_pretrained ? spec::missing_tokenizer(spec.tokenizer).has_value() : options.data.empty())
    return codegen::stand_in_language(spec);
  Language language = language_for(spec, read_input_documents(options.data, options.fields));
  fit_vocabulary(spec, language);
  return language;
}

void refuse_huge(const Spec& spec, const std::string& source) {
  if (const std::int64_t parameters = build_graph(spec).stored_count(); parameters > kMostParameters) {
    refuse("{}: it stores {} numbers, and estimate stops at {}; `kibble explain` gives its size", source,
           with_commas(parameters), with_commas(kMostParameters));
  }
}

ModelAndChooser model_of(const EstimateOptions& options) {
  const std::string& source = options.source;
  if (names_a_model(source)) {
    if (!options.data.empty()) refuse("{}: a model has its tokenizer already; leave out --data", source);
    return load_model_and_chooser(source);
  }
  Spec spec = load_spec(source);
  refuse_huge(spec, source);
  Language language = language_of(spec, options);
  refuse_huge(spec, source);  // The data's characters may have enlarged the vocabulary.
  return {codegen::stand_in_model(spec, std::move(language)), std::nullopt};
}

Json to_json(const codegen::Work& work) {
  return {{"reporters", work.reporters}, {"statements", work.statements}, {"searches", work.searches}};
}

Json to_json(const PlayerEstimate& estimate) {
  return {{"player", describe(estimate.player)},
          {"tokens_per_second", estimate.tokens_per_second},
          {"full_context_tokens_per_second", estimate.late_tokens_per_second},
          {"plain_loop_macs_per_second", estimate.plain_loop},
          {"load_seconds", estimate.load_seconds},
          {"seconds_by_part", estimate.seconds_by_part},
          {"calibrated", estimate.calibrated}};
}

Json to_json(const std::optional<Estimate>& estimate) {
  if (!estimate) return {{"fits", false}, {"site_takes_it", false}};
  Json json = to_json(estimate->players.front());
  json.update({{"fits", true},
               {"site_takes_it", estimate->site_takes_it},
               {"storage", describe(estimate->storage)},
               {"file_bytes", estimate->file_bytes},
               {"project_json_bytes", estimate->json_bytes},
               {"blocks", estimate->blocks},
               {"memory_bytes", estimate->memory_bytes},
               {"blocks_per_token", to_json(estimate->workload.early_token)},
               {"blocks_to_load", to_json(estimate->workload.load)}});
  for (const PlayerEstimate& player : estimate->players) json["players"].push_back(to_json(player));
  return json;
}

void print(const std::string& target, const std::optional<Estimate>& estimate) {
  if (!estimate) return fmt::print("\n--target {}: too large; `kibble build` says by how much\n", target);
  fmt::print(
      "\n--target {}: {} bytes, with {} of project.json; scratch.mit.edu {} it. About {} MB of heap.\n",
      target, with_commas(estimate->file_bytes), with_commas(estimate->json_bytes),
      estimate->site_takes_it ? "takes" : "refuses", estimate->memory_bytes / 1'000'000 + 1);
  fmt::print("  {:<28}{:>10}{:>14}{:>9}  {}\n", "Player", "tokens/s", "full context", "load, s",
             "a token's time");
  for (const PlayerEstimate& player : estimate->players) {
    std::vector<std::string> parts;
    for (const auto& [part, seconds] : player.seconds_by_part)
      parts.push_back(fmt::format("{} {:.0f}%", part, 100 * seconds * player.tokens_per_second));
    fmt::print("  {:<28}{:>10.1f}{:>14.1f}{:>9.1f}  {}\n", describe(player.player), player.tokens_per_second,
               player.late_tokens_per_second, player.load_seconds, fmt::join(parts, ", "));
  }
}

void estimate(const EstimateOptions& options) {
  const ModelAndChooser loaded = model_of(options);
  const Model& model = loaded.model;
  const codegen::Calibrations calibrations = player::saved_calibrations();
  const codegen::Estimates estimates = in_file(options.source, [&] {
    return codegen::estimate(model, options.context, calibrations, loaded.chooser);
  });
  const std::map<std::string, std::optional<Estimate>, std::greater<>> targets{
      {"turbowarp", estimates.turbowarp}, {"scratch", estimates.scratch}};

  const std::int64_t active = model.graph.active_parameter_count();
  const double training_speed =
      codegen::training_tokens_per_second(model.graph, std::min(model.spec.context, kTrainingContext));
  const double training_tokens = kTokensPerParameter * static_cast<double>(active);
  std::map<std::string, std::int64_t> bytes_by_part;
  for (const auto& [role, bytes] : codegen::packed_bytes_by_role(model.graph))
    bytes_by_part[role_name(role)] = bytes;

  if (options.json) {
    Json json{{"target", options.target},
              {"parameters", model.graph.parameter_count()},
              {"active_parameters", active}};
    json.update(to_json(targets.at(options.target)));
    json["packed_bytes_by_part"] = bytes_by_part;
    json["training"] = {{"tokens_per_second", training_speed},
                        {"tokens", training_tokens},
                        {"seconds", training_tokens / training_speed}};
    for (const auto& [name, estimate] : targets) json["targets"][name] = to_json(estimate);
    return print_json(json);
  }
  fmt::print("{}: {} parameters, {} of them active for a token. Packed bytes:\n", model.spec.name,
             with_commas(model.graph.parameter_count()), with_commas(active));
  for (const auto& [part, bytes] : bytes_by_part) fmt::print("  {:>12}  {}\n", with_commas(bytes), part);
  for (const auto& [name, estimate] : targets) print(name, estimate);
  if (!names_a_model(options.source) && options.data.empty()) {
    const bool of_characters = model.spec.tokenizer.type == TokenizerContract::Type::Characters;
    fmt::print("\n{} To count that, give your text with --data.\n",
               of_characters ? "This model has a token for each character of its text, so a large alphabet "
                               "can make it several times as large."
                             : "Text in Korean, Japanese or Chinese adds about 15,000 bytes to the file.");
  }
  fmt::print(
      "\nTraining on {} server cores of 2021: about {:.0f} tokens/s, so {:.1f} hours for {:.0f}M tokens.\n",
      core_count(), training_speed, training_tokens / training_speed / 3600, training_tokens / 1e6);
  if (!calibrations.contains(codegen::kPlayers.front())) {
    fmt::print(
        "The players' speeds are for such a core too; `kibble bench --calibrate` fits them to this "
        "machine.\n");
  }
}

}  // namespace

void add_estimate(Command kibble) {
  const Command command = kibble.subcommand(
      "estimate", "Predict a project's speed, size and memory, without training a model or opening a browser",
      "kibble estimate ssmoelm");
  EstimateOptions& options = command.runs(estimate);
  command.source_argument(options.source);
  command
      .option("--target", options.target,
              "Target whose figures are repeated at the top level of the --json output; both targets are "
              "always estimated (default: turbowarp)")
      .one_of({"turbowarp", "scratch"});
  command.option("--context", options.context,
                 "Number of tokens that the project would remember (default: the model's context length)");
  command.option("--data", options.data,
                 "Text that the spec would be trained on, so that its tokenizer and its characters are "
                 "counted exactly (default: made-up tokens in English letters)");
  add_field_option(command, options.fields);
  command.threads_option();
  command.json_flag(options.json);
}

}  // namespace kibble::cli
