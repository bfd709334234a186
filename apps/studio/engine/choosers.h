#pragma once

#include "apps/studio/engine/page.h"
#include "model/model.h"

namespace kibble::studio {

/// Returns the labelled texts of a table, for the page to show and edit.
Json read_examples(const Json& request);

/// Fits a chooser to a file of examples, with the help of a file of word vectors. It sends the new model
/// file, and returns how well it chooses.
Json fit_to_examples(const Model& base, const Json& request, Page page);

}  // namespace kibble::studio
