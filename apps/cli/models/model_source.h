#pragma once

// What a user may mean by MODEL: a file, or a shipped model's name.

#include <optional>
#include <string>

#include "chooser/chooser_file.h"
#include "convert/tokenizer_file.h"
#include "model/model.h"
#include "support/files.h"

namespace kibble {

/// What a training run calls the model in its folder.
inline constexpr const char* kRunModelFile = "model.safetensors";

/// The bytes of a model file or, if no file has that name, of a shipped model.
std::string read_model_source(const Path& file_or_name);

/// Loads the model file of that name or, if there is none, the shipped model.
Model load_model(const Path& file_or_name);

/// Loads a model as `load_model` does, and its chooser if it has one.
ModelAndChooser load_model_and_chooser(const Path& file_or_name);

/// Loads any file that `read_tokenizer_file` takes or, if there is none, a shipped model's tokenizer.
TokenizerFile load_tokenizer(const Path& file_or_name);

/// Whether this is the name of a shipped model, and no file of that name hides it.
bool names_shipped_model(const Path& file_or_name);

/// Whether the user means a model rather than a spec. `load_model` may still refuse it.
bool names_a_model(const Path& file_or_name);

}  // namespace kibble
