#pragma once

// Text helpers that know only ASCII, and so need no locale and leave the rest of UTF-8 alone.

#include <algorithm>
#include <string>
#include <string_view>

namespace kibble::ascii {

inline constexpr std::string_view kWhitespace = " \t\n\r\f\v";

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

}  // namespace kibble::ascii
