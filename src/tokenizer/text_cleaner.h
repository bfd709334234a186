#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "tokenizer/language.h"
#include "tokenizer/unicode.h"

namespace kibble {

/// The characters that a decomposed letter has after its first: accents, the vowels and final consonants of
/// Hangul, and the voicing marks of kana.
inline constexpr std::pair<char32_t, char32_t> kCombiningRanges[] = {
    {0x0300, 0x036F}, {0x1161, 0x11C2}, {0x3099, 0x309A}};
inline constexpr int kMostCombiningCharacters = 3;

/// Turns text as people type it into text that a model can read. docs/tokenizer.md gives the rules. The
/// blocks follow the same steps with the same table. `language` must outlive it.
class TextCleaner {
 public:
  explicit TextCleaner(const Language& language);

  /// What becomes of each character that has a look-alike, and of each decomposed letter of the alphabet.
  const unicode::Spellings& replacements() const { return replacements_; }

  /// A line break at the end of a story's prompt matters to how it goes on, so only a chat loses it.
  bool trims_line_breaks() const { return language_->is_chat(); }

  std::string clean(std::string_view text) const;

  /// Untrimmed, and with a space for each dropped character, since an emoji may be all that parts two words.
  std::string spaced(std::string_view text) const;

 private:
  /// Removes the first letter from `text`, and gives its replacement, which is empty if it is dropped.
  std::string_view take_letter(std::string_view& text) const;

  const Language* language_;
  unicode::Spellings replacements_;
};

}  // namespace kibble
