#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace kibble {

using Files = std::map<std::string, std::string>;  // bytes by relative path

/// Writes files that the user may go on to edit, with a list of their checksums. Of an earlier call's files,
/// those that are unchanged are replaced or removed. If any other file is in the way, it refuses at once.
void write_generated_folder(const Path& folder, const Files& files);

}  // namespace kibble
