#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "guard/guard.h"

namespace kibble {

/// Hides the blocked words of a reply that arrives in pieces. A word is held back until it is complete, since
/// only then is "ass" known from "assistant". `guard` must outlive it.
class WordFilter {
 public:
  /// `prompt` is the text that the reply continues, whose last word the reply may complete.
  explicit WordFilter(const Guard& guard, std::string_view prompt = {});

  /// Takes whole characters, and gives those that may be shown now, with "*" for each hidden letter.
  std::string push(std::string_view text);

  /// Gives what was still held back.
  std::string finish();

 private:
  /// Whether this is a sign after a single letter. Letters that are spelled out, as in "C-A-T", are one word.
  bool may_join_letters(std::size_t place) const;

  /// Marks the letters to hide. Returns false if it waits for more words, which could complete a phrase.
  bool mark_blocked_words(bool may_wait);
  std::string release();

  const Guard* guard_;
  std::vector<std::string> characters_{""};  // held back
  std::vector<int> keys_{key::kGap};         // one for each of those
  std::size_t prompt_end_ = 0;               // the place of the key between prompt and reply, if it is held
};

}  // namespace kibble
