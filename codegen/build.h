#pragma once

// Chooses a plan under which a model fits its target, and builds the project file.

#include <map>
#include <optional>

#include "codegen/compile.h"
#include "codegen/emit/sb3.h"
#include "codegen/ir/project_names.h"
#include "codegen/screen/screen.h"
#include "support/error.h"

namespace kibble::codegen {

enum class Target : std::uint8_t { TurboWarp, Scratch };
enum class StorageChoice : std::uint8_t { Auto, List, Text };

// The largest project.json that scratch.mit.edu accepts.
inline constexpr std::int64_t kScratchJsonBytes = 5'000'000;

// With this many blocks or more in a sprite, selecting it freezes Scratch's editor for several seconds.
inline constexpr std::int64_t kEditorBlocks = 4000;

struct BuildOptions {
  Target target = Target::TurboWarp;
  StorageChoice storage = StorageChoice::Auto;
  /// The number of tokens that the project remembers. 0 means the model's own context length.
  int context = 0;
  /// Whether to build a .sprite3 with the engine alone, and no chat screen.
  bool sprite_only = false;
  /// The name of the engine's sprite, and the prefix of its globals and messages.
  std::string name = kEngineSprite;
  Character character;
  /// The value that `kibble_temperature` starts with, if not the model's default.
  std::optional<double> temperature;
  std::optional<Guard> guard;  // the standard guard if it is not set
  ScreenOptions screen;        // only `words` and `avatar` are used; the rest is taken from the model
};

/// The English words that suit the options. They are the puppy's unless there are facts or a picture, and a
/// name is the title.
screen::Words default_words(const BuildOptions& options);

/// A project that fits its target, before it is compressed.
struct Draft {
  Plan plan;
  ir::Project project;
  ArchiveFiles files;
};

struct Build {
  Plan plan;
  ir::Project project;
  Archive archive;
};

/// Thrown when the target cannot hold the model under any plan.
struct TooLarge : UserError {
  using UserError::UserError;
};

/// The bytes of project.json that scratch.mit.edu leaves for a game's own blocks and lists.
std::int64_t room_on_site(const ArchiveSizes& archive);

/// Whether the project.json stays within the limit of scratch.mit.edu, even after the project has been used
/// and saved again.
bool is_small_enough_to_share(const ArchiveSizes& archive);

std::map<Role, std::int64_t> packed_bytes_by_role(const Graph& graph);
std::int64_t packed_bytes(const Graph& graph);

/// The list in which a compiled project stores its weights.
const ir::ListData& packed_weights(const ir::Project& project);

/// Compiles the model with the fastest plan that the target accepts. Among equally fast plans it prefers one
/// that also suits Scratch. If no plan fits, it throws TooLarge with the size of each part of the model.
///
/// With a `sampling` above 1, the project holds only a sample of its weights (see BitStream). The sizes in
/// `files` are scaled up to those of the full project.
Draft draft(const Model& model, const BuildOptions& options, int sampling = 1);

/// Drafts the project and compresses it.
Build build(const Model& model, const BuildOptions& options);

}  // namespace kibble::codegen
