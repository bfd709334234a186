#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"
#include "model/decoding.h"
#include "quant/tensor.h"
#include "spec/spec.h"
#include "tokenizer/language.h"

namespace kibble {

/// Everything that a model file holds.
struct Model {
  Spec spec;
  Graph graph;                  // built from the spec
  std::vector<Tensor> tensors;  // one for each of the graph's parameters
  Language language;
  Decoding decoding;        // the defaults
  Rounding cache_rounding;  // of queries and attention weights; if it rounds, keys and values are 8-bit

  const Tensor& operator[](ParameterId id) const { return tensors.at(index(id)); }
};

/// Float weights, one vector for each of a graph's parameters.
using Weights = std::vector<std::vector<float>>;

/// Drawn as the registry says.
Weights initial_weights(const Graph& graph, std::uint64_t seed);

/// Chooses how activations are rounded, for the cache and for each tensor that has no rounding yet.
void choose_roundings(Model& model);

/// Quantises the weights, each by itself, and chooses the roundings.
Model pack(const Spec& spec, const Weights& weights, Language language);

/// With initial weights.
Model untrained_model(const Spec& spec, Language language, std::uint64_t seed);

/// A model of the spec's size and speed, with made-up tokens too.
Model untrained_model(const Spec& spec);

/// The scheme of the tokenizer that kibble learns for a spec.
Scheme learnt_scheme(const Spec& spec);

/// The context that a user asked for, checked; 0 is the model's own.
int context_size(const Model& model, int requested);

}  // namespace kibble
