#pragma once

#include "codegen/engine/character.h"
#include "codegen/engine/sampler.h"
#include "codegen/lower/lower.h"
#include "codegen/text/text_blocks.h"
#include "guard/guard.h"

namespace kibble::codegen {

/// The generation loop of generation/conversation.h as blocks. It is cut into steps, and a script may yield
/// between any two. It keeps the context and the reply in a list and a variable that are local to the sprite.
struct ConversationBlocks {
  ir::Callable begin;  // adds the prompt to the context
  ir::Callable step;   // feeds one token to the model, and after the last one samples the next
  ir::Boolean done;
  ir::Callable finish;    // finishes the reply's text
  ir::Callable publish;   // copies the context and the reply to the globals
  ir::Body forget_cache;  // invalidates the KV cache, so that the context is fed again
  ir::Body forget;        // empties the context, and drops the other characters' chats
  ir::Callable practise;  // (count) runs a made-up token through the model, before any conversation
  ir::Boolean prompt_too_long;
  TextBlocks text;  // between replies, its encoder and its guard are free for other uses
};

ConversationBlocks add_conversation(const KernelContext& kernels, const Interface& interface,
                                    const Model& model, const Guard& guard, const Character& character,
                                    const ForwardPass& forward, const SamplerBlocks& sampler, int context);

}  // namespace kibble::codegen
