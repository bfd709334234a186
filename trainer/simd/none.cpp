#include "trainer/simd/units.h"

std::vector<const kibble::cpu::VectorUnit*> kibble::cpu::vector_units() { return {}; }
