#include "model/model_file.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "graph/layers/build_graph.h"
#include "model/thinking.h"
#include "quant/bit_packing.h"
#include "quant/lanes.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/parse_file.h"
#include "support/users_json.h"

namespace kibble {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Decoding, max_tokens, temperature, top_k, top_p, repetition_penalty)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rounding, span, limit)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "kibble-model";
constexpr const char* kCache = "cache";

constexpr int kFirstVersion = 1;
constexpr int kVersionWithChooser = 2;
constexpr int kVersionWithGroups = 3;

/// The oldest version that has all that the file holds. An older kibble then refuses just the files that it
/// would misread, or whose chooser it would lose.
int format_version(const Model& model, const Safetensors& file) {
  if (has_groups(model)) return kVersionWithGroups;
  return file.metadata.contains(kChooserKey) ? kVersionWithChooser : kFirstVersion;
}

std::string scales_name(const Parameter& parameter) { return parameter.name + ".scales"; }

std::string float_dtype(WeightFormat format) { return fmt::format("F{}", stored_bits(format)); }

std::vector<std::int64_t> stored_shape(const Parameter& parameter) {
  const bool packed = is_quantised(parameter.format);
  return {parameter.stacked_rows(),
          packed ? packed_row_bytes(parameter.format, parameter.columns) : parameter.columns};
}

std::vector<std::int64_t> scales_shape(const Tensor& tensor) {
  if (tensor.group == 0) return {tensor.rows};
  return {tensor.rows, tensor.groups()};
}

Rounding read_rounding(const json& roundings, const std::string& name) {
  const json& stored = roundings.at(name);
  return in_file("the rounding of " + name, [&] {
    return Rounding{number_field(stored, "span", 0, kLongestSpan), number_field<int>(stored, "limit")};
  });
}

Decoding read_decoding(const json& stored) {
  const Decoding decoding{number_field<int>(stored, "max_tokens"),
                          number_field<double>(stored, "temperature"), number_field<int>(stored, "top_k"),
                          number_field<double>(stored, "top_p"),
                          number_field<double>(stored, "repetition_penalty")};
  return decoding.or_else({});
}

Tensor read_tensor(const SafetensorsView& file, const Parameter& parameter, const json& roundings) {
  Tensor tensor{parameter.format, parameter.stacked_rows(), parameter.columns};
  if (!is_quantised(tensor.format)) {
    tensor.values = file.finite_floats(parameter.name, float_dtype(tensor.format), stored_shape(parameter));
    return tensor;
  }
  const std::string_view bytes = file.entry(parameter.name, "U8", stored_shape(parameter)).bytes;
  tensor.levels = unpack_levels(tensor.format, tensor.rows, tensor.columns, bytes);
  tensor.rounding = read_rounding(roundings, parameter.name);
  const auto scales = file.entries.find(scales_name(parameter));
  if (tensor.format == WeightFormat::Int4 && scales != file.entries.end() && scales->second.shape.size() == 2)
    tensor.group = tensor.rounding.span;
  tensor.scales = file.finite_floats(scales_name(parameter), "F16", scales_shape(tensor));
  if (!lanes_of(tensor)) refuse("the rounding of {} would overflow its lanes", parameter.name);
  return tensor;
}

Model read_model(const SafetensorsView& file) {
  if (!file.metadata.contains("format") || file.field("format") != kFormat) {
    refuse(Remedy::NameTrainedModel, "it is not a kibble model");
  }
  file.require_version("format_version", kVersionWithGroups);
  Model model{.spec = parse_spec(file.field("spec"), "its spec")};
  model.graph = build_graph(model.spec);
  const json roundings = parse_users_json(file.field("rounding"));
  model.tensors.resize(model.graph.parameters().size());
  parallel_for(model.tensors.size(), [&](std::size_t i) {
    model.tensors[i] = read_tensor(file, model.graph.parameters()[i], roundings);
  });
  model.cache_rounding = read_rounding(roundings, kCache);
  if (model.cache_rounding.rounds() && !cache_lanes(model.cache_rounding)) {
    refuse("the rounding of its cache would overflow its lanes");
  }
  model.decoding = read_decoding(parse_users_json(file.field("decoding")));
  model.language = stored_language(file.metadata, model.graph);
  Thinking::of(model.spec, model.language);  // refuses a language without the token that ends thoughts
  return model;
}

}  // namespace

std::string serialise_model(const Model& model, Safetensors additions) {
  Safetensors file = std::move(additions);
  file.metadata.merge(model.language.to_metadata());
  json roundings{{kCache, model.cache_rounding}};
  for (std::size_t i = 0; i < model.tensors.size(); ++i) {
    const Parameter& parameter = model.graph.parameters()[i];
    const Tensor& tensor = model.tensors[i];
    if (is_quantised(tensor.format)) {
      file.entries[parameter.name] = {"U8", stored_shape(parameter), pack_levels(tensor)};
      file.entries[scales_name(parameter)] =
          Safetensors::Entry::from_floats("F16", scales_shape(tensor), tensor.scales);
      roundings[parameter.name] = tensor.rounding;
    } else {
      file.entries[parameter.name] =
          Safetensors::Entry::from_floats(float_dtype(tensor.format), stored_shape(parameter), tensor.values);
    }
  }
  file.metadata["format"] = kFormat;
  file.metadata["format_version"] = std::to_string(format_version(model, file));
  // The file holds the tokenizer itself, so its path is dropped: that would reveal the user's folder names to
  // whoever gets the file.
  Spec spec = model.spec;
  spec.tokenizer.pretrained = spec.tokenizer.pretrained.empty() ? "" : "tokenizer.json";
  file.metadata["spec"] = to_yaml(spec);
  file.metadata["rounding"] = roundings.dump();
  file.metadata["decoding"] = json(model.decoding).dump();
  return file.serialise();
}

Model parse_model(std::string_view bytes) {
  try {
    return read_model(SafetensorsView::parse(bytes));
  } catch (const json::exception& error) {
    refuse("its metadata is damaged: {}", cause_of(error));
  }
}

void save_model(const Model& model, const Path& path) { write_file(path, serialise_model(model)); }

Model read_model_file(const Path& path) { return parse_file(path, parse_model); }

bool looks_like_model_file(const Path& path) {
  if (lower_extension(path) == ".safetensors") return true;
  std::error_code missing;
  if (!is_regular_file(path, missing)) return false;
  std::string opening(Safetensors::kOpeningBytes, '\0');
  std::ifstream(path, std::ios::binary).read(opening.data(), std::ssize(opening));
  return Safetensors::opens(opening);
}

Language stored_language(const std::map<std::string, std::string>& metadata, const Graph& graph) {
  Language language = Language::from_metadata(metadata);
  if (language.tokenizer.size() > graph.vocabulary()) {
    refuse("its tokenizer has {} tokens, but its vocabulary only {}", language.tokenizer.size(),
           graph.vocabulary());
  }
  // These calls are made only because they refuse a missing special token.
  language.reply_ends();
  language.prompt_tokens("", "system");
  return language;
}

}  // namespace kibble
