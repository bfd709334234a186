#pragma once

#include <string>

#include "model/model.h"
#include "model/safetensors.h"
#include "support/files.h"

namespace kibble {

/// The same model always gives the same bytes. docs/formats.md describes them.
void save_model(const Model& model, const Path& path);

/// From a file, or by a shipped model's name. Refuses one that is damaged, foreign or of a newer format.
Model load_model(const Path& file_or_name);

/// Likewise; the caller adds the file's name to a refusal.
Model parse_model(std::string_view bytes);

/// A model's or a checkpoint's. Refuses one that the graph cannot run with.
Language stored_language(const Safetensors& file, const Graph& graph);

}  // namespace kibble
