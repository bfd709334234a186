#include "trainer/recipe/stored_recipe.h"

#include <concepts>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "support/whole_number.h"
#include "trainer/recipe/choice_names.h"

namespace kibble {
namespace {

template <class Value>
nlohmann::json value_to_json(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return choice_name(value);
  } else {
    return value;
  }
}

template <class Value>
Value value_at(const nlohmann::json& object, const char* key) {
  const nlohmann::json& stored = object.at(key);
  if constexpr (std::is_enum_v<Value>) {
    if (const auto choice = find_choice<Value>(stored.get<std::string>())) return *choice;
    refuse("its {} is none that this version of kibble knows", key);
  } else if constexpr (std::integral<Value> && !std::same_as<Value, bool>) {
    return in_file(key, [&] { return whole_number<Value>(stored); });
  } else {
    return stored.get<Value>();
  }
}

template <class Value>
void read_if_present(const nlohmann::json& object, const char* key, std::optional<Value>& setting) {
  if (object.contains(key)) setting = value_at<Value>(object, key);
}

nlohmann::json reading_to_json(const ReadingOptions& reading) {
  return {{"fields", reading.fields},
          {"composes_unicode", reading.composes_unicode},
          {"joins_lines", reading.joins_lines},
          {"masks_contacts", reading.masks_contacts}};
}

ReadingOptions reading_in(const nlohmann::json& recipe) {
  if (!recipe.contains("reading")) return {.reads_as_first_release = true};
  const nlohmann::json& stored = recipe.at("reading");
  return {value_at<std::vector<std::string>>(stored, "fields"), value_at<bool>(stored, "composes_unicode"),
          value_at<bool>(stored, "joins_lines"), value_at<bool>(stored, "masks_contacts")};
}

}  // namespace

nlohmann::json recipe_to_json(const Recipe& recipe) {
  nlohmann::json object{{"data_hash", recipe.inputs.data},
                        {"requested_spec", recipe.inputs.spec},
                        {"base_model_hash", recipe.inputs.base_model},
                        {"steps", recipe.budget.steps},
                        {"seconds", recipe.budget.seconds},
                        {"stops_early", recipe.budget.stops_early},
                        {"device", choice_name(recipe.device)},
                        {"threads", recipe.threads},
                        {"checkpoint_every", recipe.checkpoint_every}};
  for_each_fixed_setting(
      recipe, [&](Setting, const char* key, auto, const auto& value) { object[key] = value_to_json(value); });
  if (!recipe.inputs.reading.reads_as_first_release)
    object["reading"] = reading_to_json(recipe.inputs.reading);
  return object;
}

StoredRecipe recipe_from_json(const nlohmann::json& object) {
  StoredRecipe stored{.inputs = {value_at<std::uint64_t>(object, "data_hash"),
                                 value_at<std::string>(object, "requested_spec"),
                                 value_at<std::uint64_t>(object, "base_model_hash"), reading_in(object)},
                      .budget = {value_at<std::int64_t>(object, "steps"), value_at<double>(object, "seconds"),
                                 value_at<bool>(object, "stops_early")}};
  read_if_present(object, "device", stored.settings.device);
  read_if_present(object, "threads", stored.settings.threads);
  read_if_present(object, "checkpoint_every", stored.settings.checkpoint_every);
  const Recipe unused;
  for_each_fixed_setting(unused, [&](Setting, const char* key, auto member, const auto&) {
    read_if_present(object, key, stored.settings.*member);
  });
  return stored;
}

}  // namespace kibble
