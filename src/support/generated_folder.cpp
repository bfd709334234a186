#include "support/generated_folder.h"

#include <fstream>
#include <set>

#include "support/checksum.h"
#include "support/error.h"

namespace kibble {
namespace {

constexpr const char* kChecksums = ".kibble-checksums";

bool has_checksum(const Path& file, const std::string& wanted) {
  if (!std::filesystem::is_regular_file(file)) return false;
  return checksum(std::filesystem::is_empty(file) ? "" : read_file(file)) == wanted;
}

std::set<std::string> unchanged_files(const Path& folder) {
  std::set<std::string> unchanged;
  std::ifstream list(folder / kChecksums);
  for (std::string sum, name; list >> sum >> std::ws && std::getline(list, name);) {
    const bool is_inside = !Path(name).has_root_path() && name.find("..") == std::string::npos;
    if (is_inside && has_checksum(folder / name, sum)) unchanged.insert(name);
  }
  return unchanged;
}

}  // namespace

void write_generated_folder(const Path& folder, const Files& files) {
  const std::set<std::string> unchanged = unchanged_files(folder);
  std::string list;
  for (const auto& [name, bytes] : files) {
    const std::string sum = checksum(bytes);
    const Path file = folder / name;
    if (std::filesystem::exists(file) && !unchanged.contains(name) && !has_checksum(file, sum)) {
      refuse("{}: kibble would replace this file, which you have changed or made; name a new folder",
             file.string());
    }
    list += fmt::format("{} {}\n", sum, name);
  }
  for (const auto& [name, bytes] : files) write_file(folder / name, bytes);
  for (const std::string& name : unchanged) {
    if (!files.contains(name)) std::filesystem::remove(folder / name);
  }
  write_file(folder / kChecksums, list);
}

}  // namespace kibble
