#include "tokenizer/text_cleaner.h"

#include <utf8.h>

#include <algorithm>

#include "tokenizer/characters.h"

namespace kibble {
namespace {

bool is_combining(std::string_view character) {
  if (!utf8::is_valid(character)) return false;
  const char32_t code = unicode::code_point(character);
  return std::ranges::any_of(kCombiningRanges,
                             [&](const auto& range) { return code >= range.first && code <= range.second; });
}

/// The first character, and the combining characters after it.
std::string_view first_cluster(std::string_view text) {
  std::string_view rest = text;
  take_character(rest);
  for (int count = 0; count < kMostCombiningCharacters && !rest.empty(); ++count) {
    std::string_view after = rest;
    if (!is_combining(take_character(after))) break;
    rest = after;
  }
  return text.substr(0, text.size() - rest.size());
}

/// Whether the training text had mostly straight quotes, judging by the tokens that were learnt from it. A
/// few curly ones put those in the alphabet, but teach the model little about them.
bool prefers_plain_punctuation(const Tokenizer& tokenizer) {
  int lead = 0;
  for (const Merge& merge : tokenizer.vocabulary().merges) {
    const std::string_view piece = tokenizer.bytes(merge.result);
    const auto has = [&](std::string_view quote) { return piece.find(quote) != piece.npos; };
    lead += int{has("'") || has("\"")} - int{has("’") || has("“") || has("”")};
  }
  return lead > 0;
}

/// The no-break space, and Unicode's block of General Punctuation.
bool is_typographic(std::string_view character) {
  const char32_t code = unicode::code_point(character);
  return code == 0xA0 || (code >= 0x2000 && code <= 0x206F);
}

}  // namespace

TextCleaner::TextCleaner(const Language& language)
    : language_(&language), replacements_(unicode::look_alikes()) {
  const bool prefers_plain = prefers_plain_punctuation(language.tokenizer);
  for (const std::string& character : language.alphabet.characters()) {
    const auto look_alike = replacements_.find(character);
    if (look_alike != replacements_.end() && !(prefers_plain && is_typographic(character)))
      look_alike->second = character;
    const std::string parts = unicode::decomposed(character);
    if (utf8::distance(parts.begin(), parts.end()) > 1 && first_cluster(parts) == parts)
      replacements_.emplace(parts, character);
  }
}

std::string_view TextCleaner::take_letter(std::string_view& text) const {
  if (const auto found = replacements_.find(first_cluster(text)); found != replacements_.end()) {
    text.remove_prefix(found->first.size());
    return found->second;
  }
  const std::string_view character = take_character(text);
  if (const auto found = replacements_.find(character); found != replacements_.end()) return found->second;
  return character != kReplacement && language_->alphabet.characters().contains(character) ? character : "";
}

std::string TextCleaner::spaced(std::string_view text) const {
  std::string spaced;
  while (!text.empty()) {
    const std::string_view letter = take_letter(text);
    spaced += letter.empty() ? " " : letter;
  }
  return spaced;
}

std::string TextCleaner::clean(std::string_view text) const {
  std::string cleaned;
  std::string spaces;  // These wait for the next letter, so that the text cannot end with them.
  bool after_dropped = false;
  while (!text.empty()) {
    const std::string_view letter = take_letter(text);
    if (letter == " " || letter == "\t" || (trims_line_breaks() && (letter == "\n" || letter == "\r"))) {
      if (after_dropped) spaces.clear();  // An emoji between two words leaves one space.
      spaces += letter;
    } else if (!letter.empty()) {
      if (!cleaned.empty()) cleaned += spaces;
      cleaned += letter;
      spaces.clear();
    }
    after_dropped = letter.empty();
  }
  return cleaned;
}

}  // namespace kibble
