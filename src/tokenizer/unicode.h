#pragma once

// Facts from the Unicode tables. A character is one code point in valid UTF-8.

#include <map>
#include <string>
#include <string_view>

namespace kibble::unicode {

using Spellings = std::map<std::string, std::string, std::less<>>;

char32_t code_point(std::string_view character);
std::string encode(char32_t code_point);
char32_t to_lower(char32_t code_point);

/// The normal forms NFC and NFD.
std::string composed(std::string_view text);
std::string decomposed(std::string_view text);

/// The characters that have a plain look-alike, each with its spelling in one to three ASCII characters:
/// accented and full-width Latin letters, ligatures, typographic punctuation and odd spaces.
const Spellings& look_alikes();

}  // namespace kibble::unicode
