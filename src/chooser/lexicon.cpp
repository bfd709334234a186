#include "chooser/lexicon.h"

#include <algorithm>
#include <cmath>

#include "support/ascii.h"
#include "tokenizer/text_cleaner.h"

namespace kibble {

std::vector<std::string> lexicon_words(const Language& language, std::string_view text) {
  std::vector<std::string> words;
  std::string word;
  for (const char letter : ascii::lower_case(TextCleaner(language).clean(text)) + ' ') {
    if (letter >= 'a' && letter <= 'z') {
      word += letter;
    } else if (letter != '\'') {
      if (!word.empty() && words.size() < Lexicon::kMostWordsRead && std::ranges::count(words, word) == 0)
        words.push_back(word);
      word.clear();
    }
  }
  return words;
}

std::vector<double> lexicon_scores(const Lexicon& lexicon, std::size_t labels,
                                   std::span<const std::string> words) {
  std::vector<double> scores(labels);
  for (const std::string& word : words) {
    const auto row = std::ranges::find(lexicon.words, word) - lexicon.words.begin();
    if (row == std::ssize(lexicon.words)) continue;
    for (std::size_t label = 0; label < labels; ++label)
      scores[label] += lexicon.levels[row * labels + label];
  }
  if (!words.empty()) {
    for (double& score : scores) score = score * lexicon.scale / std::sqrt(words.size());
  }
  return scores;
}

}  // namespace kibble
