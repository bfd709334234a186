#pragma once

#include <optional>

#include "codegen/text/guard_blocks.h"

namespace kibble::codegen {

/// WordFilter in blocks. They write the reply, and also what the screen may show of a story's prompt.
struct FilterBlocks {
  ir::Callable begin;   // (prompt) takes the text that the reply continues
  ir::Callable push;    // () takes the alphabet's current character
  ir::Callable finish;  // ()
  ir::Body clear;       // emits the blocks that forget all text
};

/// Without a guard, every character passes at once.
FilterBlocks add_filter_blocks(ir::SpriteBuilder engine, const std::optional<GuardBlocks>& guard,
                               const AlphabetBlocks& alphabet, const ir::TextVariable& reply);

}  // namespace kibble::codegen
