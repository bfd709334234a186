#include "codegen/build.h"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <ranges>

#include "codegen/emit/project_json.h"
#include "codegen/engine/interface.h"
#include "codegen/engine/storage.h"
#include "codegen/ir/rename.h"
#include "codegen/lower/layout.h"
#include "support/ascii.h"

namespace kibble::codegen {
namespace {

/// Plans for Scratch's editor, from the fastest to the one with the fewest blocks.
constexpr std::array kPlansForEditor{Plan(), Plan{.unrolls_cache_splits = false},
                                     Plan{.tile_groups = 3, .unrolls_cache_splits = false},
                                     Plan{.tile_groups = 2, .unrolls_cache_splits = false}};

/// The plan that leaves the most room for weights.
constexpr Plan kSmallestPlan{.tile_groups = 1, .unrolls_cache_splits = false};

/// The blocks do not depend on the weights' values, so a sparse sample is enough to count them.
constexpr int kSamplingToCountBlocks = 1000;

constexpr std::size_t kLongestName = 60;  // in bytes

/// Bytes of project.json that are kept free for a prompt, a reply and its tokens.
constexpr std::int64_t kRoomForUse = 50'000;

/// Weights of more bytes than this are stored as text, since a longer list of numbers makes a project slow to
/// open and to save.
constexpr std::int64_t kLargestByteList = 250'000;

/// The kinds of storage to try, best first.
std::vector<Storage> storages(const Graph& graph, StorageChoice choice) {
  if (choice == StorageChoice::List) return {Storage::Bytes};
  if (choice == StorageChoice::Text || packed_bytes(graph) > kLargestByteList)
    return {Storage::Hex, Storage::Symbols};
  return {Storage::Bytes, Storage::Hex, Storage::Symbols};
}

/// Whether the weights by themselves stay within the limit of scratch.mit.edu.
bool weights_may_fit_site(const Graph& graph, Storage storage) {
  return least_json_bytes(packed_bytes(graph), storage) <= kScratchJsonBytes;
}

void check_name(const std::string& name, const ir::Project& project) {
  const auto is_allowed = [](unsigned char byte) { return byte > 127 || std::isalnum(byte) || byte == '_'; };
  if (name.empty() || name.size() > kLongestName || name.front() == '_' ||
      !std::ranges::all_of(name, is_allowed) || !utf8::is_valid(name))
    refuse("{:?} cannot be a name; use one short word of letters and digits, such as baker", name);
  for (const ir::Sprite* target : project.targets()) {
    if (target->name != kEngineSprite && ascii::lower_case(target->name) == ascii::lower_case(name))
      refuse("the project already has a sprite called {}; choose another name", target->name);
    for (const ir::VariableData& global : project.stage.variables) {
      const std::string renamed = name + global.name.substr(std::strlen(kEngineSprite));
      if (target != &project.stage &&
          std::ranges::count(target->variables, renamed, &ir::VariableData::name) > 0)
        refuse("the project already has a variable called {}; choose another name", renamed);
    }
  }
}

Draft draft_with(const Model& model, const BuildOptions& options, int sampling, const Plan& plan) {
  const Guard& guard = options.guard ? *options.guard : standard_guard();
  Draft draft{plan, compile(model, plan, options.context, guard, options.character, sampling)};
  const double temperature = options.temperature.value_or(model.decoding.temperature);
  std::ranges::find(draft.project.stage.variables, global::kTemperature, &ir::VariableData::name)->value =
      temperature;
  const std::int64_t left_out =
      sampling > 1 ? (sampling - 1) * std::ssize(json(packed_weights(draft.project))) : 0;
  if (!options.sprite_only) {
    ScreenOptions screen = options.screen;
    screen.chat = model.language.is_chat();
    screen.temperature = temperature;
    for (const std::string& character : model.language.alphabet.characters()) screen.alphabet += character;
    add_screen(draft.project, screen);
  }
  check_name(options.name, draft.project);
  ir::rename_sprite_and_globals(draft.project, kEngineSprite, options.name);
  draft.files = options.sprite_only ? sprite3_files(draft.project, options.name) : sb3_files(draft.project);
  draft.files.json_bytes += left_out;
  draft.files.saved_json_bytes += left_out;
  return draft;
}

/// Returns the fastest plan whose engine the editor can show without a long wait. If no plan has so few
/// blocks, it returns the fastest.
Plan plan_for_editor(const Model& model, BuildOptions options, Storage storage) {
  options.sprite_only = true;
  for (const Plan& plan : kPlansForEditor) {
    if (draft_with(model, options, kSamplingToCountBlocks, plan.with(storage)).files.blocks < kEditorBlocks)
      return plan.with(storage);
  }
  return kPlansForEditor.front().with(storage);
}

TooLarge too_large_to_share(const Graph& graph, const Draft& smallest) {
  std::int64_t rest = smallest.files.saved_json_bytes + kRoomForUse;
  std::string text = fmt::format(
      "the project needs {} bytes of project.json, and scratch.mit.edu takes {}:\n", rest, kScratchJsonBytes);
  for (const auto& [role, packed] : packed_bytes_by_role(graph)) {
    const std::int64_t bytes = least_json_bytes(packed, smallest.plan.storage);
    text += fmt::format("  {:>11}  {}\n", bytes, role_name(role));
    rest -= bytes;
  }
  text += fmt::format("  {:>11}  blocks, tokenizer, screen and the rest\n", rest);
  if (smallest.plan.storage == Storage::Bytes)
    return TooLarge(text + "The weights are stored as a list of numbers", Remedy::StoreWeightsAsText);
  return TooLarge(
      text +
      fmt::format("This model has {:.1f} million weights; about 5 million 4-bit ones fit, or 20 million "
                  "1-bit ones. Use a smaller model, fewer bits or a smaller vocabulary, or build for "
                  "TurboWarp and share the project through the TurboWarp Packager.",
                  static_cast<double>(graph.parameter_count()) / 1e6));
}

/// Tries the plans from the fastest to the smallest, and returns the first that scratch.mit.edu accepts.
Draft draft_for_scratch(const Model& model, const BuildOptions& options, int sampling) {
  const std::vector<Storage> choices = storages(model.graph, options.storage);
  const auto may_fit = [&](Storage storage) { return weights_may_fit_site(model.graph, storage); };
  for (const bool is_smallest : {false, true}) {
    for (const Storage storage : choices | std::views::filter(may_fit)) {
      Draft draft =
          draft_with(model, options, sampling,
                     is_smallest ? kSmallestPlan.with(storage) : plan_for_editor(model, options, storage));
      if (is_small_enough_to_share(draft.files)) return draft;
      if (is_smallest && storage == choices.back()) throw too_large_to_share(model.graph, draft);
    }
  }
  // The weights alone are too large, so the length of their lists does not matter.
  Plan plan = kSmallestPlan.with(choices.back());
  plan.list_size = kBrowserListItems;
  throw too_large_to_share(model.graph, draft_with(model, options, sampling, plan));
}

/// Returns a project that also runs in Scratch, unless it would be too large to share there, or would fit
/// only with the slow 64-symbol storage.
std::optional<Draft> draft_for_both(const Model& model, const BuildOptions& options, int sampling) {
  for (const Storage storage : storages(model.graph, options.storage)) {
    if (storage == Storage::Symbols || !weights_may_fit_site(model.graph, storage)) continue;
    try {
      Draft draft = draft_with(model, options, sampling, plan_for_editor(model, options, storage));
      if (is_small_enough_to_share(draft.files)) return draft;
    } catch (const ListTooLong&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

screen::Words default_words(const BuildOptions& options) {
  const bool is_puppy = options.character.facts.empty() && !options.screen.avatar;
  screen::Words words = is_puppy ? screen::english_words() : screen::character_words();
  if (options.name != kEngineSprite) screen::replace_text(words, "title", options.name, "the name");
  return words;
}

std::int64_t room_on_site(const ArchiveSizes& archive) {
  return kScratchJsonBytes - archive.saved_json_bytes - kRoomForUse;
}

bool is_small_enough_to_share(const ArchiveSizes& archive) { return room_on_site(archive) >= 0; }

std::map<Role, std::int64_t> packed_bytes_by_role(const Graph& graph) {
  std::map<Role, std::int64_t> bytes;
  for (const Parameter& parameter : graph.parameters()) {
    bytes[parameter.role] += stored_bytes(parameter.format, parameter.stacked_rows(), parameter.columns);
  }
  return bytes;
}

std::int64_t packed_bytes(const Graph& graph) {
  std::int64_t total = 0;
  for (const auto& [role, bytes] : packed_bytes_by_role(graph)) total += bytes;
  return total;
}

const ir::ListData& packed_weights(const ir::Project& project) {
  const ir::Sprite& engine = *std::ranges::find(project.sprites, kEngineSprite, &ir::Sprite::name);
  return *std::ranges::find(engine.lists, kPackedWeights, &ir::ListData::name);
}

Draft draft(const Model& model, const BuildOptions& options, int sampling) {
  const bool for_scratch = options.target == Target::Scratch;
  try {
    if (for_scratch) return draft_for_scratch(model, options, sampling);
    if (std::optional<Draft> both = draft_for_both(model, options, sampling)) return std::move(*both);
    return draft_with(model, options, sampling,
                      Plan::for_turbowarp(storages(model.graph, options.storage).front()));
  } catch (const ListTooLong& list) {
    throw TooLarge(fmt::format("the project needs a list of {} items or more, and {}", list.items,
                               for_scratch ? fmt::format("Scratch takes {}", kScratchListItems)
                                           : "a browser takes far fewer"),
                   for_scratch ? Remedy::ShortenListsForScratch : Remedy::ShortenLists);
  }
}

Build build(const Model& model, const BuildOptions& options) {
  Draft chosen = draft(model, options);
  return {chosen.plan, std::move(chosen.project), to_archive(chosen.files)};
}

}  // namespace kibble::codegen
