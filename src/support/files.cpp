#include "support/files.h"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "support/ascii.h"
#include "support/error.h"
#include "support/file_draft.h"

namespace kibble {
namespace fs = std::filesystem;

std::string read_file(const Path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) refuse("{}: cannot read it: {}", path.string(), error.message());
  if (size == 0) refuse("{}: the file is empty", path.string());
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    refuse("{}: cannot read it: {}", path.string(), std::generic_category().message(errno));
  }
  return bytes;
}

void write_file(const Path& path, std::string_view bytes) {
  FileDraft draft(path);
  draft.write(bytes);
  draft.commit();
}

std::string lower_extension(const Path& path) { return ascii::lower_case(path.extension().string()); }

std::string random_suffix() { return fmt::format("{:08x}", std::random_device{}()); }

TemporaryFolder::TemporaryFolder() {
  do {
    path_ = fs::temp_directory_path() / ("kibble-" + random_suffix());
  } while (!fs::create_directory(path_));
  fs::permissions(path_, fs::perms::owner_all);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kibble
