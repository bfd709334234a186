#pragma once

#include <optional>
#include <string>

#include "model/model.h"
#include "trainer/data/corpus.h"

namespace kibble {

/// A packed model that a run goes on from.
struct BaseModel {
  std::string name;
  Model model;
};

/// The shipped model to fine-tune, if the data is small and in English.
std::optional<BaseModel> shipped_base_for(const Corpus& corpus);

}  // namespace kibble
