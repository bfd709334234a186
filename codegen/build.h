#pragma once

#include <map>

#include "codegen/compile.h"
#include "codegen/emit/sb3.h"
#include "codegen/screen/screen.h"
#include "support/error.h"

namespace kibble::codegen {

enum class Target : std::uint8_t { TurboWarp, Scratch };
enum class StorageChoice : std::uint8_t { Auto, List, Text };

// What scratch.mit.edu takes.
inline constexpr std::int64_t kScratchJsonBytes = 5'000'000;

struct BuildOptions {
  Target target = Target::TurboWarp;
  StorageChoice storage = StorageChoice::Auto;
  int context = 0;
  bool sprite_only = false;
  Guard guard = standard_guard();
  ScreenOptions screen;  // the model decides its `chat` and `temperature`
};

struct Build {
  Plan plan;
  ir::Project project;
  Archive archive;

  bool is_planned_for_scratch() const { return plan.list_size == kScratchListItems; }
};

/// The refusal of a model that the target cannot hold.
struct TooLarge : UserError {
  using UserError::UserError;
};

/// Whether its project.json stays within the site's limit, also after it has been used and saved.
bool is_small_enough_to_share(const Archive& archive);

std::map<Role, std::int64_t> packed_bytes_by_role(const Graph& graph);

/// Compiles by the fastest plan that the target takes, and of those by one that Scratch takes too. Refuses a
/// model that none fits, with its size by part.
Build build(const Model& model, const BuildOptions& options);

}  // namespace kibble::codegen
