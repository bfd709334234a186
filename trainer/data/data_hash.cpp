#include "trainer/data/data_hash.h"

#include <fstream>
#include <string>
#include <vector>

#include "support/checksum.h"
#include "support/parallel.h"
#include "trainer/data/data_files.h"
#include "trainer/hash.h"

namespace kibble {
namespace {

constexpr std::uintmax_t kHashedPartBytes = 1 << 22;

struct FilePart {
  const Path* file;
  std::uintmax_t start;
};

/// A file that cannot be read is hashed as an empty one, and is refused when it is parsed.
std::uint64_t part_hash(const FilePart& part) {
  std::ifstream stream(*part.file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(part.start));
  std::uint64_t hash = mix(hash_of(part.file->filename().string()), part.start);
  std::string buffer(1 << 16, '\0');
  for (std::uintmax_t done = 0; done < kHashedPartBytes && stream; done += buffer.size()) {
    stream.read(buffer.data(), std::ssize(buffer));
    hash = mix(hash, hash_of(checksum(std::string_view(buffer).substr(0, stream.gcount()))));
  }
  return hash;
}

std::uint64_t options_hash(const ReadingOptions& options) {
  const auto& [fields, composes_unicode, joins_lines, masks_contacts, reads_as_first_release] = options;
  std::uint64_t hash = 0;
  for (const std::string& field : fields) hash = mix(hash, hash_of(field));
  for (const bool option : {composes_unicode, joins_lines, masks_contacts, reads_as_first_release})
    hash = mix(hash, option ? 1 : 0);
  return hash;
}

}  // namespace

std::uint64_t data_hash(const Path& path, const ReadingOptions& options) {
  const std::vector<Path> files = data_files(path);
  std::vector<FilePart> parts;
  for (const Path& file : files) {
    const std::uintmax_t size = std::filesystem::file_size(file);
    for (std::uintmax_t start = 0; start <= size; start += kHashedPartBytes) parts.push_back({&file, start});
  }
  std::vector<std::uint64_t> hashes(parts.size());
  parallel_for(parts.size(), [&](std::size_t i) { hashes[i] = part_hash(parts[i]); });
  std::uint64_t hash = mix(options_hash(options), std::filesystem::is_directory(path) ? 1 : 0);
  for (const std::uint64_t part : hashes) hash = mix(hash, part);
  return hash;
}

}  // namespace kibble
