#pragma once

#include "codegen/ir/builder.h"
#include "guard/guard.h"
#include "tokenizer/language.h"

namespace kibble::codegen {

/// The most letters that `encode_prompt` may be given in each text on plain Scratch, whose lists stop at
/// 200,000 items: a letter is up to three bytes, and merging takes two items for each.
inline constexpr int kLongestPrompt = 33'000;

/// Language::prompt_tokens, ReplyDecoder and the guard in blocks. Their tables need no loading.
struct TextBlocks {
  ir::Callable encode_prompt;  // (prompt, system, first turn: 0 or 1) fills `prompt_tokens`
  ir::NumberList prompt_tokens;
  ir::NumberVariable opening;  // how many of the first turn's are the start token and a system turn
  ir::Callable begin_reply;    // () empties the reply; call it after `encode_prompt`
  ir::Boolean shows_distress;  // of a chat's prompt, after `begin_reply`
  ir::Callable decode_token;   // (id) adds to the reply what the token lets the guard show
  ir::Callable finish_reply;   // ()
  ir::Callable unload;         // () empties the working lists, which hold the last prompt
};

/// Also gives the sprite its costumes, which tell capital letters from small ones.
TextBlocks add_text_blocks(ir::SpriteBuilder engine, const Language& language, const Guard& guard,
                           const ir::TextVariable& reply);

}  // namespace kibble::codegen
