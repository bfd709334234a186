#pragma once

#include "codegen/lower/model_layout.h"

namespace kibble::codegen {

/// A graph as blocks. Tokens of a prompt are only read, which leaves out the head and most of the last layer.
struct ForwardPass {
  ir::NumberVariable token;
  ir::NumberVariable position;  // from 0
  ir::Callable read;            // () runs what the caches need of the token
  ir::Callable predict;         // () runs the rest
  int logits;                   // their place in memory
  int memory_size;
};

/// Whether some product may skip the inputs that a ReLU has made 0, if the weights lie in one list.
bool may_skip_zeros(const Graph& graph);

/// Defines one procedure for each part of the model, named as the graph names it.
ForwardPass lower(const Model& model, const ModelLayout& layout, const Machine& machine);

}  // namespace kibble::codegen
