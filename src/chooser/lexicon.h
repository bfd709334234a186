#pragma once

// The part of a chooser that knows words which its examples lack. codegen/engine/lexicon.cpp does the same as
// blocks.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/language.h"

namespace kibble {

/// How much each of many words says for or against each label. It may have no words.
struct Lexicon {
  /// Only this many different words of a text are looked up.
  static constexpr int kMostWordsRead = 40;

  /// The largest magnitude of a level. A project can then write each as one base-64 digit.
  static constexpr int kLargestLevel = 31;

  std::vector<std::string> words;   // each in the letters a to z
  std::vector<std::int8_t> levels;  // a row for each word, and a column for each label
  int scale = 0;                    // the score that a level of 1 stands for
};

/// Cleans a typed text, and gives its first words in lower case. A word is a run of the letters A to Z, which
/// an apostrophe does not interrupt. Each is given once, or "ha ha ha ha" would get a confident label.
std::vector<std::string> lexicon_words(const Language& language, std::string_view text);

/// What the words add to each label's score: the sum of their scores, over the square root of their number.
/// A word that the lexicon lacks has scores of 0.
std::vector<double> lexicon_scores(const Lexicon& lexicon, std::size_t labels,
                                   std::span<const std::string> words);

}  // namespace kibble
