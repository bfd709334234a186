#pragma once

#include <span>
#include <vector>

#include "compress/excerpts.h"
#include "compress/floats.h"
#include "graph/graph.h"

namespace kibble {

/// Runs a Llama's graph in floats on many tokens at once, a node at a time. A tensor is not read before its
/// node runs, so it can be made from the values before it.
///
/// This is a second forward pass on purpose. The reference goes a token at a time through finished tensors,
/// and the trainer's pass, which `src` may not use, takes one sequence through weights that it quantises
/// itself. The test of `excerpt_loss` holds this one to the reference.
class BatchRun {
 public:
  BatchRun(const Graph& graph, const std::vector<Tensor>& tensors, std::span<const Excerpt> excerpts);

  /// Runs the nodes up to this one. An earlier value is there only while a later node needs it.
  const MatrixXf& operator[](ValueId id);

 private:
  MatrixXf run(const op::Embed& op) const;
  MatrixXf run(const op::Linear& op) const;
  MatrixXf run(const op::Norm& op) const;
  MatrixXf run(const op::Rope& op) const;
  MatrixXf run(const op::Pointwise& op) const;
  MatrixXf run(const op::Attention& op) const;
  template <class Other>
  MatrixXf run(const Other& op) const;

  const MatrixXf& value(ValueId id) const { return values_[index(id)]; }
  Eigen::Map<const VectorXf> vector(ParameterId id) const;

  const Graph& graph_;
  const std::vector<Tensor>& tensors_;
  std::vector<int> tokens_;
  std::vector<int> starts_;  // of each excerpt among the tokens, and then their end
  std::vector<std::size_t> last_uses_;
  std::vector<MatrixXf> values_;
};

}  // namespace kibble
