#include "codegen/build.h"

#include <array>

#include "codegen/engine/interface.h"
#include "codegen/lower/layout.h"
#include "codegen/lower/lower.h"

namespace kibble::codegen {
namespace {

/// Each list of weights has a kernel of its own, so many lists need small tiles.
constexpr std::array<Tile, 7> kTiles{{{32, 4}, {32, 2}, {32, 1}, {16, 1}, {8, 1}, {4, 1}, {2, 1}}};

/// Room for a prompt, a reply, a transcript, and the variables' values after a run.
constexpr std::int64_t kRoomForUse = 50'000;

/// Past this, a list of numbers makes a project slow to open and to save.
constexpr std::int64_t kLargestByteList = 1'000'000;

std::int64_t packed_bytes(const Graph& graph) {
  std::int64_t total = 0;
  for (const auto& [role, bytes] : packed_bytes_by_role(graph)) total += bytes;
  return total;
}

std::int64_t least_json_bytes(std::int64_t packed, Storage storage) {
  return packed * least_bytes_per_word(storage) / (kWordBits / 8);
}

/// In order of preference.
std::vector<Storage> storages(const Graph& graph, StorageChoice choice) {
  if (choice == StorageChoice::List) return {Storage::Bytes};
  if (choice == StorageChoice::Text || packed_bytes(graph) > kLargestByteList)
    return {Storage::Hex, Storage::Symbols};
  return {Storage::Bytes, Storage::Hex, Storage::Symbols};
}

Build build_by(const Model& model, const BuildOptions& options, const Plan& plan) {
  Build build{plan, compile(model, plan, options.context, options.guard)};
  if (options.sprite_only) {
    build.archive = emit_sprite3(build.project, kEngineSprite);
  } else {
    ScreenOptions screen = options.screen;
    screen.chat = model.language.is_chat();
    screen.temperature = model.decoding.temperature;
    add_screen(build.project, screen);
    build.archive = emit_sb3(build.project);
  }
  return build;
}

std::string explain_size(const Graph& graph, const Build& smallest) {
  std::int64_t rest = smallest.archive.saved_json_bytes + kRoomForUse;
  std::string text = fmt::format(
      "the project needs {} bytes of project.json, and scratch.mit.edu takes {}:\n", rest, kScratchJsonBytes);
  for (const auto& [role, packed] : packed_bytes_by_role(graph)) {
    const std::int64_t bytes = least_json_bytes(packed, smallest.plan.storage);
    text += fmt::format("  {:>11}  {}\n", bytes, role_name(role));
    rest -= bytes;
  }
  text += fmt::format("  {:>11}  blocks, tokenizer, screen and the rest\n", rest);
  if (smallest.plan.storage == Storage::Bytes)
    return text + "Leave out --storage list: text takes far less room.";
  return text + fmt::format(
                    "This model has {:.1f} million weights; about 5 million 4-bit ones fit, or 20 million "
                    "1-bit ones. Use a smaller model, fewer bits or a smaller vocabulary, or build for "
                    "TurboWarp and share the project through the TurboWarp Packager.",
                    static_cast<double>(graph.parameter_count()) / 1e6);
}

Build build_for_scratch(const Model& model, const BuildOptions& options) {
  const std::vector<Storage> choices = storages(model.graph, options.storage);
  for (const Tile& tile : kTiles) {
    for (const Storage storage : choices) {
      const bool is_last = &tile == &kTiles.back() && storage == choices.back();
      if (!is_last && least_json_bytes(packed_bytes(model.graph), storage) > kScratchJsonBytes) continue;
      try {
        Build build = build_by(model, options, {tile, storage, kScratchListItems});
        if (is_small_enough_to_share(build.archive)) return build;
        if (is_last) throw TooLarge(explain_size(model.graph, build));
      } catch (const ListTooLong&) {
        if (is_last) throw;
      }
    }
  }
  throw InternalError("no plan was tried");
}

/// A build that Scratch takes too, if there is one that gives up no speed. Several lists are as fast as one;
/// smaller tiles, symbols, and multiplying the zeros that one list lets a kernel skip are not.
std::optional<Build> build_for_both(const Model& model, const BuildOptions& options) {
  if (may_skip_zeros(model.graph)) return std::nullopt;
  for (const Storage storage : storages(model.graph, options.storage)) {
    if (storage == Storage::Symbols ||
        least_json_bytes(packed_bytes(model.graph), storage) > kScratchJsonBytes)
      continue;
    try {
      Build build = build_by(model, options, {.storage = storage, .list_size = kScratchListItems});
      if (is_small_enough_to_share(build.archive)) return build;
    } catch (const ListTooLong&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_small_enough_to_share(const Archive& archive) {
  return archive.saved_json_bytes + kRoomForUse <= kScratchJsonBytes;
}

std::map<Role, std::int64_t> packed_bytes_by_role(const Graph& graph) {
  std::map<Role, std::int64_t> bytes;
  for (const Parameter& parameter : graph.parameters()) {
    bytes[parameter.role] += stored_bytes(parameter.format, parameter.stacked_rows(), parameter.columns);
  }
  return bytes;
}

Build build(const Model& model, const BuildOptions& options) {
  const bool for_scratch = options.target == Target::Scratch;
  try {
    if (for_scratch) return build_for_scratch(model, options);
    if (std::optional<Build> both = build_for_both(model, options)) return std::move(*both);
    return build_by(model, options, {.storage = storages(model.graph, options.storage).front()});
  } catch (const ListTooLong& list) {
    throw TooLarge(fmt::format(
        "the project needs a list of {} items or more, and {}. Use a smaller --context, vocabulary or "
        "model{}.",
        list.items,
        for_scratch ? fmt::format("Scratch takes {}", kScratchListItems) : "a browser takes far fewer",
        for_scratch ? ", or --target turbowarp" : ""));
  }
}

}  // namespace kibble::codegen
