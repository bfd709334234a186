#pragma once

#include <vector>

#include "math/matrix.h"
#include "trainer/autodiff/tape.h"
#include "trainer/backend.h"
#include "trainer/cpu/integer/integer_weights.h"

namespace kibble::cpu {

/// One vector for each of a graph's parameters.
using ParameterValues = std::vector<std::vector<float>>;

ParameterValues zeros_like(const Graph& graph);

/// One expert's rows of a parameter's numbers.
template <class Float>
MatrixView<Float> expert_matrix(const Parameter& parameter, Float* numbers, int expert) {
  return MatrixView<Float>{numbers, parameter.stacked_rows(), parameter.columns}.row_range(
      expert * parameter.rows, parameter.rows);
}

/// The graph and the quantised weights that it runs on, which all threads read.
struct Network {
  Network(const Graph& graph, const BackendOptions& options);

  ConstMatrix weight(ParameterId id, int expert = 0) const {
    return expert_matrix(graph[id], weights[index(id)].data(), expert);
  }

  bool learns(ParameterId id) const { return !graph[id].fixed && !is_frozen(trainable, graph[id]); }

  const Graph& graph;
  bool uses_integers;  // if not, every product is of floats
  TrainableSet trainable;
  Tape tape;
  ParameterValues weights;
  std::vector<std::vector<IntegerWeights>> integer_weights;  // by expert; empty if products must be of floats
};

}  // namespace kibble::cpu
