// The schema of the blocks that describe the model as a whole.

#include <cmath>

#include "spec/expression.h"
#include "spec/schema.h"
#include "support/error.h"

namespace kibble::spec {
namespace {

void check_heads(Fields& fields, const Spec& spec) {
  if (spec.heads == 0) return;
  if (spec.width % spec.heads != 0) {
    fields.error("n_heads", fmt::format("{0} heads do not divide d_model {1}; make d_model a multiple of {0}",
                                        spec.heads, spec.width));
  } else if (spec.head_width() > kMaxHeadWidth) {
    fields.error("n_heads", fmt::format("a head may be at most {} wide; use more heads", kMaxHeadWidth));
  } else if (spec.head_width() > kMaxWidth / spec.heads) {
    fields.error("head_dim", fmt::format("all heads together may be at most {} wide; lower it", kMaxWidth));
  }
  if (spec.heads % spec.kv_heads != 0) {
    fields.error("n_kv_heads", fmt::format("{0} does not divide n_heads {1}; use a divisor of {1}",
                                           spec.kv_heads, spec.heads));
  }
}

void model_fields(Fields& fields, Spec& spec, Intent& intent) {
  fields.text("name", spec.name);
  fields.require("d_model", "128");
  fields.integer("d_model", spec.width, kWidths);
  fields.require("vocab_size", "1024");
  fields.integer("vocab_size", spec.vocabulary, {1, kMaxVocabulary});
  fields.require("max_seq_len", "256");
  fields.integer("max_seq_len", spec.context, {2, kMaxContext});
  fields.require("n_heads", "4");
  fields.integer("n_heads", spec.heads, kWidths);
  if (fields.reading()) spec.kv_heads = spec.heads;
  fields.integer("n_kv_heads", spec.kv_heads, kWidths);
  if (fields.needs(spec.head_dim.has_value())) fields.integer("head_dim", spec.head_dim, {1, kMaxHeadWidth});
  model_bits_field(fields, spec);
  if (!fields.reading()) return;
  fields.number("mlp_ratio", intent.mlp_ratio, {0.001, 1000});
  fields.text("family_hint", intent.family_hint);
  fields.number("target_params", intent.target_parameters, {1, 1e18});
  fields.label("dtype", {"bfloat16", "float16", "float32"});
  check_heads(fields, spec);
}

void tokenizer_fields(Fields& fields, TokenizerContract& tokenizer) {
  if (!fields.choice("type", tokenizer.type, {"bpe", "hf", "char_bpe", "char"}))
    return fields.skip_the_rest();
  if (tokenizer.type == TokenizerContract::Type::HuggingFace) {
    fields.require("pretrained", "path/to/tokenizer.json");
    fields.text("pretrained", tokenizer.pretrained);
  } else {
    fields.forbid("pretrained", "'type: hf'");
  }
  fields.flag("add_bos", tokenizer.add_bos);
  fields.flag("add_eos", tokenizer.add_eos);
  fields.given("pad_token");  // Asking for a key marks it as known, so this one is accepted and ignored.
}

void embedding_fields(Fields& fields, Spec& spec) {
  Positions& positions = spec.positions;
  fields.label("type", {"learned"});
  fields.choice("positional", positions.type, {"rope", "none", "alibi", "sinusoidal", "learned"});
  if (positions.type == Positions::Type::Rope) {
    fields.number("rope_theta", positions.theta, {1, 1e30});
    fields.block("rope_scaling", [&](Fields& scaling) {
      scaling.choice("type", positions.scaling, {"linear", "ntk", "dynamic"});
      scaling.number("factor", positions.factor, {0.001, 1e6});
    });
  } else {
    fields.forbid("rope_theta", "'positional: rope'");
    fields.forbid("rope_scaling", "'positional: rope'");
  }
  fields.number("scale", spec.embedding_scale, {1e-6, 1e6});
  fields.integer("window", spec.window, {1, std::floor(1.0 * kMaxWidth / std::max(spec.width, 1))});
  fields.flag("tie_word_embeddings", spec.tied);
}

/// Weight tying can be set under `embedding` or under `head`. Either is enough, and if both are given they
/// must agree.
void head_fields(Fields& fields, Spec& spec, bool tying_is_settled) {
  fields.label("type", {"causal_lm", "causal_lm_mtp"});
  if (const Yaml* type = fields.given("type"); type != nullptr && type->text == "causal_lm_mtp") {
    fields.require("mtp", "{head_template: NAME}");
  }
  const bool embedding_tied = spec.tied;
  fields.flag("tie_weights", spec.tied);
  if (tying_is_settled && spec.tied != embedding_tied) {
    fields.error("tie_weights", "this differs from embedding.tie_word_embeddings; give both the same value");
  }
  fields.flag("norm", spec.final_norm);
  fields.flag("projection", spec.head_projects);
  if (spec.head_projects) {
    fields.integer("hidden", spec.head_hidden, kWidths);
    fields.flag("bias", spec.head_bias);
  } else {
    for (const Fields::Key key : {"hidden", "bias"}) fields.forbid(key, "'projection: true'");
    if (!spec.tied)
      fields.error("projection", "this leaves no head to untie; remove the line that unties it");
  }
  fields.unsupported("logit_softcap", spec.unsupported);
  fields.unsupported("mtp", spec.unsupported);
}

void init_field(Fields& fields, Spec& spec) {
  constexpr std::string_view kNormal = "normal_";
  if (spec.unsupported.contains("init")) return fields.unsupported("init", spec.unsupported);
  std::string init = fmt::format("{}{}", kNormal, spec.hints.initial_deviation);
  fields.text("init", init);
  if (!init.starts_with(kNormal)) return fields.unsupported("init", spec.unsupported);
  const std::optional<double> deviation = parse_number(init.substr(kNormal.size()));
  if (deviation && *deviation > 0 && *deviation <= 10) {
    spec.hints.initial_deviation = *deviation;
  } else {
    fields.error("init", "the standard deviation must be above 0 and at most 10, as in normal_0.02");
  }
}

void hint_fields(Fields& fields, Spec& spec) {
  init_field(fields, spec);
  fields.number("dropout", spec.hints.dropout, kProbabilities);
  fields.integer("seed", spec.hints.seed, {-0x1p63, 0x1p63});
  fields.label_flag("checkpointing");
  for (const Fields::Key key :
       {"optimizer", "optimizer_groups", "muon", "lr_peak", "lr_floor_ratio", "warmup_steps_ratio", "betas",
        "weight_decay", "grad_clip", "router_lr_multiplier", "router_aux_loss_coef"}) {
    if (fields.given(key) != nullptr)
      fields.warn(key, "kibble trains by its own recipe, so this hint is not used");
  }
}

void compatibility_fields(Fields& fields) {
  fields.label("compile_target", {"huggingface"});
  fields.label("dtype_policy", {"uniform", "layered_safe"});
  if (fields.given("quant_aware_training") != nullptr) {
    fields.warn("quant_aware_training", "this hint is not used; model.bits says how weights are quantised");
  }
}

const Yaml* nested(Fields& root, Fields::Key block, Fields::Key key) {
  const Yaml* parent = root.given(block);
  return parent != nullptr ? parent->find(key) : nullptr;
}

/// A tied head shares the embedding's weights, so it must have the same number format.
void tie_bits(Fields& root, Spec& spec) {
  const Yaml* bits = nested(root, "model", "bits");
  if (bits != nullptr && bits->find("head") != nullptr && spec.head_bits != spec.embedding_bits) {
    root.error("model",
               "bits.head differs from bits.embedding, but the two are tied; remove bits.head, or "
               "set head.tie_weights to false");
  }
  spec.head_bits = spec.embedding_bits;
}

}  // namespace

void opening_fields(Fields& root, Spec& spec, Intent& intent) {
  std::size_t version = 0;
  root.require("schema_version", "1");
  root.choice("schema_version", version, {"1"});
  root.given("let");  // This only marks the key as known, since expand_expressions has read it.
  root.block("model", [&](Fields& fields) { model_fields(fields, spec, intent); });
  root.block("tokenizer_contract", [&](Fields& fields) { tokenizer_fields(fields, spec.tokenizer); });
  root.block("embedding", [&](Fields& fields) { embedding_fields(fields, spec); });
}

void closing_fields(Fields& root, Spec& spec) {
  const bool tying_is_settled = nested(root, "embedding", "tie_word_embeddings") != nullptr;
  root.block("head", [&](Fields& fields) { head_fields(fields, spec, tying_is_settled); });
  root.block("training_hints", [&](Fields& fields) { hint_fields(fields, spec); });
  execution_mode_fields(root, spec);
  if (!root.reading()) return;
  root.block("compatibility", compatibility_fields);
  if (spec.tied) tie_bits(root, spec);
}

}  // namespace kibble::spec
