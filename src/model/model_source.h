#pragma once

// What a user may mean by MODEL: a file, or a shipped model's name.

#include <string>

#include "support/files.h"

namespace kibble {

/// What a training run calls the model in its folder.
inline constexpr const char* kRunModelFile = "model.safetensors";

/// The bytes of a model file or, if no file has that name, of a shipped model.
std::string read_model_source(const Path& file_or_name);

/// Whether a model is meant, and no spec or tokenizer. `read_model_source` may still refuse it.
bool names_a_model(const Path& file_or_name);

}  // namespace kibble
