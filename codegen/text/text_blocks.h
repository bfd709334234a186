#pragma once

#include <optional>

#include "codegen/ir/builder.h"
#include "codegen/text/alphabet_blocks.h"
#include "guard/guard.h"
#include "tokenizer/language.h"

namespace kibble::codegen {

/// The longest text that `encode_prompt` accepts. Scratch's lists stop at 200,000 items, a letter is up to
/// three bytes, and merging needs two items for each byte.
inline constexpr int kLongestPrompt = 33'000;

/// All the blocks between text and tokens: Language::prompt_tokens, ReplyDecoder and the guard. Their tables
/// are stored unpacked, so they need no loading.
struct TextBlocks {
  ir::Callable encode_prompt;  // (prompt, system, first turn: 0 or 1) fills `prompt_tokens`
  ir::NumberList prompt_tokens;
  /// The number of tokens at the start of the context that are never dropped: the start token and any system
  /// turn.
  ir::NumberVariable opening;
  ir::Callable begin_reply;    // empties the reply; call it after `encode_prompt`
  ir::Boolean shows_distress;  // valid after `check_message`, and in a chat after `begin_reply`
  ir::Callable decode_token;   // (id) adds the token's text to the reply, as far as the guard allows
  ir::NumberVariable ended;    // 1 once the reply has ended, as it does at the stop text
  ir::Callable finish_reply;   // adds any text that was still held back
  /// Looks for distress in the prompt that was just encoded. It exists only for a chooser with a guard.
  std::optional<ir::Callable> check_message;
  ir::TextVariable cleaned_prompt;  // valid after `encode_prompt`
  AlphabetBlocks alphabet;
};

/// This also adds costumes to the sprite, which the blocks use to tell capital letters from small ones.
TextBlocks add_text_blocks(ir::SpriteBuilder engine, const Language& language, const Guard& guard,
                           const ir::TextVariable& reply, const std::string& stop = {},
                           bool has_chooser = false);

}  // namespace kibble::codegen
