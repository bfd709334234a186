#pragma once

// The name of each choice among a run's settings, as checkpoints store it and users type it.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "trainer/recipe/settings.h"

namespace kibble {

/// Each overload lists the names of one enum's values in their order. The argument only selects the overload.
constexpr std::array<std::string_view, 3> choice_names(TrainingDevice) { return {"auto", "cpu", "cuda"}; }
constexpr std::array<std::string_view, 2> choice_names(TrainingPrecision) { return {"auto", "fp32"}; }
constexpr std::array<std::string_view, 2> choice_names(Schedule) { return {"stable", "cosine"}; }
constexpr std::array<std::string_view, 2> choice_names(Optimiser) { return {"muon", "adamw"}; }
constexpr std::array<std::string_view, 2> choice_names(TrainableSet) { return {"all", "mixers"}; }

template <class Choice>
std::string_view choice_name(Choice choice) {
  return choice_names(choice).at(static_cast<std::size_t>(choice));
}

template <class Choice>
std::optional<Choice> find_choice(std::string_view name) {
  const auto names = choice_names(Choice{});
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Choice>(found - names.begin()));
}

}  // namespace kibble
