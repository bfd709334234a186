#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kibble {

struct TextLine {
  std::string text;   // without the whitespace around it
  std::string place;  // such as "words.txt:12", for messages
};

/// The lines of a small file that a user has edited, without empty lines and comments, which start with "#".
/// Refuses text that is not UTF-8.
std::vector<TextLine> text_lines(std::string_view file, const std::string& name);

}  // namespace kibble
