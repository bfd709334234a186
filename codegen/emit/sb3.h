#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codegen/ir/project.h"

namespace kibble::codegen {

/// A file that Scratch opens. The same project always gives the same bytes.
struct Archive {
  std::string bytes;
  std::int64_t json_bytes = 0;
  std::int64_t saved_json_bytes = 0;  // at most, once the editor has loaded and saved it without running it
  std::int64_t blocks = 0;
};

Archive emit_sb3(const ir::Project& project);

/// One sprite. The stage's variables and lists that it uses become globals of the project that imports it.
Archive emit_sprite3(const ir::Project& project, const std::string& sprite_name);

/// Whether a file is a project or a sprite, whoever made it.
bool is_scratch_file(std::string_view bytes);

/// Whether a file is a project or an engine sprite that kibble emitted, and no other program has saved since.
bool is_as_emitted(std::string_view bytes);

}  // namespace kibble::codegen
