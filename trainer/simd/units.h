#pragma once

#include <vector>

#include "trainer/cpu/integer/word_product.h"

namespace kibble::cpu {

/// Those that this build has kernels for and this processor can run, the fastest first. There may be none.
std::vector<const VectorUnit*> vector_units();

}  // namespace kibble::cpu
