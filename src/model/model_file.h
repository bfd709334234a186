#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/model.h"
#include "model/safetensors.h"
#include "support/files.h"

namespace kibble {

/// The metadata key that a file has if it also holds a chooser.
inline constexpr const char* kChooserKey = "chooser";

/// The bytes of a model file, which docs/formats.md describes. The same model always gives the same bytes.
/// `additions` has the metadata and tensors of anything that is stored beside the model.
std::string serialise_model(const Model& model, Safetensors additions = {});

/// Refuses bytes that are damaged, come from another tool, or have a newer format. The caller adds the file's
/// name to the message.
Model parse_model(std::string_view bytes);

void save_model(const Model& model, const Path& path);
Model read_model_file(const Path& path);

/// Guesses from the extension and the first bytes whether a file is meant to be a model.
bool looks_like_model_file(const Path& path);

/// Reads the tokenizer, alphabet and chat template that a model file or a checkpoint stores. Refuses them if
/// the graph cannot run with them.
Language stored_language(const std::map<std::string, std::string>& metadata, const Graph& graph);

}  // namespace kibble
