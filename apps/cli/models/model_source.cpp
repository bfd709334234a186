#include "apps/cli/models/model_source.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "apps/cli/models/shipped.h"
#include "model/model_file.h"
#include "spec/source.h"
#include "support/error.h"

namespace kibble {
namespace {

/// The shipped model that the user means, or null if they mean a file. Refuses what can be neither.
const ShippedModel* shipped_model_meant_by(const Path& file_or_name) {
  std::error_code missing;
  if (is_regular_file(file_or_name, missing)) return nullptr;
  // A run's folder is more likely to be meant than a shipped model of the same name.
  if (const Path trained = file_or_name / kRunModelFile; exists(trained, missing)) {
    refuse("{}: it is a folder; name the model in it, {}", file_or_name.string(), trained.string());
  }
  if (const ShippedModel* shipped = find_shipped_model(file_or_name.string())) return shipped;
  if (file_or_name.has_extension() || file_or_name.has_parent_path()) return nullptr;
  std::vector<std::string_view> names;
  for (const ShippedModel& model : shipped_models()) names.push_back(model.name);
  refuse("{}: it is neither a model file nor a shipped model ({})", file_or_name.string(),
         fmt::join(names, ", "));
}

}  // namespace

std::string read_model_source(const Path& file_or_name) {
  const ShippedModel* shipped = shipped_model_meant_by(file_or_name);
  return shipped == nullptr ? read_file(file_or_name) : std::string(shipped->bytes);
}

Model load_model(const Path& file_or_name) {
  const ShippedModel* shipped = shipped_model_meant_by(file_or_name);
  return shipped == nullptr ? read_model_file(file_or_name) : parse_model(shipped->bytes);
}

ModelAndChooser load_model_and_chooser(const Path& file_or_name) {
  const std::string bytes = read_model_source(file_or_name);
  return in_file(file_or_name.string(), [&] { return parse_model_and_chooser(bytes); });
}

TokenizerFile load_tokenizer(const Path& file_or_name) {
  std::error_code missing;
  const bool is_shipped =
      names_shipped_model(file_or_name) && !exists(file_or_name / "tokenizer.json", missing);
  if (!is_shipped) return read_tokenizer_file(file_or_name);
  return {file_or_name, load_model(file_or_name).language.tokenizer};
}

bool names_shipped_model(const Path& file_or_name) {
  std::error_code missing;
  return find_shipped_model(file_or_name.string()) != nullptr && !is_regular_file(file_or_name, missing);
}

bool names_a_model(const Path& file_or_name) {
  if (looks_like_model_file(file_or_name)) return true;
  std::error_code missing;
  if (is_regular_file(file_or_name, missing)) return false;
  const std::string name = file_or_name.string();
  // A run's folder is often named after the preset that it trains.
  if (std::ranges::count(spec::presets(), name, &spec::Preset::name) > 0) return false;
  return find_shipped_model(name) != nullptr || exists(file_or_name / kRunModelFile, missing);
}

}  // namespace kibble
