#pragma once

#include "codegen/text/alphabet_blocks.h"
#include "guard/guard.h"

namespace kibble::codegen {

/// Guard in blocks. There is one list of keys, which the word filter and the search for distress take turns
/// to use.
class GuardBlocks {
 public:
  GuardBlocks(ir::SpriteBuilder engine, const Guard& guard, const AlphabetBlocks& alphabet);

  /// Emits Guard::mark_phrases on `keys`, which sets `found` and `unfinished` to 0 or 1.
  void mark_phrases(PhraseList list, int mark) const;

  /// Emits Guard::shows_distress, which sets `found`.
  void look_for_distress(const ir::Text& message) const;

  ir::NumberList keys;
  ir::Number key;  // of the alphabet's current character
  ir::NumberVariable found;
  ir::NumberVariable unfinished;

 private:
  /// (hash) sets "guard slot" to an item of the table that is either that hash or 0.
  ir::Callable define_probe() const;
  ir::Callable define_mark_words() const;
  ir::Callable define_mark_from() const;

  ir::SpriteBuilder engine_;
  const AlphabetBlocks& alphabet_;
  ir::NumberList table_;
  ir::NumberVariable slot_;
  ir::NumberVariable longest_;
};

}  // namespace kibble::codegen
