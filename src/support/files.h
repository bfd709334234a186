#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kibble {

using Path = std::filesystem::path;

/// The file's bytes. Refuses a file that is missing, unreadable or empty.
std::string read_file(const Path& path);

/// Replaces the file in one step, making its folder if need be. After a failure the old file is as it was.
void write_file(const Path& path, std::string_view bytes);

/// ".sb3" for "Story.SB3".
std::string lower_extension(const Path& path);

/// Eight random hexadecimal digits, for a name that no other program will take.
std::string random_suffix();

/// A new folder that is removed, with all it holds, at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace kibble
