#include "codegen/emit/zip.h"

#include <zip.h>
#include <zlib.h>

#include <array>
#include <ctime>
#include <deque>
#include <memory>
#include <string_view>

#include "support/error.h"

namespace kibble::codegen {
namespace {

constexpr int kUsualLevel = 6;
constexpr int kQuickLevel = 5;  // on lists of numbers, far quicker and only a little larger
constexpr std::size_t kHugeBytes = 16 << 20;
constexpr std::size_t kSampleBytes = 16384;
constexpr zip_uint16_t kNoon = 12 << 11;
constexpr zip_uint16_t kFirstOfJanuary2000 = 20 << 9 | 1 << 5 | 1;

using OpenArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

class Deflater {
 public:
  Deflater() {
    const int status =
        deflateInit2(&stream_, kUsualLevel, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
    ensure(status == Z_OK, "zlib does not start");
  }
  Deflater(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  /// Ends a block, so that the next part gets a code table of its own.
  void add(std::string_view part, int strategy) {
    const int level = part.size() < kHugeBytes ? kUsualLevel : kQuickLevel;
    offer_space();
    ensure(deflateParams(&stream_, level, strategy) == Z_OK, "zlib does not change strategy");
    keep_output();
    stream_.next_in = reinterpret_cast<const Bytef*>(part.data());
    stream_.avail_in = static_cast<uInt>(part.size());
    flush(Z_BLOCK);
  }

  std::string finish() {
    flush(Z_FINISH);
    return std::move(packed_);
  }

 private:
  void offer_space() {
    stream_.next_out = space_.data();
    stream_.avail_out = static_cast<uInt>(space_.size());
  }

  void keep_output() {
    packed_.append(reinterpret_cast<const char*>(space_.data()), space_.size() - stream_.avail_out);
  }

  void flush(int how) {
    do {
      offer_space();
      deflate(&stream_, how);
      keep_output();
    } while (stream_.avail_out == 0);
  }

  z_stream stream_{};
  std::array<Bytef, 16384> space_{};
  std::string packed_;
};

/// In weights spelled as text, repeats are chance, and referring to them costs more than it saves.
int best_strategy(std::string_view part) {
  if (part.size() < kSampleBytes / 4) return Z_DEFAULT_STRATEGY;
  const std::size_t start = part.size() > kSampleBytes ? (part.size() - kSampleBytes) / 2 : 0;
  const auto sample_size = [&](int strategy) {
    Deflater deflater;
    deflater.add(part.substr(start, kSampleBytes), strategy);
    return deflater.finish().size();
  };
  return sample_size(Z_HUFFMAN_ONLY) < sample_size(Z_DEFAULT_STRATEGY) ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY;
}

/// A source for libzip that says it is deflated already, and so is copied as it is.
class DeflatedFile {
 public:
  explicit DeflatedFile(const Parts& parts) {
    zip_stat_init(&stat_);
    Deflater deflater;
    for (const std::string& part : parts) {
      deflater.add(part, best_strategy(part));
      stat_.size += part.size();
      stat_.crc = crc32_z(stat_.crc, reinterpret_cast<const Bytef*>(part.data()), part.size());
    }
    packed_ = deflater.finish();
    stat_.comp_size = packed_.size();
    stat_.comp_method = ZIP_CM_DEFLATE;
    stat_.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
  }

  const zip_stat_t& stat() const { return stat_; }

  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    DeflatedFile& file = *static_cast<DeflatedFile*>(self);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT:
        *static_cast<zip_stat_t*>(data) = file.stat_;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ:
        size = file.packed_.copy(static_cast<char*>(data), size, file.served_);
        file.served_ += size;
        return static_cast<zip_int64_t>(size);
      default:
        return 0;
    }
  }

 private:
  zip_stat_t stat_{};
  std::string packed_;
  std::size_t served_ = 0;
};

std::string read_all(zip_source_t* source) {
  zip_stat_t stat;
  ensure(zip_source_stat(source, &stat) == 0 && zip_source_open(source) == 0,
         "libzip has no archive to read");
  std::string bytes(stat.size, '\0');
  ensure(zip_source_read(source, bytes.data(), bytes.size()) == bytes.size(), "libzip's archive is short");
  return bytes;
}

/// A program that changes a file and keeps its date keeps its comment too, which then no longer fits.
std::string seal_of(const zip_stat_t& file) { return fmt::format("{:08x}", file.crc); }

/// Null if the bytes are no archive.
OpenArchive open_bytes(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  OpenArchive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) zip_source_free(source);
  return archive;
}

}  // namespace

std::string zip(const std::map<std::string, Parts>& files) {
  std::deque<DeflatedFile> deflated;
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  OpenArchive archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  ensure(archive != nullptr, "libzip does not start");
  zip_source_keep(memory.get());

  for (const auto& [name, parts] : files) {
    zip_source_t* source =
        zip_source_function(archive.get(), DeflatedFile::serve, &deflated.emplace_back(parts));
    const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, 0);
    ensure(index >= 0 && zip_file_set_dostime(archive.get(), index, kNoon, kFirstOfJanuary2000, 0) == 0,
           "libzip does not add {}", name);
    if (!name.ends_with(".json")) continue;  // an asset's name is its checksum
    const std::string seal = seal_of(deflated.back().stat());
    ensure(zip_file_set_comment(archive.get(), index, seal.data(), static_cast<zip_uint16_t>(seal.size()),
                                0) == 0,
           "libzip does not comment on {}", name);
  }
  ensure(zip_close(archive.release()) == 0, "libzip does not finish the archive");
  return read_all(memory.get());
}

bool zip_holds(std::string_view bytes, const char* name) {
  const OpenArchive archive = open_bytes(bytes);
  return archive && zip_name_locate(archive.get(), name, ZIP_FL_NODIR) >= 0;
}

FileEnds ends_in_zip(std::string_view bytes, const char* name) {
  const OpenArchive archive = open_bytes(bytes);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      archive ? zip_fopen(archive.get(), name, 0) : nullptr, zip_fclose);
  if (!file) return {};
  FileEnds ends;
  std::string piece(kSampleBytes, '\0');
  while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
    if (count < 0) return {};
    if (ends.last.size() > piece.size()) ends.last.erase(0, ends.last.size() - piece.size());
    ends.last.append(piece, 0, count);
    if (ends.first.empty()) ends.first = ends.last;
  }
  return ends;
}

bool is_untouched_zip(std::string_view bytes) {
  const OpenArchive archive = open_bytes(bytes);
  if (!archive) return false;
  // Editors and archivers give a file that they write a date of their own. libzip reads dates as local time.
  std::tm noon{};
  noon.tm_year = 100;
  noon.tm_mday = 1;
  noon.tm_hour = 12;
  noon.tm_isdst = -1;
  const std::time_t written = std::mktime(&noon);
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t file;
    if (zip_stat_index(archive.get(), index, 0, &file) != 0 || file.mtime != written) return false;
    const char* seal = zip_file_get_comment(archive.get(), index, nullptr, ZIP_FL_ENC_RAW);
    if (seal != nullptr && *seal != '\0' && seal != seal_of(file)) return false;
  }
  return true;
}

}  // namespace kibble::codegen
