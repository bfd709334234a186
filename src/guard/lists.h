#pragma once

#include <string>
#include <vector>

#include "guard/guard.h"
#include "support/text_lines.h"

namespace kibble {

/// The file of the screen's texts, and the name of the safety reply in it.
inline constexpr const char* kEnglishWordsFile = "templates/screen/words.txt";
inline constexpr std::string_view kSafetyReplyKey = "safety reply";

/// With the lists in templates/guard/, whose comments give the format, and the English safety reply.
const Guard& standard_guard();

/// These add a user's lines in that format. They refuse a line that could never match.
void add_blocked_words(Guard& guard, const std::vector<TextLine>& lines);
void add_distress_phrases(Guard& guard, const std::vector<TextLine>& lines);

}  // namespace kibble
