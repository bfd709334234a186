#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/ir/builder.h"

namespace kibble::codegen {

/// Text that Scratch cannot mistake for a number when it compares.
inline ir::Text quoted(const ir::Text& text) { return join("'", text); }

/// Whether a UTF-16 unit sorts after `below` and before `above`.
ir::Boolean sorts_between(const std::string& below, const ir::Text& unit, const std::string& above);

/// A list of characters that blocks can search with regard to case.
struct CharacterTable {
  std::vector<std::string> order;
  ir::TextList characters;
  ir::Callable find;  // (character) sets `place`, which counts from 1 and is 0 if it is not there
  ir::NumberVariable place;
};

/// Scratch compares text without regard to case, and only costume names match exactly. A costume takes ten
/// times the room of a list item, so only the characters that need one get one.
CharacterTable add_character_table(ir::SpriteBuilder engine, const std::string& name,
                                   std::vector<std::string> characters,
                                   bool (*needs_costume)(std::string_view));

}  // namespace kibble::codegen
