#pragma once

#include "chooser/chooser.h"
#include "codegen/engine/conversation.h"

namespace kibble::codegen {

/// `guarded_choice` of chooser/chooser.h as blocks. It is cut into steps, and a script may yield between any
/// two.
struct ChooserBlocks {
  ir::Callable begin;  // (text) leaves the conversation as it is, except that the model must read it again
  ir::Callable step;   // feeds one token to the model
  ir::Boolean done;
  ir::Callable finish;  // sets kibble_choice and kibble_confidence, or kibble_safety_reply
  ir::Body clear;       // sets them to no label
  int memory_size;      // the size of `memory`, with the chooser's part after that of the forward pass
};

/// `forward` must keep the probe's hidden states. This also declares the chooser's globals.
ChooserBlocks add_chooser(const KernelContext& kernels, const Interface& interface, const Model& model,
                          const Chooser& chooser, const Guard& guard, const ModelLayout& layout,
                          const ForwardPass& forward, const ConversationBlocks& conversation);

}  // namespace kibble::codegen
