#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kibble::codegen {

/// A file in parts that differ in kind, such as blocks and weights. Each is deflated as suits it.
using Parts = std::vector<std::string>;

/// A zip archive of the files, by name, that holds no date or other trace of this run.
std::string zip(const std::map<std::string, Parts>& files);

/// Whether the bytes are an archive with a file of this name, in any folder.
bool zip_holds(std::string_view bytes, const char* name);

/// The first and the last bytes of a file in an archive. Both are empty if it is missing or damaged.
struct FileEnds {
  std::string first;
  std::string last;
};
FileEnds ends_in_zip(std::string_view bytes, const char* name);

/// Whether the bytes are an archive whose files all have the date and the comment that `zip` gives them.
bool is_untouched_zip(std::string_view bytes);

}  // namespace kibble::codegen
