#pragma once

#include "support/files.h"
#include "tokenizer/tokenizer.h"

namespace kibble {

/// From llama2.c's .bin, a model, or else Hugging Face's tokenizer.json or its folder.
Tokenizer load_tokenizer(const Path& path);

/// Refuses, for a tokenizer.json, a name that `load_tokenizer` would take for another kind of file.
void check_tokenizer_name(const Path& path);

/// The one tokenizer.json or tok*.bin in the checkpoint's folder that has this many tokens.
Path find_tokenizer_beside(const Path& checkpoint, int vocabulary_size);

}  // namespace kibble
