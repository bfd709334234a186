#pragma once

// The optimisers' steps on the CPU.

#include <span>

#include "math/matrix.h"
#include "trainer/optimiser.h"

namespace kibble::cpu {

/// Some rows of a parameter, with what the optimiser keeps for them.
struct OptimiserRows {
  Matrix weights;
  const float* gradient;
  float* first;   // moment
  float* second;  // moment; null for Muon
};

/// Adds the parts to `total` in their order, clears them, and returns the result's sum of squares.
double gather_gradient(std::span<float> total, std::span<float* const> parts);

/// Each multiplies the gradient by `clip` first. Muon takes one expert's whole matrix.
void apply_adamw(AdamW adamw, float clip, OptimiserRows rows);
void apply_muon(Muon muon, float clip, OptimiserRows matrix, bool uses_integers);

}  // namespace kibble::cpu
