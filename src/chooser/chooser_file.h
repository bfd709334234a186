#pragma once

// A chooser is stored in the file of the model that it reads, as docs/formats.md describes. It is no part of
// a Model, because it would be wrong as soon as that model's weights changed.

#include <optional>
#include <string>
#include <string_view>

#include "chooser/chooser.h"

namespace kibble {

/// The bytes of a file that holds the model and the chooser.
std::string serialise_with_chooser(const Model& model, const Chooser& chooser);

/// Reads the chooser, if there is one, from the bytes that `model` was parsed from. The caller adds the
/// file's name to any error.
std::optional<Chooser> parse_chooser(std::string_view bytes, const Model& model);

/// All that a model file holds.
struct ModelAndChooser {
  Model model;
  std::optional<Chooser> chooser;
};

/// The caller adds the file's name to any error.
ModelAndChooser parse_model_and_chooser(std::string_view bytes);

}  // namespace kibble
