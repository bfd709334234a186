#include "trainer/cpu/update.h"

#include "math/loops.h"
#include "trainer/cpu/newton_schulz.h"

namespace kibble::cpu {

KIBBLE_VECTORISED double gather_gradient(std::span<float> total, std::span<float* const> parts) {
  for (float* part : parts) {
#pragma omp simd
    for (std::size_t i = 0; i < total.size(); ++i) {
      total[i] += part[i];
      part[i] = 0;
    }
  }
  return dot(total.data(), total.data(), total.size());
}

KIBBLE_VECTORISED void apply_adamw(AdamW adamw, float clip, OptimiserRows rows) {
  const std::size_t count = rows.weights.size();
  for (std::size_t i = 0; i < count; ++i)
    adamw(clip * rows.gradient[i], rows.weights.data[i], rows.first[i], rows.second[i]);
}

KIBBLE_VECTORISED void apply_muon(Muon muon, float clip, OptimiserRows matrix, bool uses_integers) {
  const std::size_t count = matrix.weights.size();
  thread_local Scratch<float> room;
  const Matrix x = room.matrix(matrix.weights.rows, matrix.weights.columns);
  for (std::size_t i = 0; i < count; ++i)
    x.data[i] = Muon::direction(clip * matrix.gradient[i], matrix.first[i]);
  set_scaled(x.data, x.data, count, Muon::normaliser(dot(x.data, x.data, count)));
  orthogonalise(x, uses_integers);
  for (std::size_t i = 0; i < count; ++i) muon.apply(x.data[i], matrix.weights.data[i]);
}

}  // namespace kibble::cpu
