#pragma once

#include <cstdint>
#include <string_view>

#include "spec/spec.h"

namespace kibble {

/// Less text than this is soon learnt by heart.
inline constexpr std::int64_t kScarceTextBytes = 100'000;

/// Less than this cannot teach a model a language.
inline constexpr std::int64_t kSmallTextBytes = 1'000'000;

struct Sizing {
  Spec spec;
  std::string_view reason;
  int character_merges = 0;  // of the spec's vocabulary
};

/// An architecture that so much text can fill, and that fits a project on scratch.mit.edu. Its vocabulary
/// has room for the merges that make whole tokens of the text's characters, or of the commonest.
Sizing size_for(std::int64_t text_bytes, int character_merges = 0);

}  // namespace kibble
