#pragma once

#include "graph/graph.h"

namespace kibble::codegen {

/// Roughly, from the multiply-adds of a step, on as many cores of a Zen 3 as this machine has cores.
double training_tokens_per_second(const Graph& graph, int context);

}  // namespace kibble::codegen
