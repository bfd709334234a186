#pragma once

// Stores the packed weights in a project, and reads them back with blocks.

#include <cstdint>
#include <span>
#include <string_view>

#include "codegen/ir/builder.h"
#include "codegen/lower/plan.h"

namespace kibble::codegen {

inline constexpr const char* kPackedWeights = "packed weights";  // the name of the list

/// The digits of base 64. Scratch ignores case when it compares text, and JSON escapes quotes and
/// backslashes, which leaves few more symbols than these.
inline constexpr std::string_view kSymbols =
    "abcdefghijklmnopqrstuvwxyz0123456789!#$%&()*+,-./:;<=>?@[]^_{|}~";

/// A symbol's index in kSymbols.
ir::Number symbol_value(ir::SpriteBuilder engine, const ir::Text& symbol);

/// Returns "list", "text (hex)" or "text (64 symbols)".
std::string_view describe(Storage storage);

/// The fewest bytes of project.json that this many bytes of packed weights take.
std::int64_t least_json_bytes(std::int64_t packed_bytes, Storage storage);

/// Emits the blocks that read the packed weights, as codes of up to 16 bits each.
class CodeReader {
 public:
  CodeReader(ir::SpriteBuilder engine, std::span<const std::uint8_t> bytes, Storage storage);

  void rewind() const;

  /// Reads the next code, which is one of `codes` possible ones. That must be a power of two, up to 2^16.
  ir::Number next_inline(const ir::Number& codes) const;

  /// Does the same by calling a procedure, which takes fewer blocks and more time.
  ir::Number next(const ir::Number& codes) const;

  /// Reads all the weights again, and returns whether their checksum is right.
  ir::Boolean check() const;

 private:
  ir::SpriteBuilder engine_;
  ir::NumberVariable bits_ = engine_.number("packed bits");
  /// The place value in `bits_` of the last bit that has been read.
  ir::NumberVariable unit_ = engine_.number("last bit read");
  ir::NumberVariable at_ = engine_.number("packed place");
  ir::NumberVariable line_number_ = engine_.number("packed line number");
  ir::TextVariable line_ = engine_.text("packed line");
  ir::Callable refill_{"read word"};
  int first_place_ = 0;  // for text this is the end of a line, so that the first word starts a new one
  double words_ = 0;
  double expected_checksum_ = 0;
};

}  // namespace kibble::codegen
