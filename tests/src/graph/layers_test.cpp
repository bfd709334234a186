#include <cmath>
#include <set>

#include "graph/layers/build_graph.h"
#include "tests/src/spec/tiny_spec.h"
#include "tests/support/helpers.h"

namespace kibble::testing {
namespace {

constexpr std::int64_t kLayer = 4 * 64 * 64 + 3 * 64 * 256 + 2 * 64;
constexpr std::int64_t kPlain = 300 * 64 + kLayer + 64;

Graph graph_of(const Tiny& tiny) {
  Graph graph = build_graph(tiny.spec());
  std::set<std::string> names;
  std::set<ValueId> used{graph.logits()};
  for (const Node& node : graph.nodes()) {
    EXPECT_TRUE(names.insert(node.name).second) << node.name << " is there twice";
    for (const ValueId input : inputs_of(node.op)) used.insert(input);
  }
  EXPECT_EQ(used.size(), graph.nodes().size()) << "a node is never read";
  return graph;
}

template <class Kind>
Kind op_named(const Graph& graph, std::string_view name) {
  for (const Node& node : graph.nodes()) {
    if (node.name == name) return std::get<Kind>(node.op);
  }
  throw std::out_of_range(std::string(name));
}

/// What the residual wiring makes of 1, if a norm halves its input and all else but sums and scalings passes
/// it on.
double gain(const Tiny& tiny) {
  const Graph graph = graph_of(tiny);
  std::vector<double> values;
  for (const Node& node : graph.nodes()) {
    const std::vector<ValueId> inputs = inputs_of(node.op);
    double value = inputs.empty() ? 1 : values[index(inputs[0])];
    if (std::holds_alternative<op::Norm>(node.op) && node.name != "final.norm") value /= 2;
    if (const auto* pointwise = std::get_if<op::Pointwise>(&node.op)) {
      if (std::holds_alternative<formula::Add>(pointwise->formula)) value += values[index(inputs[1])];
      if (const auto* scale = std::get_if<formula::Scale>(&pointwise->formula)) value *= scale->factor;
    }
    values.push_back(value);
  }
  return values.back();
}

TEST(Layers, ResidualsAndNormsAreWiredAsTheSpecSays) {
  EXPECT_EQ(gain({}), 1.5 * 1.5);
  EXPECT_EQ(gain({.layer = "residual: {scaling: 4}"}), 3 * 3);
  EXPECT_EQ(gain({.layer = "residual: {scaling: 4}, norm: {position: post}"}), 2.5 * 2.5);
  EXPECT_EQ(gain({.layer = "residual: {type: parallel, scaling: 4}"}), 1 + 4 * (0.5 + 0.5));
  EXPECT_EQ(gain({.layer = "residual: {type: parallel}, norm: {position: post}"}), 3 / 2.0);
  EXPECT_EQ(gain({.rest = "embedding: {scale: 8}"}), 8 * 2.25);
}

TEST(Layers, StreamsReadTheSameInputAndAreMerged) {
  const std::string layer = "residual: {scaling: 4}";
  EXPECT_EQ(gain({.layer = layer, .schedule = two_streams("type: add")}), 9 + 2.25);
  EXPECT_EQ(gain({.layer = layer, .schedule = two_streams("type: cross_attn, to: y")}), 2.25);
  EXPECT_EQ(gain({.layer = layer, .schedule = two_streams("type: cross_attn, from: y")}), 9);
  EXPECT_EQ(graph_of({.schedule = two_streams("type: gated")}).parameter_count(), kPlain + kLayer + 64 * 64);
  EXPECT_EQ(graph_of({.schedule = two_streams("type: concat")}).parameter_count(),
            kPlain + kLayer + 128 * 64);
}

TEST(Layers, LoopsShareWeightsAndIntegrate) {
  const auto loop = [](const std::string& type) {
    return Tiny{.schedule = "{integrator: {type: " + type + ", steps: 2, body: a}}"};
  };
  const double h = (2.25 - 1) / 2;
  EXPECT_DOUBLE_EQ(gain(loop("discrete")), 2.25 * 2.25);
  EXPECT_DOUBLE_EQ(gain(loop("ode_euler")), (1 + h) * (1 + h));
  EXPECT_NEAR(gain(loop("ode_rk4")), std::pow(1 + h + h * h / 2 + h * h * h / 6 + h * h * h * h / 24, 2),
              1e-12);
  EXPECT_EQ(graph_of(loop("ode_rk4")).parameter_count(), kPlain);
}

TEST(Layers, OptionsAddTheirParameters) {
  const auto extra = [](const Tiny& tiny) { return graph_of(tiny).parameter_count() - kPlain; };
  EXPECT_EQ(extra({.rest = "head: {tie_weights: false}"}), 300 * 64);
  EXPECT_EQ(extra({.model = "n_kv_heads: 1"}), -2 * 32 * 64);
  EXPECT_EQ(extra({.layer = "mixer: {attention: {qkv_bias: true}}"}), 3 * 64);
  EXPECT_EQ(extra({.layer = "mixer: {attention: {latent_dim: 8}}"}), 3 * 8 * 64 - 2 * 64 * 64);
  EXPECT_EQ(extra({.layer = "norm: {type: layernorm}"}), 3 * 64);
  EXPECT_EQ(extra({.layer = "ffn: {type: mlp, bias: true}"}), 256 + 64 - 256 * 64);
  EXPECT_EQ(extra({.layer = "ffn: {width: 172}"}), 3 * 64 * (172 - 256));
  EXPECT_EQ(extra({.layer = "shape_change: {d_out: 10}"}), 2 * 10 * 64);
  EXPECT_EQ(extra({.layer = "shape_change: {d_out: 10, projection: mlp}",
                   .schedule = "{template: a}, {template: plain}"}),
            2 * 10 * 64 + 10 * 10 + (4 * 10 * 64 + 3 * 10 * 40 + 2 * 10));
}

TEST(Layers, EachActivationHasItsFormula) {
  const auto is = [](const std::string& ffn, const Formula& formula) {
    return op_named<op::Pointwise>(graph_of({.layer = "ffn: {" + ffn + "}"}), "layers.0.ffn.activated")
               .formula.index() == formula.index();
  };
  EXPECT_TRUE(is("type: mlp", formula::Gelu{}));
  EXPECT_TRUE(is("type: mlp, activation: relu2", formula::ReluSquared{}));
  EXPECT_TRUE(is("type: mlp, activation: silu", formula::Silu{}));
  EXPECT_TRUE(is("", formula::Gated<formula::Silu>{}));
  EXPECT_TRUE(is("activation: geglu", formula::Gated<formula::Gelu>{}));
  EXPECT_TRUE(is("activation: relu", formula::Gated<formula::Relu>{}));
}

TEST(Layers, RopeScalingStretchesTheFrequencies) {
  const auto frequencies = [](const std::string& type) {
    const Graph graph =
        graph_of({.rest = "embedding: {rope_theta: 65536, rope_scaling: {type: " + type + ", factor: 4}}"});
    return op_named<op::Rope>(graph, "layers.0.attention.turned_key").frequencies;
  };
  const double slowest = std::pow(2, -15);
  EXPECT_DOUBLE_EQ(frequencies("linear").front(), 0.25);
  EXPECT_DOUBLE_EQ(frequencies("linear").back(), slowest / 4);
  EXPECT_DOUBLE_EQ(frequencies("ntk").front(), 1);
  EXPECT_NEAR(frequencies("ntk").back(), slowest / 4, 1e-18);
  EXPECT_NEAR(frequencies("dynamic").back(), slowest / 13, 1e-18);
}

TEST(Layers, ALoneGateIsNotNormalised) {
  const auto route = [](const std::string& top_k) {
    return op_named<op::Route>(
        graph_of({.layer = "ffn: {type: moe, moe: {experts: 4, top_k: " + top_k + "}}"}),
        "layers.0.ffn.route");
  };
  EXPECT_FALSE(route("1").normalised);
  EXPECT_TRUE(route("2").normalised);
}

TEST(Layers, DropoutReachesEveryResidualBranch) {
  const Graph graph = graph_of({.layer = "shape_change: {d_out: 10}",
                                .schedule = two_streams("type: concat") + ", {template: plain}"});
  EXPECT_EQ(std::ranges::count(graph.nodes(), true, &Node::dropped), 3 * 2);
  EXPECT_EQ(std::ranges::count(build_graph(load_spec("mlp")).nodes(), true, &Node::dropped), 1);
}

TEST(Layers, TheTeachingModelsHaveTheirTablesAlone) {
  EXPECT_EQ(build_graph(load_spec("bigram")).parameter_count(), 256 * 256);
  EXPECT_EQ(build_graph(load_spec("mlp")).parameter_count(),
            256 * 64 + (16 * 64 + 1) * 256 + (256 + 1) * 256);
}

TEST(Layers, ResidualOutputsStartSmaller) {
  const Graph graph = graph_of({.schedule = "{template: a, repeat: 8}"});
  for (const Parameter& parameter : graph.parameters()) {
    const bool residual = parameter.name.ends_with(".output") || parameter.name.ends_with(".down");
    EXPECT_FLOAT_EQ(parameter.initial_deviation, parameter.role == Role::Gain ? 0
                                                 : residual                   ? 0.005F
                                                                              : 0.02F)
        << parameter.name;
  }
}

TEST(Layers, WhatCannotRunIsCountedAndRefusedByName) {
  const std::string moe = "ffn: {type: moe, moe: {experts: 2, top_k: 1, ";
  const std::vector<std::pair<std::string, Tiny>> cases{
      {"inner_model.type: mlp", {.layer = "mixer: {type: ttt_layer}"}},
      {"adamw",
       {.layer = "mixer: {type: ttt_layer, ttt: {inner_model: {type: linear}, inner_optimizer: adamw}}"}},
      {"neural_memory", {.layer = "memory: {type: neural_memory}"}},
      {"retrieval", {.layer = "memory: {type: retrieval}"}},
      {"update_at_inference", {.layer = "memory: {update_at_inference: false}"}},
      {"per_query under",
       {.layer = "memory: {persistence: per_query}", .schedule = "{template: a, depth_gating: {}}"}},
      {"fill the whole context",
       {.rest = "execution_modes: [{name: t, max_tokens: 32}, {name: a, max_tokens: 9}]\ntransition: {type: "
                "budget_exhausted}"}},
      {"persistent", {.layer = "memory: {persistence: persistent}"}},
      {"memory whose state", {.layer = "memory: {params: {hidden: 40_000}}"}},
      {"window_mode", {.layer = "mixer: {attention: {window_mode: dilated}}"}},
      {"router_jitter", {.layer = moe + "router_jitter: 0.1}}"}},
      {"ffn.bias", {.layer = moe + "}, bias: true}"}},
      {"hyper_connection", {.layer = "residual: {type: hyper_connection, hyper: {expand: 2}}"}},
      {"integrator", {.layer = "shape_change: {d_out: 8}", .schedule = "{integrator: {steps: 2, body: a}}"}},
      {"change their width", {.layer = "shape_change: {d_out: 8}", .schedule = two_streams("type: add")}},
      {"projection: false", {.schedule = two_streams("projection: false")}},
      {"stream unused", {.schedule = two_streams("type: cross_attn, from: x, to: x")}},
      {"not vocab_size wide", {.rest = "head: {projection: false}"}},
      {"2^28", {.layer = "mixer: {type: mamba, mamba: {d_state: 200_000, expand: 64}}"}},
      {"retnet state",
       {.sizes = "d_model: 8, vocab_size: 30000, max_seq_len: 9, n_heads: 8, head_dim: 8192",
        .layer = "mixer: {type: retnet}"}},
      {"tables of positions",
       {.sizes = "d_model: 256, vocab_size: 300, max_seq_len: 16_000_000, n_heads: 2",
        .rest = "embedding: {positional: sinusoidal}"}},
      {"alibi", {.rest = "embedding: {positional: alibi}"}},
      {"execution_modes", {.rest = "execution_modes: [{name: think, max_tokens: 9}]"}},
      {"kv_share",
       {.rest = "execution_modes: [{name: a, max_tokens: 9, kv_share: false}, {name: b, max_tokens: 9}]"}},
      {"per_token_rationale",
       {.rest = "execution_modes: [{name: a, max_tokens: 9, per_token_rationale: true}, {name: b, "
                "max_tokens: 9}]"}},
      {"answer that is hidden",
       {.rest =
            "execution_modes: [{name: a, max_tokens: 9}, {name: b, max_tokens: 9, visible_to_user: false}]"}},
      {"init", {.rest = "training_hints: {init: xavier}"}},
      {"odd width", {.sizes = "d_model: 66, vocab_size: 300, max_seq_len: 9, n_heads: 2"}},
      {"2,147,483,647", {.sizes = "d_model: 4096, vocab_size: 1_000_000, max_seq_len: 9, n_heads: 32"}}};
  for (const auto& [name, tiny] : cases) {
    const Spec spec = tiny.spec();
    EXPECT_TRUE(refuses([&] { build_graph(spec); }, name));
    EXPECT_GE(outline(spec).parameter_count, kPlain) << name;
  }
}

TEST(Layers, FieldsThatAreSwitchedOffAreNoObstacle) {
  EXPECT_NO_THROW(
      graph_of({.layer = "mixer: {attention: {attn_drop: 0.0, window_mode: sliding}}, ffn: {type: moe, moe: "
                         "{experts: 2, top_k: 1, router_jitter: 0.0, routing: {type: learned}}}",
                .schedule = "{template: a, depth_gating: {enabled: false}}"}));
  EXPECT_NO_THROW(
      graph_of({.rest = "execution_modes: [{name: a, max_tokens: 9, kv_share: Yes, per_token_rationale: "
                        "False}, {name: b, max_tokens: 9}]\ntransition: {type: budget_exhausted}"}));
}

TEST(Layers, MambaIsCountedAsItsAuthorsCountIt) {
  // The mixers of state-spaces/mamba-130m and mamba2-130m.
  const auto mixer = [](const std::string& settings) {
    std::int64_t count = 0;
    const Tiny tiny{.sizes = "d_model: 768, vocab_size: 9, max_seq_len: 9, n_heads: 12",
                    .layer = "mixer: {type: mamba, mamba: {" + settings + "}}"};
    for (const Parameter& parameter : outline(tiny.spec()).parameters) {
      if (parameter.name.starts_with("layers.0.mixer.")) count += parameter.size();
    }
    return count;
  };
  EXPECT_EQ(24 * mixer("variant: mamba, d_state: 16") + (50'280 + 1) * 768, 129'135'360);
  EXPECT_EQ(24 * mixer("variant: mamba2, d_state: 128") + (50'288 + 1) * 768, 128'989'632);
}

}  // namespace
}  // namespace kibble::testing
