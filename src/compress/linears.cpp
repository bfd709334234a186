#include "compress/linears.h"

namespace kibble {

std::vector<ValueId> linear_inputs(const Graph& graph) {
  std::vector<ValueId> inputs = graph.values();
  std::erase_if(inputs, [&](ValueId id) { return linears_on(graph, id).empty(); });
  return inputs;
}

std::vector<ValueId> linears_on(const Graph& graph, ValueId input) {
  std::vector<ValueId> linears = graph.values();
  std::erase_if(linears, [&](ValueId id) {
    const auto* linear = std::get_if<op::Linear>(&graph[id].op);
    return !linear || linear->input != input;
  });
  return linears;
}

}  // namespace kibble
