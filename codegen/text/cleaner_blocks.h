#pragma once

#include "codegen/text/alphabet_blocks.h"
#include "tokenizer/language.h"

namespace kibble::codegen {

/// TextCleaner in blocks.
struct CleanerBlocks {
  ir::Callable clean;  // (text) sets the two texts
  ir::TextVariable cleaned;
  ir::TextVariable spaced;
};

CleanerBlocks add_cleaner_blocks(ir::SpriteBuilder engine, const Language& language,
                                 const AlphabetBlocks& alphabet);

}  // namespace kibble::codegen
