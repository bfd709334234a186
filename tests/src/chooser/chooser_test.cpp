#include <array>
#include <cmath>
#include <numeric>

#include "chooser/chooser_file.h"
#include "chooser/ridge.h"
#include "model/model_file.h"
#include "tests/support/helpers.h"
#include "tests/support/random_model.h"

namespace kibble {
namespace {

TEST(Ridge, SolvesAProblemWithOneFeature) {
  // The weight is sum(w x y) / (sum(w x x) + penalty).
  const std::vector<RidgeExample> examples{{{2}, 0, 1}, {{1}, -1, 0.5}};
  EXPECT_NEAR(fit_ridge(examples, 1, 0.5).weights.at(0), 0.4, 1e-12);
}

TEST(Ridge, LeftOutScoresAreThoseOfAFitWithoutTheExample) {
  std::vector<RidgeExample> examples;
  for (int i = 0; i < 9; ++i)
    examples.push_back({{std::sin(i), std::cos(3 * i), std::sin(i * i)}, i % 3 - 1, i % 2 == 0 ? 1 : 0.3});
  const RidgeFit fit = fit_ridge(examples, 2, 0.7);
  for (int i = 0; i < std::ssize(examples); ++i) {
    std::vector<RidgeExample> others = examples;
    others.erase(others.begin() + i);
    const std::vector<double> weights = fit_ridge(others, 2, 0.7).weights;
    const std::vector<double>& x = examples[i].features;
    for (int label = 0; label < 2; ++label) {
      EXPECT_NEAR(fit.left_out_scores[i][label],
                  std::inner_product(x.begin(), x.end(), weights.begin() + 3 * label, 0.0), 1e-12);
    }
  }
}

TEST(Lexicon, ReadsTheFirstDifferentWordsOfTheCleanedText) {
  const Language language = testing::random_model().language;
  EXPECT_EQ(lexicon_words(language, "Don\u2019t EAT 2 caf\u00e9-buns! Eat!"),
            (std::vector<std::string>{"dont", "eat", "cafe", "buns"}));
  std::string text;
  for (int i = 0; i < 41; ++i) text += std::string(i + 1, 'a') + " ";
  EXPECT_EQ(lexicon_words(language, text).back(), std::string(40, 'a'));
}

TEST(Lexicon, DividesTheScoresByTheRootOfTheNumberOfWords) {
  const Lexicon lexicon{{"yeah", "nope"}, {31, -31, -2, 9}, 10};
  const std::vector<std::string> words{"nope", "um", "yeah", "well"};
  EXPECT_EQ(lexicon_scores(lexicon, 2, words), (std::vector<double>{145, -110}));
  EXPECT_EQ(lexicon_scores(lexicon, 2, {}), (std::vector<double>{0, 0}));
}

struct ChooserFile : ::testing::Test {
  Model model = testing::random_model();
  Chooser chooser{.probe = {layer_outputs(model.graph), {70, 80}, 0, 0, 20},
                  .labels = {"yes", "no"},
                  .centre = std::vector<float>(126, -7),
                  .weights = std::vector<float>(252, 3),
                  .threshold = 150,
                  .lexicon = {{"yeah", "nope"}, {31, -31, -2, 9}, 17}};
  std::string bytes = serialise_with_chooser(model, chooser);
};

TEST_F(ChooserFile, KeepsBothTheModelAndTheChooser) {
  EXPECT_EQ(serialise_model(parse_model(bytes)), serialise_model(model));
  EXPECT_EQ(serialise_with_chooser(model, parse_chooser(bytes, model).value()), bytes);
  EXPECT_FALSE(parse_chooser(serialise_model(model), model));
}

TEST_F(ChooserFile, AloneHasTheSecondVersion) {
  EXPECT_EQ(Safetensors::parse(bytes).field("format_version"), "2");
  EXPECT_EQ(Safetensors::parse(serialise_model(model)).field("format_version"), "1");
}

TEST_F(ChooserFile, IsRefusedIfItDoesNotSuitTheModel) {
  const std::vector<std::array<std::string, 3>> cases{
      {"layers.0", "layers.9", "its hidden states are not those of the model"},
      {"[70,80]", "[70]", "its cue is too short"},
      {"[70,80]", "[70,301]", "its cue has a token that the model lacks"},
      {R"("opening":0)", R"("opening":1)", "its opening of 1 is out of range"},
      {R"("closing":0)", R"("closing":2)", "its closing of 2 is out of range"},
      {":20", ":2", "its longest_input of 2 is out of range"},
      {":20", ":41", "its longest_input of 41 is out of range"},
      {R"("yes")", R"("")", "a label is missing"},
      {R"("yes")", R"("yes","maybe")", "chooser.weights"},
      {"yeah", "Yeah", "one of its words is not in the letters a to z"},
      {R"("yeah")", R"("yeah","yep")", "chooser.word_levels"},
      {"{", "[", "its chooser is damaged"}};
  for (const auto& [from, to, cause] : cases) {
    Safetensors file = Safetensors::parse(bytes);
    std::string& stored = file.metadata.at("chooser");
    stored.replace(stored.find(from), from.size(), to);
    EXPECT_TRUE(testing::refuses([&] { parse_chooser(file.serialise(), model); }, cause));
  }
  chooser.lexicon.levels.front() = 32;
  EXPECT_TRUE(testing::refuses([&] { parse_chooser(serialise_with_chooser(model, chooser), model); },
                               "a word's score is out of range"));
}

}  // namespace
}  // namespace kibble
