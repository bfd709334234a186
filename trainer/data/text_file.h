#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

#include "support/files.h"

struct gzFile_s;

namespace kibble {

/// Of what is held whole: a JSON record, a table's row, a task's line.
inline constexpr std::size_t kLongestRecord = 32'000'000;

/// `place` is where the record starts.
void require_record_size(std::size_t bytes, const std::string& place);

/// A UTF-8 file, gzipped or not, without its byte-order mark, and with every line end as \n. It holds a line
/// at a time, or a piece of a long one.
class TextFile : public std::streambuf {
 public:
  explicit TextFile(Path path);

  /// The rest of the line or piece, valid until the next read. Empty at the end of the file.
  std::string_view next_piece();

  /// The rest of the line with its end, if it is no longer than a record may be.
  std::string next_line();

  /// Skips whitespace, and gives the next byte without taking it.
  std::optional<char> peek_past_whitespace();

  /// Of the last byte looked at, such as "a.txt:3".
  std::string place() const;

 private:
  int_type underflow() override;
  bool refill();
  void fill_piece();

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string chunk_;
  std::string_view unread_;  // of the chunk
  std::string piece_;
  std::int64_t line_number_ = 0;
};

}  // namespace kibble
