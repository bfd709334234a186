#include "compress/compress.h"

#include <cmath>

#include "compress/calibrate.h"
#include "compress/loss.h"
#include "compress/smooth.h"
#include "convert/import.h"
#include "convert/tokenizer_file.h"
#include "quant/quantiser.h"
#include "runtime/score.h"
#include "tests/support/helpers.h"

namespace kibble {
namespace {

/// With GQA, biases and a head of its own.
Model float_fixture() { return import_model(testing::fixture("huggingface/biased")).model; }

Tensor& tensor_named(Model& model, std::string_view name) {
  const auto& parameters = model.graph.parameters();
  return model.tensors.at(std::ranges::find(parameters, name, &Parameter::name) - parameters.begin());
}

/// The RMS difference between two models' logits.
double logit_gap(const Model& left, const Model& right) {
  constexpr int kLength = 40;
  Executor first(left, kLength);
  Executor second(right, kLength);
  double squares = 0;
  for (int position = 0; position < kLength; ++position) {
    const auto these = first.feed(260 + position, position);
    const auto those = second.feed(260 + position, position);
    for (std::size_t i = 0; i < these.size(); ++i) squares += std::pow(these[i] - those[i], 2);
  }
  return std::sqrt(squares / kLength / left.graph.vocabulary());
}

/// The same function, with one input of the attention 3,000 times as large.
Model with_outlier(Model model) {
  tensor_named(model, "layers.0.attention.norm").values[3] *= 3000;
  for (const char* name :
       {"layers.0.attention.query", "layers.0.attention.key", "layers.0.attention.value"}) {
    Tensor& weights = tensor_named(model, name);
    for (int row = 0; row < weights.rows; ++row) weights.values[row * weights.columns + 3] /= 3000;
  }
  return model;
}

TEST(SmoothOutliers, KeepsTheFunction) {
  const Model model = with_outlier(float_fixture());
  Model smoothed = model;
  smooth_outliers(smoothed, SampleSource(model, {}).take(64));
  EXPECT_NE(smoothed.tensors.back().values, model.tensors.back().values);
  EXPECT_LT(logit_gap(model, smoothed), 1e-5);
}

TEST(Compress, AnOutlyingInputDoesNotSpoilTheOthers) {
  const Model model = with_outlier(float_fixture());
  const auto gap = [&](int tokens) {
    return logit_gap(model, compress(model, {WeightFormat::Int8, {"The old tree"}, tokens}).model);
  };
  EXPECT_LT(gap(512), gap(0) / 5);
}

TEST(Compress, TakesMoreBitsIfFewerCostTooMuch) {
  const Model model = with_outlier(float_fixture());
  const Compressed chosen = compress(model, {.calibration_tokens = 0});
  EXPECT_GT(compress(model, {.format = WeightFormat::Int4, .calibration_tokens = 0}).rise(), kAcceptedRise);
  EXPECT_GT(stored_bits(chosen.format), 4);
  EXPECT_LE(chosen.rise(), kAcceptedRise);
}

TEST(Calibrate, BeatsPlainRoundingInEveryFormat) {
  Model model = float_fixture();
  std::fill_n(tensor_named(model, "layers.0.ffn.up").values.begin(), model.spec.width, 0);
  const std::vector<CalibrationSample> samples = SampleSource(model, {}).take(1024);
  for (const char* bits : {"1", "ternary", "2", "3", "4"}) {
    const WeightFormat format = parse_format(bits).value();
    const Model plain = compress(model, {format, {"The old tree"}, 0, 0}).model;
    const Model calibrated = calibrate(model, plain, samples, [](double) {});
    EXPECT_LT(logit_gap(model, calibrated), 0.95 * logit_gap(model, plain)) << bits;
    for (const Tensor& tensor : calibrated.tensors) {
      for (const float level : tensor.levels) ASSERT_EQ(level_grid(format).nearest(level), level) << bits;
      for (const float scale : tensor.scales) ASSERT_EQ(round_to_half(scale), scale) << bits;
    }
  }
}

TEST(Calibrate, GroupsBeatOneScaleForEachRow) {
  const Model model = float_fixture();
  const std::vector<CalibrationSample> samples = SampleSource(model, {}).take(1024);
  const auto calibrated = [&](int group) {
    return calibrate(model, compress(model, {WeightFormat::Int4, {"The old tree"}, 0, group}).model, samples,
                     [](double) {});
  };
  const Model grouped = calibrated(32);
  EXPECT_LT(logit_gap(model, grouped), 0.95 * logit_gap(model, calibrated(0)));
  EXPECT_TRUE(has_groups(grouped));
  for (const Tensor& tensor : grouped.tensors) {
    if (tensor.group == 0) continue;
    for (const float level : tensor.levels) ASSERT_EQ(kGroupGrid.nearest(level), level);
    for (const float scale : tensor.scales) ASSERT_EQ(round_to_half(scale), scale);
  }
}

TEST(SampleLoss, IsWhatEvalGives) {
  const Model windowed = import_model(testing::fixture("huggingface/windowed"),
                                      {read_tokenizer_file(testing::fixture("tokenizer/byte-level.json"))})
                             .model;
  const std::vector<std::string> texts{"A fox.", std::string(60, 'x') + " and the old tree"};
  for (const Model& model :
       {float_fixture(), windowed, compress(windowed, {WeightFormat::Int4, texts, 0}).model}) {
    std::vector<CalibrationSample> samples;
    for (const std::string& text : texts) samples.push_back(model.language.prompt_tokens(text));
    EXPECT_NEAR(sample_loss(model, samples), score(model, texts).bits_per_byte(), 1e-4);
  }
}

TEST(SampleSource, NeverGivesTheSameTextForCheckingAndCalibrating) {
  const Model model = float_fixture();
  const std::vector<std::string> texts{"one", "two", "three", "four", "five"};
  SampleSource samples(model, texts);
  std::vector<CalibrationSample> taken = samples.take_for_checking(100);
  EXPECT_GT(samples.written(), 80) << "two short texts are no fair check";
  taken.resize(2);
  int tokens = 0;
  for (const CalibrationSample& sample : samples.take(300))
    tokens += static_cast<int>(taken.emplace_back(sample).size());
  EXPECT_EQ(tokens, 300);
  std::vector<std::string> decoded;
  for (std::size_t i = 0; i < texts.size(); ++i)
    decoded.push_back(model.language.tokenizer.decode(taken.at(i)));
  EXPECT_TRUE(std::ranges::is_permutation(decoded, texts));
}

}  // namespace
}  // namespace kibble
