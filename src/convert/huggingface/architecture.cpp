#include "convert/huggingface/architecture.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/arithmetic.h"
#include "support/error.h"

namespace kibble::huggingface {
namespace {

class Obstacles {
 public:
  void add_if(bool present, std::string_view what) {
    if (present) found_.insert(what);
  }

  void refuse_any() const {
    if (found_.empty()) return;
    refuse("transformers' Llama, Mistral and Qwen2Moe cannot express a model with: {}",
           fmt::join(found_, "; "));
  }

 private:
  std::set<std::string_view> found_;
};

void check_layer(const spec::Layer& layer, const spec::Layer& first, Obstacles& obstacles) {
  obstacles.add_if(layer.mixer.type != spec::Mixer::Type::Attention, "a mixer other than attention");
  obstacles.add_if(layer.mixer.attention.qk_norm, "qk_norm");
  obstacles.add_if(layer.mixer.attention.output_bias, "output_bias");
  obstacles.add_if(!layer.ffn.gated, "a feed-forward network without a gate");
  obstacles.add_if(layer.ffn.activation != first.ffn.activation, "several activations");
  obstacles.add_if(layer.norm.type != spec::Norm::Type::Rms, "norm.type: layernorm");
  obstacles.add_if(layer.norm.position != spec::Norm::Position::Pre, "norm.position: post");
  obstacles.add_if(layer.norm.epsilon != first.norm.epsilon, "several values of norm.epsilon");
  obstacles.add_if(layer.residual.type != spec::Residual::Type::Sequential,
                   "a residual that is not sequential");
  obstacles.add_if(layer.shape_change.has_value(), "shape_change");
  obstacles.add_if(layer.memory.has_value(), "memory");
  obstacles.add_if(layer.depth_gate.has_value(), "depth_gating");
}

void widen_to_hold(const spec::Layer& layer, Architecture& chosen, Obstacles& obstacles) {
  const spec::Attention& attention = layer.mixer.attention;
  chosen.attention_bias = chosen.attention_bias || attention.bias;
  chosen.ffn_bias = chosen.ffn_bias || layer.ffn.bias;
  if (attention.window) {
    obstacles.add_if(chosen.window && chosen.window != attention.window, "windows of several sizes");
    chosen.window = attention.window;
  }
  int& width = layer.ffn.experts ? chosen.expert_width : chosen.dense_width;
  width = std::max(width, layer.ffn.hidden);
  if (const auto& experts = layer.ffn.experts) {
    obstacles.add_if(experts->router != spec::Experts::Router::Softmax, "a sigmoid router");
    obstacles.add_if(chosen.experts && (chosen.experts->routed != experts->routed ||
                                        chosen.experts->top_k != experts->top_k),
                     "layers that differ in their experts or top_k");
    chosen.experts = experts;
    chosen.shared_width = std::max(chosen.shared_width, experts->shared * layer.ffn.hidden);
  }
}

}  // namespace

Architecture choose_architecture(const Spec& spec) {
  Architecture chosen{.tied = spec.tied && spec.embedding_scale == 1};
  Obstacles obstacles;
  obstacles.add_if(spec.positions.type != spec::Positions::Type::Rope, "positions other than rope");
  obstacles.add_if(!spec.final_norm, "head.norm: false");
  obstacles.add_if(spec.head_bias, "head.bias");
  obstacles.add_if(!spec.head_projects || spec.head_hidden, "a head that is not one matrix");
  obstacles.add_if(spec.window.has_value(), "embedding.window");
  obstacles.add_if(spec.layers.empty(), "no layers");
  obstacles.add_if(spec.thinks(), "execution_modes");
  int next = 0;
  for (const spec::Stage& stage : spec.stages) {
    obstacles.add_if(stage.parallel.has_value(), "parallel streams");
    obstacles.add_if(stage.loop && stage.loop->method != spec::Loop::Method::Discrete, "an ODE integrator");
    chosen.layers.insert(chosen.layers.end(), stage.loop ? stage.loop->steps : 1, next++);
  }
  for (const spec::Layer& layer : spec.layers) {
    check_layer(layer, spec.layers.front(), obstacles);
    widen_to_hold(layer, chosen, obstacles);
  }
  // The dense Qwen2 also supports a window, but AutoTokenizer would replace our tokenizer with Qwen's own.
  const bool like_mistral = !chosen.experts && !chosen.attention_bias &&
                            std::ranges::all_of(spec.layers, [](const spec::Layer& layer) {
                              return layer.mixer.attention.window.has_value();
                            });
  if (chosen.window || chosen.experts)
    chosen.type = like_mistral ? Architecture::Type::Mistral : Architecture::Type::Qwen2Moe;
  chosen.expert_width = round_up(chosen.expert_width, kGroupedRowUnit);
  obstacles.add_if(chosen.ffn_bias && chosen.type != Architecture::Type::Llama,
                   "ffn.bias beside experts or a window");
  obstacles.refuse_any();
  return chosen;
}

}  // namespace kibble::huggingface
