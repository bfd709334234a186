#pragma once

#include "codegen/engine/storage.h"
#include "codegen/kernels/store.h"
#include "guard/lists.h"
#include "model/model.h"

namespace kibble::codegen {

/// The choices that change a project's size and speed, and never its tokens.
struct Plan {
  Tile tile;
  Storage storage = Storage::Hex;
  int list_size = 1 << 25;  // JavaScript engines keep longer arrays in a slower form
};

/// The whole pipeline, from a model to the blocks of its engine. A context of 0 is the model's own.
ir::Project compile(const Model& model, const Plan& plan, int context = 0,
                    const Guard& guard = standard_guard());

}  // namespace kibble::codegen
