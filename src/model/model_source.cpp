#include "model/model_source.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "model/safetensors.h"
#include "model/shipped.h"
#include "spec/source.h"
#include "support/error.h"

namespace kibble {

std::string read_model_source(const Path& file_or_name) {
  std::error_code missing;
  if (is_regular_file(file_or_name, missing)) return read_file(file_or_name);
  // Even under a shipped model's name, this is more likely to mean the user's own.
  if (const Path trained = file_or_name / kRunModelFile; exists(trained, missing)) {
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

bool names_a_model(const Path& file_or_name) {
  if (lower_extension(file_or_name) == ".safetensors") return true;
  std::error_code missing;
  if (is_regular_file(file_or_name, missing)) {
    std::string opening(Safetensors::kOpeningBytes, '\0');
    std::ifstream(file_or_name, std::ios::binary).read(opening.data(), std::ssize(opening));
    return Safetensors::opens(opening);
  }
  const std::string name = file_or_name.string();
  // A run's folder is often named after the preset that it trains.
  if (std::ranges::count(spec::presets(), name, &spec::Preset::name) > 0) return false;
  return find_shipped_model(name) != nullptr || exists(file_or_name / kRunModelFile, missing);
}

}  // namespace kibble
