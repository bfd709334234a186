#include "trainer/chooser/word_vectors.h"

#include <numeric>

#include "guard/lists.h"
#include "guard/word_filter.h"
#include "tests/support/helpers.h"

namespace kibble {
namespace {

using Words = std::vector<std::string>;

struct ShippedWordVectors : ::testing::Test {
  WordVectors vectors{read_file(testing::fixture("../templates/chooser/word-vectors.safetensors"))};
};

TEST_F(ShippedWordVectors, ShrinkToTheUsedWordsAndTheCommonest) {
  vectors.shrink(4, {"snooze", "dog", "xqzk"});
  EXPECT_EQ(vectors.lexicon({}).words, (Words{"a", "the", "dog", "snooze"}));
}

TEST_F(ShippedWordVectors, ShrinkToNothingForAnotherLanguage) {
  vectors.shrink(4, {"no", "tengo", "espada"});
  EXPECT_EQ(vectors.lexicon({}).words, Words{});
}

TEST_F(ShippedWordVectors, FoldIntoALexiconThatScoresAsTheirFeaturesDo) {
  std::vector<double> weights = vectors.features(Words{"dog"});
  for (double& weight : weights) weight *= 100;
  const Lexicon lexicon = vectors.lexicon(weights);
  const Words text{"my", "puppy", "barks", "xqzk"};
  const std::vector<double> features = vectors.features(text);
  const double exact = std::inner_product(weights.begin(), weights.end(), features.begin(), 0.0);
  EXPECT_GT(exact, 10 * lexicon.scale);
  EXPECT_NEAR(lexicon_scores(lexicon, 1, text).at(0), exact, lexicon.scale);
}

// A project lists the words where anyone can read them.
TEST_F(ShippedWordVectors, HaveNoWordThatTheGuardHides) {
  for (const std::string& word : vectors.lexicon({}).words) {
    WordFilter filter(standard_guard());
    const std::string shown = filter.push(word);
    EXPECT_EQ(shown + filter.finish(), word);
  }
}

}  // namespace
}  // namespace kibble
