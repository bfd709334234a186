#include "model/shipped.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.h"
#include "support/resources.h"

namespace kibble {
namespace {

/// A card is a title, an empty line, and a paragraph of one line.
std::string_view summary_of(std::string_view card) {
  constexpr std::string_view kLineEnds = "\r\n";
  card.remove_prefix(card.find_first_not_of(kLineEnds, card.find_first_of(kLineEnds)));
  return card.substr(0, card.find_first_of(kLineEnds));
}

std::vector<ShippedModel> list_shipped_models() {
  constexpr std::string_view kFolder = "models/";
  std::vector<ShippedModel> models;
  for (const auto& [path, bytes] : all_resources()) {
    if (!path.starts_with(kFolder) || !path.ends_with(".safetensors")) continue;
    const std::string_view stem = path.substr(0, path.rfind('.'));
    models.push_back({stem.substr(kFolder.size()), summary_of(resource(fmt::format("{}.md", stem))), bytes});
  }
  return models;
}

}  // namespace

const std::vector<ShippedModel>& shipped_models() {
  static const std::vector<ShippedModel> kModels = list_shipped_models();
  return kModels;
}

const ShippedModel* find_shipped_model(std::string_view name) {
  const auto found = std::ranges::find(shipped_models(), name, &ShippedModel::name);
  return found == shipped_models().end() ? nullptr : &*found;
}

std::string read_model_source(const Path& file_or_name) {
  std::error_code missing;
  if (is_regular_file(file_or_name, missing)) return read_file(file_or_name);
  // Even under a shipped model's name, this is more likely to mean the user's own.
  if (const Path trained = file_or_name / "model.safetensors"; exists(trained, missing)) {
    refuse("{}: it is a folder; name the model in it, {}", file_or_name.string(), trained.string());
  }
  if (const ShippedModel* shipped = find_shipped_model(file_or_name.string()))
    return std::string(shipped->bytes);
  if (file_or_name.has_extension() || file_or_name.has_parent_path()) return read_file(file_or_name);
  std::vector<std::string_view> names;
  for (const ShippedModel& model : shipped_models()) names.push_back(model.name);
  refuse("{}: it is neither a model file nor a shipped model ({})", file_or_name.string(),
         fmt::join(names, ", "));
}

}  // namespace kibble
