#pragma once

#include "codegen/engine/sampler.h"
#include "codegen/lower/lower.h"
#include "guard/guard.h"

namespace kibble::codegen {

/// reference/generate.h in blocks, cut into steps between which a script may yield or be stopped.
struct ConversationBlocks {
  ir::Callable begin;  // () adds the prompt to the context
  ir::Callable step;   // () reads one token, and after the last one chooses the next
  ir::Boolean done;
  ir::Callable finish;        // () ends the reply's text, if one was begun
  ir::Callable forget_cache;  // () has the context read again
  ir::Callable unload;        // () forgets the conversation, and empties its working lists
  ir::Boolean prompt_too_long;
};

ConversationBlocks add_conversation(const Machine& machine, const Interface& interface,
                                    const Language& language, const Guard& guard, const ForwardPass& forward,
                                    const SamplerBlocks& sampler, int context);

}  // namespace kibble::codegen
