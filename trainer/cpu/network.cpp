#include "trainer/cpu/network.h"

namespace kibble::cpu {

ParameterValues zeros_like(const Graph& graph) {
  ParameterValues values;
  for (const Parameter& parameter : graph.parameters()) values.emplace_back(parameter.size());
  return values;
}

Network::Network(const Graph& graph, const BackendOptions& options)
    : graph(graph),
      uses_integers(options.low_precision),
      trainable(options.trainable),
      tape(graph, options.drops),
      weights(zeros_like(graph)),
      integer_weights(weights.size()) {
  for (const Node& node : graph.nodes()) {
    const auto* linear = std::get_if<op::Linear>(&node.op);
    if (!uses_integers || linear == nullptr) continue;
    const Parameter& matrix = graph[linear->weight];
    if (IntegerWeights::can_hold(matrix))
      integer_weights[index(linear->weight)].assign(matrix.experts, IntegerWeights(matrix));
  }
}

}  // namespace kibble::cpu
