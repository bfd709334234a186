#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "model/model.h"

namespace kibble::codegen {

/// The names and bytes of the parts of the .sb3 that a default build gives. They add up to its size.
std::vector<std::pair<std::string, std::int64_t>> file_parts(const Model& model);

}  // namespace kibble::codegen
