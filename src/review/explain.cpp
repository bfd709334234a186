#include "review/explain.h"

#include <map>

#include "spec/schema.h"
#include "support/error.h"
#include "support/wording.h"

namespace kibble::spec {
namespace {

void add(Share& share, const Parameter& parameter) {
  share.parameters += parameter.trained_size();
  share.bytes += stored_bytes(parameter.format, parameter.stacked_rows(), parameter.columns);
}

std::string describe(const FeedForward& ffn) {
  const std::string network = fmt::format("{} {}", kActivationNames[activation_index(ffn)], ffn.hidden);
  if (!ffn.experts) return network;
  const std::string shared = ffn.experts->shared > 0 ? fmt::format(" + {} shared", ffn.experts->shared) : "";
  return fmt::format("{} of {}{} experts, {}", ffn.experts->top_k, ffn.experts->routed, shared, network);
}

std::string describe(const Layer& layer) {
  std::string text(name_of(layer.mixer.type, kMixerNames));
  if (!layer.mixer.branches.empty())
    text += fmt::format(", {} of {} mixers", layer.mixer.top_k, layer.mixer.branches.size());
  const Attention& attention = layer.mixer.attention;
  if (attention.window) text += fmt::format(", window {}", *attention.window);
  if (attention.latent_width) text += fmt::format(", latent {}", *attention.latent_width);
  if (attention.qk_norm) text += ", QK norm";
  text += fmt::format("; {}; {}{}", describe(layer.ffn),
                      layer.norm.position == Norm::Position::Post ? "post-" : "",
                      name_of(layer.norm.type, kNormNames));
  if (layer.residual.type == Residual::Type::Parallel) text += "; parallel residual";
  if (layer.residual.scaling != 1) text += fmt::format("; scaled by {}", layer.residual.scaling);
  if (layer.memory) text += "; memory";
  if (layer.depth_gate) text += fmt::format("; for {:g}% of tokens", 100 * layer.depth_gate->capacity);
  if (layer.shape_change) text += fmt::format("; to width {}", layer.shape_change->width);
  return text;
}

std::string describe_head(const Spec& spec) {
  const char* weights = spec.tied ? "tied to the embedding" : "its own weights";
  return fmt::format("{}{}{}{}", spec.head_hidden ? fmt::format("gelu {}; ", *spec.head_hidden) : "",
                     spec.final_norm ? "final norm; " : "", spec.head_projects ? weights : "no projection",
                     spec.head_bias ? "; bias" : "");
}

/// For each layer, a note that says which loop or parallel stream it is in, if any.
std::vector<std::string> arrangements(const Spec& spec) {
  std::vector<std::string> notes;
  for (const auto& [parallel, loop] : spec.stages) {
    if (!parallel) {
      notes.push_back(loop ? fmt::format("; {} {} steps", loop->steps, name_of(loop->method, kLoopNames))
                           : "");
      continue;
    }
    for (std::size_t i = 0; i < parallel->streams.size(); ++i) {
      notes.insert(notes.end(), parallel->streams[i], fmt::format("; stream {}", i));
    }
    notes.back() += fmt::format("; merge by {}", name_of(parallel->merge, kMergeNames));
  }
  return notes;
}

}  // namespace

std::vector<Share> shares_by_part(const Spec& spec, const Outline& outline) {
  constexpr std::string_view kLayers = "layers.";
  const std::vector<std::string> notes = arrangements(spec);
  std::vector<Share> shares{{"embedding", fmt::format("{} tokens, width {}", spec.vocabulary, spec.width)}};

  if (spec.window > 1) shares[0].description += fmt::format(", window {}", *spec.window);
  for (std::size_t i = 0; i < spec.layers.size(); ++i) {
    shares.push_back({fmt::format("layer {}", i), describe(spec.layers[i]) + notes.at(i)});
  }
  shares.push_back({"head", describe_head(spec)});
  for (const Parameter& parameter : outline.parameters) {
    if (parameter.name.starts_with(kLayers)) {
      add(shares.at(1 + std::stoul(parameter.name.substr(kLayers.size()))), parameter);
    } else {
      add(parameter.role == Role::Embedding ? shares.front() : shares.back(), parameter);
    }
  }
  return shares;
}

std::vector<Share> shares_by_role(const Outline& outline) {
  std::map<std::pair<Role, WeightFormat>, Share> groups;
  for (const Parameter& parameter : outline.parameters)
    add(groups[{parameter.role, parameter.format}], parameter);
  std::vector<Share> shares;
  for (auto& [group, share] : groups) {
    share.name = role_name(group.first);
    share.description = format_name(group.second);
    if (group.second != WeightFormat::Ternary) share.description += "-bit";
    shares.push_back(share);
  }
  return shares;
}

std::int64_t weight_bytes(const Outline& outline) {
  Share all;
  for (const Parameter& parameter : outline.parameters) add(all, parameter);
  return all.bytes;
}

std::string describe_thinking(const Spec& spec) {
  const Phase& thoughts = spec.phases.front();
  return fmt::format("Thinks for {}{}, which are {} and end with {}; then answers in up to {}",
                     spec.transition.type == Transition::Type::SpecialToken ? "up to " : "",
                     counted(thoughts.max_tokens, "token"), thoughts.visible ? "shown" : "hidden",
                     spec.transition.token, counted(spec.phases.back().max_tokens, "token"));
}

}  // namespace kibble::spec
