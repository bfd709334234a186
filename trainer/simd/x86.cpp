#include "trainer/simd/units.h"

namespace kibble::cpu {

extern const VectorUnit kAvx2;
extern const VectorUnit kAvx512;

std::vector<const VectorUnit*> vector_units() {
  std::vector<const VectorUnit*> units;
  if (__builtin_cpu_supports("avx512vnni")) units.push_back(&kAvx512);
  if (__builtin_cpu_supports("avx2")) units.push_back(&kAvx2);
  return units;
}

}  // namespace kibble::cpu
