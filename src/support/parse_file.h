#pragma once

#include "support/error.h"
#include "support/files.h"

namespace kibble {

/// Gives the file's bytes to `parse`, and puts the file's name before a refusal.
template <class Parse>
auto parse_file(const Path& path, Parse parse) {
  const std::string bytes = read_file(path);
  return in_file(path.string(), [&] { return parse(bytes); });
}

}  // namespace kibble
