#include "convert/huggingface/write_folder.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "convert/huggingface/chat.h"
#include "convert/huggingface/names.h"
#include "convert/huggingface/write_weights.h"

namespace kibble::huggingface {
namespace {

using nlohmann::json;

/// Recovers theta and the linear factor from the graph's RoPE frequencies. These form a geometric series
/// under every kind of scaling.
json rope_config(const Graph& graph) {
  const auto node = std::ranges::find_if(
      graph.nodes(), [](const Node& any) { return std::holds_alternative<op::Rope>(any.op); });
  const std::vector<double>& frequencies = std::get<op::Rope>(node->op).frequencies;
  const double ratio = frequencies.size() > 1 ? frequencies[0] / frequencies[1] : 1;
  json config{{"rope_theta", static_cast<float>(std::pow(ratio, frequencies.size()))}};
  if (frequencies[0] != 1) config["rope_scaling"] = {{"rope_type", "linear"}, {"factor", 1 / frequencies[0]}};
  return config;
}

json family_config(const Spec& spec, const Architecture& architecture) {
  if (architecture.type == Architecture::Type::Llama) {
    return {{"model_type", "llama"},
            {"architectures", {"LlamaForCausalLM"}},
            {"attention_bias", architecture.attention_bias},
            {"mlp_bias", architecture.ffn_bias}};
  }
  if (architecture.type == Architecture::Type::Mistral) {
    return {{"model_type", "mistral"},
            {"architectures", {"MistralForCausalLM"}},
            {"sliding_window", *architecture.window}};
  }
  const spec::Experts experts = architecture.experts.value_or(spec::Experts{.routed = 1, .top_k = 1});
  json config{{"model_type", "qwen2_moe"},
              {"architectures", {"Qwen2MoeForCausalLM"}},
              {"use_sliding_window", architecture.window.has_value()},
              {"qkv_bias", architecture.attention_bias},
              {"num_experts", experts.routed},
              {"num_experts_per_tok", experts.top_k},
              {"norm_topk_prob", experts.top_k > 1},
              {"moe_intermediate_size", architecture.expert_width},
              {"shared_expert_intermediate_size", architecture.shared_width},
              {"mlp_only_layers", json::array()}};
  if (architecture.window) config["sliding_window"] = *architecture.window;
  if (spec.width % kGroupedRowUnit != 0) config["experts_implementation"] = "eager";
  for (std::size_t i = 0; i < architecture.layers.size(); ++i) {
    const spec::Layer& layer = spec.layers[architecture.layers[i]];
    config["layer_types"].push_back(layer.mixer.attention.window ? "sliding_attention" : "full_attention");
    if (!layer.ffn.experts) config["mlp_only_layers"].push_back(i);
  }
  return config;
}

json model_config(const Model& model, const Architecture& architecture) {
  const Spec& spec = model.spec;
  const spec::Layer& first = spec.layers.front();
  json config{{"hidden_size", spec.width},
              {"intermediate_size", architecture.dense_width},
              {"num_hidden_layers", architecture.layers.size()},
              {"num_attention_heads", spec.heads},
              {"num_key_value_heads", spec.kv_heads},
              {"vocab_size", spec.vocabulary},
              {"max_position_embeddings", spec.context},
              {"tie_word_embeddings", architecture.tied},
              {"rms_norm_eps", first.norm.epsilon},
              {"hidden_act",
               std::ranges::find(kActivations, first.ffn.activation, &ActivationName::activation)->in_config},
              {"bos_token_id", model.language.start_token()},
              {"eos_token_id", model.language.end_token()},
              {"torch_dtype", "float32"}};
  if (spec.head_dim) config["head_dim"] = *spec.head_dim;
  config.update(rope_config(model.graph));
  config.update(family_config(spec, architecture));
  return config;
}

json generation_config(const Model& model) {
  const Decoding& decoding = model.decoding;
  const std::vector<int> ends = model.language.reply_ends();
  json config{{"bos_token_id", model.language.start_token()},
              {"eos_token_id", std::set(ends.begin(), ends.end())},
              {"max_new_tokens", decoding.max_tokens},
              {"repetition_penalty", decoding.repetition_penalty}};
  if (decoding.temperature > 0) {
    config.update({{"do_sample", true},
                   {"temperature", decoding.temperature},
                   {"top_k", decoding.top_k},
                   {"top_p", decoding.top_p}});
  } else {
    config["do_sample"] = false;
  }
  return config;
}

/// The tokenizer.json, with a post-processor that prepends the start token, as kibble does.
json tokenizer_with_start(const Language& language) {
  json tokenizer = json::parse(language.tokenizer.to_json());
  if (!language.opens_prompts()) return tokenizer;
  const std::string& start = language.tokenizer.spelling(language.start_token());
  const auto piece = [](const char* kind, const std::string& id) {
    return json{{kind, {{"id", id}, {"type_id", 0}}}};
  };
  json& step = tokenizer["post_processor"];
  step["type"] = "TemplateProcessing";
  step["single"] = json::array({piece("SpecialToken", start), piece("Sequence", "A")});
  step["pair"] = json::array({piece("SpecialToken", start), piece("Sequence", "A"), piece("Sequence", "B")});
  step["special_tokens"][start] = {{"id", start}, {"ids", {language.start_token()}}, {"tokens", {start}}};
  return tokenizer;
}

json tokenizer_config(const Model& model) {
  const Language& language = model.language;
  json config{{"tokenizer_class", "PreTrainedTokenizerFast"},
              {"bos_token", language.tokenizer.spelling(language.start_token())},
              {"eos_token", language.tokenizer.spelling(language.end_token())},
              {"model_max_length", model.spec.context},
              {"model_input_names", json::array({"input_ids", "attention_mask"})},
              {"clean_up_tokenization_spaces", false}};
  if (language.chat) config["chat_template"] = write_chat_template(*language.chat, language);
  return config;
}

}  // namespace

Folder write_folder(const Model& model) {
  const Architecture architecture = choose_architecture(model.spec);
  const json config = model_config(model, architecture);
  Folder folder{config["architectures"][0]};
  const auto add = [&](const char* name, const json& contents) {
    folder.files[name] = contents.dump(2) + "\n";
  };
  add(kConfigFile, config);
  add(kGenerationFile, generation_config(model));
  add(kTokenizerFile, tokenizer_with_start(model.language));
  add(kTokenizerConfigFile, tokenizer_config(model));
  folder.files[kWeightsFile] = write_weights(model, architecture).serialise();
  return folder;
}

}  // namespace kibble::huggingface
