#include "tokenizer/statistics.h"

#include "support/ascii.h"
#include "tokenizer/characters.h"

namespace kibble {

TextStatistics measure_text(const Tokenizer& tokenizer, std::span<const std::string> documents) {
  TextStatistics counted;
  for (const std::string& document : documents) {
    counted.tokens += std::ssize(tokenizer.encode(document));
    bool after_space = true;
    for (const char byte : document) {
      const bool is_space = ascii::kWhitespace.find(byte) != std::string_view::npos;
      if (!is_continuation(byte)) ++counted.characters;
      if (after_space && !is_space) ++counted.words;
      after_space = is_space;
    }
  }
  return counted;
}

}  // namespace kibble
