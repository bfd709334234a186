#pragma once

#include "codegen/engine/loader.h"
#include "codegen/lower/layout.h"

namespace kibble::codegen::selftest {

/// Stops every rig, and empties its lists.
inline constexpr const char* kTidyUp = "tidy up";

/// A hidden sprite that stands in for a model's engine: the same kernels and the same loader.
class Rig {
 public:
  Rig(ir::Project& project, const std::string& name, const Layout& layout, Storage storage);

  const Machine& machine() const { return machine_; }

  /// Call this once, before adding scripts.
  void add_loading(int memory_size);

  /// Adds a script that loads and then runs `body`, and gives what calls it from another sprite.
  ir::Body add_script(const std::string& message, const ir::Body& body) const;

  /// Emits the blocks that add a vector to the answers.
  void answer(const Vector& x) const;

 private:
  const Layout& layout_;
  Storage storage_;
  Machine machine_;
  std::optional<Loader> loader_;
};

}  // namespace kibble::codegen::selftest
