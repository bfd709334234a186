#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kibble {

/// Cuts text as GPT-2 does: into contractions, runs of letters, of digits or of other signs, each with the
/// space before it, and runs of whitespace. No token spans two words. Refuses text that is not UTF-8.
std::vector<std::string_view> split_words(std::string_view text);

/// Cuts out each digit, and then the text between them as `split_words` does.
std::vector<std::string_view> split_digits_and_words(std::string_view text);

void require_utf8(std::string_view text);

/// What `split_words` makes runs of.
enum class CharacterKind : std::uint8_t { Whitespace, Letter, Digit, Sign };

CharacterKind kind_of(std::string_view character);

/// For Scheme::Characters: whitespace, or the mark that stands for it.
bool parts_words(std::string_view character);

/// For Scheme::Characters: the text with a space in front, and a space for all that parts words.
std::string with_word_marks(std::string_view text);

/// Cuts such a text into runs of letters and digits, each with the space before it, and single signs.
std::vector<std::string_view> split_marked_words(std::string_view text);

/// False only if the character is certain to be no capital or small form of another.
bool may_have_case(std::string_view character);

}  // namespace kibble
