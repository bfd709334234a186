#pragma once

#include "codegen/engine/storage.h"
#include "codegen/lower/layout.h"

namespace kibble::codegen {

/// A list that is only worked in, and needs no more than its length.
struct WorkingList {
  enum class Holds : std::uint8_t { Integers, Fractions };

  ir::NumberList list;
  int size;
  Holds holds = Holds::Fractions;
};

/// Those that the kernels work in.
std::vector<WorkingList> kernel_lists(const Machine& machine, const Layout& layout, int memory_size);

/// Emits what must run after loading, and after a stop, before any product.
void clear_sums(const Machine& machine);

/// Finds out whether the player lets a list grow past Scratch's limit.
struct ListTrial {
  ir::Callable run;  // ()
  ir::Boolean failed;
};

struct Loader {
  ir::Callable unload;  // () empties every list that loading fills
  ir::Callable step;    // () unpacks one piece; it goes on rightly after a script was stopped at any point
  ir::Boolean done;
  ir::Boolean intact;                   // once done: whether the words were the ones that were stored
  std::optional<ListTrial> list_trial;  // only where loading needs longer lists than Scratch has
};

Loader add_loader(ir::SpriteBuilder engine, const Image& image, Storage storage,
                  const std::vector<WorkingList>& working);

}  // namespace kibble::codegen
