#pragma once

#include <string>

#include "model/model.h"
#include "trainer/data/corpus.h"

namespace kibble {

/// A packed model that a run goes on from.
struct BaseModel {
  std::string name;
  Model model;
};

/// The one that suits the data's kind: `stories`, or `chat`.
BaseModel shipped_base_for(const Corpus& corpus);

/// Whether the data looks like the English that a shipped model's tokenizer was learnt from.
bool looks_english(const Corpus& corpus, const Tokenizer& shipped);

}  // namespace kibble
