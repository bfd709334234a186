#pragma once

// Breaks a model's size down by layer and by kind of weight.

#include <cstdint>
#include <string>
#include <vector>

#include "graph/layers/build_graph.h"

namespace kibble::spec {

/// A group of parameters, and the bytes that they take in a model file.
struct Share {
  std::string name;
  std::string description;
  std::int64_t parameters = 0;
  std::int64_t bytes = 0;
};

/// One share for the embedding, one for each layer, and one for everything after the layers.
std::vector<Share> shares_by_part(const Spec& spec, const Outline& outline);

/// One share for each combination of a role (such as router or embedding) and a number format.
std::vector<Share> shares_by_role(const Outline& outline);

std::int64_t weight_bytes(const Outline& outline);

/// Says how long the thoughts and the answer may be. The spec must have those two phases.
std::string describe_thinking(const Spec& spec);

}  // namespace kibble::spec
