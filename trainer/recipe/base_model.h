#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace kibble {

/// A trained model that a run fine-tunes.
struct BaseModel {
  std::string name;  // what messages call it
  Model model;
  std::uint64_t file_hash = 0;
  bool had_chooser = false;  // whether its file also held a chooser, which a fine-tune cannot keep

  /// Whether it was taught to send a child in distress to a grown-up. Such a model is fine-tuned gently, and
  /// with safety replay, so that it does not forget that.
  bool is_safety_tuned = false;

  /// The hashes of files that this model has replaced. A run that was started from one of those may be
  /// resumed with this model as its base, since a resumed run takes its weights from its checkpoint.
  std::vector<std::uint64_t> earlier_file_hashes;

  /// Reads the bytes of a model file.
  static BaseModel parse(const std::string& name, std::string_view bytes);
};

}  // namespace kibble
