#pragma once

#include <vector>

#include "compress/floats.h"

namespace kibble {

/// How many scales are considered for a row.
inline constexpr int kScaleCandidates = 24;

/// Quantises the matrices that multiply one input so that their products change least, and not their weights.
/// As in GPTQ (Frantar et al., 2022), a row's weights are rounded in turn, and each makes up for the errors
/// of those before it.
///
/// A row's errors e cost e x moments x e. With moments = L L', that is the sum over k of (e[k] + the sum over
/// j > k of e[j] L[j][k] / L[k][k])^2 L[k][k]^2.
/// So columns are rounded from the last, each to cancel its term.
class Compensator {
 public:
  /// `moments` is the sum of x x' over the inputs x, and `damping` the share of it that is taken for noise.
  Compensator(MatrixXf moments, float damping);

  /// The change of weights that best adds a change to their products, given the sum of (change x input').
  MatrixXf fit(const MatrixXf& pull) const;

  /// Each row tries that many of its most promising scales in full, and keeps the best.
  Tensor quantise(const RowMajorFloats& weights, WeightFormat format, int tries) const;

 private:
  // These take columns in `order_`.
  VectorXf promising_scales(const MatrixXf& weights, WeightFormat format, int tries) const;
  MatrixXf round_in_turn(const MatrixXf& weights, const VectorXf& scales, WeightFormat format) const;
  float polish(Eigen::Ref<VectorXf> levels, float& scale, const VectorXf& goal, VectorXf reached,
               WeightFormat format) const;

  std::vector<int> order_;
  MatrixXf moments_;
  MatrixXf feedback_;  // L[j][k] / L[k][k]
  VectorXf costs_;     // L[k][k]^2
};

}  // namespace kibble
