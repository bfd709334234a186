// Layers whose state is a model that learns while it reads: test-time training (Sun et al., 2024), and the
// long-term memory of Titans (Behrouz et al., 2024). Only their linear forms run, since both are then a delta
// rule. The forms with an inner MLP only declare their parameters, so that their size can be reported.

#include <bit>
#include <cmath>

#include "graph/layers/layers.h"
#include "graph/scan.h"
#include "tokenizer/train_bpe.h"

namespace kibble::layers {
namespace {

constexpr int kLearnerTaps = 4;
constexpr int kNeuralMemoryHidden = 2048;

/// The memory's heads start by keeping sigmoid(3), or 95%, of their state at each token.
double first_keep_logit(int /*row*/, int /*head*/) { return 3; }

/// What the two layers share.
struct Learner {
  const Part& part;
  ValueId input;
  const spec::Bits& bits;
  int width;
  int heads = part.spec().heads;

  ValueId project(std::string_view name, WeightFormat format) const {
    return part.linear(name, input, width, part.matrix(Role::Mixer, format));
  }

  /// One number for each head.
  ValueId head_logits(const std::string& name, double (*bias)(int row, int head) = nullptr) const {
    const ParameterId weight =
        part.declare(name, heads, part.width(input), part.matrix(Role::Mixer, bits.key));
    return part.add("raw_" + name, op::Linear{input, weight,
                                              part.declare({.name = name + "_bias",
                                                            .role = Role::Bias,
                                                            .format = bits.norm,
                                                            .columns = heads,
                                                            .pattern = bias})});
  }

  ValueId rate(ValueId logits, double largest) const {
    return part.scale("scaled_rate", part.apply("rate", formula::Sigmoid{}, {logits}), largest);
  }

  ValueId filtered(const std::string& name, ValueId x) const {
    return part.convolve(name + "_filter", x, kLearnerTaps, bits.norm);
  }

  /// Gives each head a length of 1. With such keys and a rate of at most 1, the state cannot blow up.
  ValueId unit(const std::string& name, ValueId x) const {
    const ValueId normed = part.add(name + "_norm", op::Norm{.input = x, .epsilon = 1e-8, .groups = heads});
    return part.scale("unit_" + name, normed, std::sqrt(1.0 * heads / width));
  }

  ValueId output(const op::DeltaRule& rule, bool centred, Formula gating, ValueId gate) const {
    if (DeltaSizes{heads, width / heads}.states() > kMostStates)
      part.unsupported("a ttt_layer or memory whose state is more than 2^28 numbers");
    const ValueId normed = part.add(
        "head_norm", op::Norm{.input = part.add("mixed", rule), .centred = centred, .groups = heads});
    return mixer_output(part, part.apply("gated", gating, {gate, normed}), input, bits);
  }
};

void count_inner_mlp(const Part& part, ValueId input, int hidden, const spec::Bits& bits) {
  part.declare("inner", 2 * hidden, part.width(input), part.matrix(Role::Mixer, bits.norm));
}

/// With a key of length 1, a step leaves 1 - rate of the error. So several steps on one token are a single
/// step at the rate 1 - (1 - rate)^steps, which this finds by repeated squaring.
ValueId rate_of_steps(const Part& part, ValueId rate, unsigned steps) {
  const auto in_turn = [](const Part& own, ValueId first, ValueId second) {
    const ValueId overlap = own.apply("overlap", formula::Multiply{}, {first, second});
    const ValueId both = own.sum("both", first, second);
    return own.sum("rate", both, own.scale("negated", overlap, -1));
  };
  ValueId total = rate;
  for (unsigned bit = std::bit_floor(steps) / 2; bit > 0; bit /= 2) {
    const unsigned done = steps / bit;
    total = in_turn(part / ("steps_" + std::to_string(done / 2 * 2)), total, total);
    if (done % 2 == 1) total = in_turn(part / ("steps_" + std::to_string(done)), total, rate);
  }
  return total;
}

/// For each head, 0 at the token that begins a user's turn, and otherwise 1. It comes from a fixed table.
ValueId continues_query(const Part& part) {
  const ParameterId table = part.model().declare(
      {.name = "continues_query",
       .role = Role::Embedding,
       .format = part.spec().bits.norm,
       .rows = part.spec().vocabulary,
       .columns = part.spec().heads,
       .pattern = [](int token, int /*head*/) { return token == kUserToken ? 0.0 : 1.0; },
       .fixed = true});
  return part.add("continues_query", op::Embed{table});
}

void refuse_variants(const Part& part, const spec::Memory& memory) {
  using enum spec::Memory::Type;
  using enum spec::Memory::Persistence;
  if (memory.type == Neural)
    part.unsupported(
        "memory.type: neural_memory (an MLP that learns needs a second derivative, so use associative)");
  if (memory.type == Retrieval)
    part.unsupported("memory.type: retrieval (there is no store of documents to search, so use associative)");
  if (!memory.learns)
    part.unsupported("memory.update_at_inference: false (the memory starts empty, and would stay so)");
  if (memory.persistence == PerQuery && part.spec().tokenizer.type != TokenizerContract::Type::Bpe)
    part.unsupported(
        "memory.persistence: per_query with a tokenizer other than bpe (no known token begins a query)");
  if (memory.persistence == Persistent)
    part.unsupported(
        "memory.persistence: persistent (nothing is saved between conversations, so use session)");
}

}  // namespace

// TTT-Linear with online gradient descent, in the paper's Mamba backbone: the query and the key are two
// convolutions of one projection.
ValueId test_time_training(const Part& part, ValueId input, const spec::TestTimeTraining& ttt,
                           const spec::Bits& bits) {
  if (ttt.inner == spec::TestTimeTraining::Inner::Mlp) {
    part.unsupported(
        "ttt.inner_model.type: mlp (an MLP that learns needs a second derivative, so use linear)");
    count_inner_mlp(part, input, ttt.hidden, bits);
  }
  if (ttt.optimiser == spec::TestTimeTraining::Optimiser::AdamW)
    part.unsupported("ttt.inner_optimizer: adamw (its step is not linear in the error, so use sgd)");

  const Learner layer{part, input, bits, part.spec().query_width()};
  const ValueId gate = layer.project("gate", bits.value);
  const ValueId value = layer.project("value", bits.value);
  const ValueId shared = layer.project("query_and_key", bits.key);
  const ValueId rate = rate_of_steps(part, layer.rate(layer.head_logits("rate"), ttt.rate), ttt.steps);
  const ValueId query = layer.unit("query", layer.filtered("query", shared));
  const ValueId key = layer.unit("key", layer.filtered("key", shared));
  return layer.output({query, key, value, rate}, true, formula::Gated<formula::Gelu>{}, gate);
}

// The paper's linear memory with its forgetting gate, and without momentum.
ValueId memory(const Part& part, ValueId input, const spec::Memory& memory, const spec::Bits& bits) {
  refuse_variants(part, memory);
  if (memory.type != spec::Memory::Type::Associative) {
    count_inner_mlp(part, input, memory.hidden.value_or(kNeuralMemoryHidden), bits);
    return input;
  }
  const Learner layer{part, input, bits, memory.hidden.value_or(part.spec().query_width())};
  const ValueId gate = layer.project("gate", bits.value);
  const ValueId raw_value = layer.project("value", bits.value);
  const ValueId raw_query = layer.project("query", bits.query);
  const ValueId raw_key = layer.project("key", bits.key);
  const ValueId raw_rate = layer.head_logits("rate");
  ValueId keep = part.apply("keep", formula::Sigmoid{}, {layer.head_logits("keep", first_keep_logit)});
  ValueId rate = layer.rate(raw_rate, memory.rate);
  if (memory.persistence == spec::Memory::Persistence::PerQuery) {
    // The step at that token is left out too, because its error depends on the old state.
    const ValueId continues = continues_query(part);
    keep = part.apply("keep_in_query", formula::Multiply{}, {keep, continues});
    rate = part.apply("rate_in_query", formula::Multiply{}, {rate, continues});
  }
  const auto activated = [&](const std::string& name, ValueId x) {
    return part.apply("activated_" + name, formula::Silu{}, {layer.filtered(name, x)});
  };
  const ValueId query = layer.unit("query", activated("query", raw_query));
  const ValueId key = layer.unit("key", activated("key", raw_key));
  const ValueId value = activated("value", raw_value);
  return layer.output({query, key, value, rate, keep}, false, formula::Gated<formula::Silu>{}, gate);
}

}  // namespace kibble::layers
