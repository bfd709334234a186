#pragma once

// The schema of a spec, as a set of functions. Each one both reads and writes its fields, as fields.h
// explains.

#include "spec/bounds.h"
#include "spec/fields.h"
#include "spec/spec.h"

namespace kibble::spec {

constexpr Fields::Range kWidths{1, kMaxWidth};
constexpr Fields::Range kLengths{1, kMaxContext};
constexpr Fields::Range kMultiples{1, kMaxMultiple};
constexpr Fields::Range kLayerCounts{1, kMaxLayers};
constexpr Fields::Range kProbabilities{0, 0.99};
constexpr Fields::Range kNotNegative{0, 1e30};
constexpr Fields::Range kInnerRates{1e-30, 1};  // with a larger one, a delta rule could diverge

// The YAML names of enumerators, in the order of each enum.
inline const Fields::Names kMixerNames{"attention", "mamba", "retnet", "hyena", "branched", "ttt_layer"};
inline const Fields::Names kNormNames{"rmsnorm", "layernorm"};
inline const Fields::Names kMergeNames{"concat", "add", "gated", "cross_attn"};
inline const Fields::Names kLoopNames{"discrete", "ode_euler", "ode_rk4"};

// The plain name of each activation, followed by the name of each one's gated form.
constexpr std::size_t kActivations = 4;
inline const Fields::Names kActivationNames{"relu",  "relu2",  "silu",   "gelu",
                                            "reglu", "reglu2", "swiglu", "geglu"};

template <class Enum>
std::string_view name_of(Enum value, const Fields::Names& names) {
  return names.at(static_cast<std::size_t>(value));
}

/// The index of the network's activation in kActivationNames.
inline std::size_t activation_index(const FeedForward& ffn) {
  return static_cast<std::size_t>(ffn.activation) + (ffn.gated ? kActivations : 0);
}

/// Fields that are used while a spec is read and reviewed, but are not kept in the resolved Spec.
struct Intent {
  double mlp_ratio = 4;
  std::string family_hint;
  std::optional<double> target_parameters;
};

/// The top-level blocks that come before the layers (opening) and after them (closing).
void opening_fields(Fields& root, Spec& spec, Intent& intent);
void closing_fields(Fields& root, Spec& spec);
void execution_mode_fields(Fields& root, Spec& spec);

void template_fields(Fields& fields, const Spec& spec, Layer& layer);
void mixer_fields(Fields& fields, const Spec& spec, Mixer& mixer, Unsupported& unsupported);

/// The fields with which an entry of the schedule overrides its template.
void override_fields(Fields& fields, Layer& layer);
void depth_gating_fields(Fields& entry, Layer& layer);
void attention_override_fields(Fields& fields, Attention& attention);

/// The `bits` field of the model, and that of a template or a schedule entry.
void model_bits_field(Fields& model, Spec& spec);
void layer_bits_field(Fields& parent, Bits& bits);

/// These read and write layer_templates and layer_schedule. They are two functions because a Spec keeps only
/// the expanded layers, so writing has to invent new templates.
void read_layers(Fields& root, Spec& spec, const Intent& intent);
void write_layers(Fields& root, const Spec& spec);

}  // namespace kibble::spec
