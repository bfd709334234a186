#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "chooser/lexicon.h"

namespace kibble {

/// A vector for each common English word, which is close to those of words with a similar meaning.
class WordVectors {
 public:
  /// Parses the bytes of templates/chooser/word-vectors.safetensors.
  explicit WordVectors(std::string_view bytes);

  /// Forgets all but `count` words. It keeps those that are `used` first, and then the commonest. If it lacks
  /// most of those that are used, the text is not English, and it keeps none.
  void shrink(std::size_t count, const std::set<std::string>& used);

  /// The sum of the words' vectors, over the square root of their number.
  std::vector<double> features(std::span<const std::string> words) const;

  /// Folds a linear classifier of `features` into a score for each word and label. `weights` has a row for
  /// each label, and a column for each feature.
  Lexicon lexicon(std::span<const double> weights) const;

 private:
  std::vector<std::string> words_;  // the commonest first
  std::unordered_map<std::string, std::vector<float>> vectors_;
};

}  // namespace kibble
