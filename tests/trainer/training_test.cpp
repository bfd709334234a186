#include <valarray>

#include "graph/layers/build_graph.h"
#include "model/model_file.h"
#include "runtime/score.h"
#include "tests/support/helpers.h"
#include "tests/support/random_spec.h"
#include "tests/trainer/graphs.h"
#include "trainer/cpu/cpu_backend.h"
#include "trainer/data/examples.h"
#include "trainer/recipe/recipe.h"
#include "trainer/recipe/sizing.h"
#include "trainer/session/master_weights.h"

namespace kibble::testing {
namespace {

using enum WeightFormat;
constexpr std::array kFormats{Binary, Ternary, Int2, Int3, Int4, Int8, Float16, Float32};

const std::string kText = "the cat sat on the mat, and the dog ate the hat; then the rat ran off to the barn";

Spec tiny_spec() { return load_spec(fixture("training/tiny.yaml").string()); }

Weights read_masters(Backend& backend, const Graph& graph) {
  Weights weights;
  for (std::size_t i = 0; i < graph.parameters().size(); ++i)
    weights.push_back(backend.read(Slot::Master, id_of(i)));
  return weights;
}

/// A model that has taken some steps on kText.
struct Trained {
  Trained(WeightFormat format, Optimiser optimiser, int steps, TrainableSet trainable = TrainableSet::All) {
    spec.embedding_bits = spec.head_bits = format;
    for (spec::Layer& layer : spec.layers)
      layer.bits = {format, format, format, format, format, format, format};
    graph = build_graph(spec);
    const MaskedTokens tokens = tokenise({kText, {}, true, false}, language, {});
    for (std::size_t first = 0; first + 1 < tokens.size(); first += batch.length)
      add_sequence(batch, std::span(tokens).subspan(first));
    backend = make_cpu_backend(
        graph, {batch.sequences(), batch.length, optimiser, 1, true, true, nullptr, trainable});
    write_masters(*backend, initial_weights(graph, 1));
    const Recipe recipe{.budget = {.steps = steps},
                        .learning_rate = 0.01,
                        .router_learning_rate = 0.005,
                        .weight_decay = 0.1,
                        .clip = 1};
    for (int step = 0; step < steps; ++step) backend->step(batch, recipe.update(step, 0), {});
  }

  Model packed() const { return pack(spec, read_masters(*backend, graph), language); }

  Spec spec = tiny_spec();
  Graph graph;
  Language language = learn_language(std::vector{kText}, spec.vocabulary);
  Batch batch{spec.context};
  std::unique_ptr<Backend> backend;
};

TEST(Training, EveryBitWidthLearnsWithEitherOptimiser) {
  for (const WeightFormat format : kFormats) {
    for (const Optimiser optimiser : {Optimiser::Muon, Optimiser::AdamW}) {
      const Trained run(format, optimiser, 120);
      // The loss stays above 2 nats if the hidden matrices do not learn. With 1-bit weights it ends anywhere
      // up to 0.5, depending on the seed and on rounding.
      EXPECT_LT(run.backend->total_loss(run.batch) / run.batch.scored(), 1.2) << format_name(format);
    }
  }
}

TEST(Training, OnlyTheTrainableParametersChange) {
  const Trained run(Int4, Optimiser::Muon, 3, TrainableSet::Mixers);
  const Weights before = initial_weights(run.graph, 1);
  const Weights after = read_masters(*run.backend, run.graph);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const std::string& name = run.graph.parameters()[i].name;
    const bool should_change =
        name.find("attention") != std::string::npos || name.find("norm") != std::string::npos;
    EXPECT_EQ(after[i] != before[i], should_change) << name;
  }
}

TEST(Training, ThePackedWeightsAreTheQuantisedOnes) {
  const TemporaryFolder folder;
  for (const WeightFormat format : kFormats) {
    const Trained run(format, Optimiser::Muon, 3);
    save_model(run.packed(), folder / "model");
    const Model model = read_model_file(folder / "model");
    for (std::size_t i = 0; i < model.tensors.size(); ++i) {
      ASSERT_EQ(dequantise(model.tensors[i]), run.backend->read(Slot::Quantised, id_of(i)))
          << format_name(format);
    }
  }
}

TEST(Training, WholeSequencesScoreAsTheReferenceDoesTokenByToken) {
  for (const WeightFormat format : {Binary, Int4, Float32}) {
    const Trained run(format, Optimiser::Muon, 15);
    ASSERT_GT(run.batch.sequences(), 1);
    const double bits = score(run.packed(), std::vector{kText}, Arithmetic::Unrounded).bits;
    EXPECT_NEAR(run.backend->total_loss(run.batch) / std::log(2), bits, 1e-5 * bits);
  }
}

TEST(Training, RandomSpecsHaveNearlyTheSameGradientInIntegers) {
  std::vector<double> errors;
  for (int seed = 0; seed < kRandomSpecs; ++seed) {
    const Spec spec = parse_spec(random_spec(seed), "random");
    const Graph graph = build_graph(spec);
    const auto gradient = [&](bool low_precision) {
      const auto backend = make_cpu_backend(graph, {2, spec.context, Optimiser::AdamW, 1, low_precision});
      write_masters(*backend, initial_weights(graph, seed));
      backend->step(random_batch(2, spec.context, spec.vocabulary), {}, {0.1F, 1});
      std::vector<float> all;
      for (std::size_t i = 0; i < graph.parameters().size(); ++i)
        std::ranges::copy(backend->read(Slot::Gradient, id_of(i)), std::back_inserter(all));
      return std::valarray<float>(all.data(), all.size());
    };
    const std::valarray<float> exact = gradient(false);
    const std::valarray<float> error = gradient(true) - exact;
    errors.push_back(std::sqrt((error * error).sum() / (exact * exact).sum()));
    // Rounding may send a token to another expert, which changes far more than the rounding itself.
    ASSERT_LT(errors.back(), 0.5) << random_spec(seed);
  }
  std::ranges::sort(errors);
  EXPECT_GT(errors[kRandomSpecs / 2], 1e-4);
  EXPECT_LT(errors[kRandomSpecs / 2], 0.06);
  EXPECT_LT(errors[kRandomSpecs * 9 / 10], 0.15);
}

TEST(Training, RandomSpecsScoreAsTheReferenceDoesTokenByToken) {
  for (int seed = 0; seed < kRandomSpecs; ++seed) {
    const std::string yaml = random_spec(seed);
    SCOPED_TRACE(yaml);
    const Spec spec = parse_spec(yaml, "random");
    const Graph graph = build_graph(spec);
    const Batch batch = random_batch(2, spec.context, spec.vocabulary);
    const auto backend = make_cpu_backend(graph, {2, spec.context, Optimiser::Muon, 1});
    write_masters(*backend, initial_weights(graph, seed));
    for (int step = 1; step <= 3; ++step) {
      ASSERT_TRUE(std::isfinite(backend->step(batch, {step, 0.1F, 0.1F}, {0.1F, 1}).gradient_norm));
    }
    const Model model = pack(spec, read_masters(*backend, graph), placeholder_language(spec.vocabulary));
    Executor executor(model, spec.context, Arithmetic::Unrounded);
    double loss = 0;
    for (int i = 0; i < std::ssize(batch.inputs); ++i) {
      const auto logits = executor.feed(batch.inputs[i], i % spec.context);
      if (batch.targets[i] == Batch::kUnscored) continue;
      double mass = 0;
      for (const double logit : logits) mass += std::exp(logit - logits[batch.targets[i]]);
      loss += std::log(mass);
    }
    EXPECT_NEAR(backend->total_loss(batch), loss, 1e-4 * loss);
  }
}

TEST(MasterWeights, QuantiseBackToTheirTensor) {
  for (const WeightFormat format : kFormats) {
    for (const int columns : {1, 3, 21, 768}) {
      std::vector<float> weights(40 * columns);  // the first row stays zero; later ones have longer tails
      for (int i = columns; i < weights.size(); ++i) {
        weights[i] = std::pow(2 * uniform(1, i) - 1, 1 + 2 * (i / columns / 4)) / 16;
      }
      const Tensor tensor = quantise(format, 40, columns, weights);
      std::int64_t inexact_rows = 0;
      const Tensor again = quantise(format, 40, columns, master_weights(tensor, inexact_rows));
      EXPECT_EQ(inexact_rows, 0) << format_name(format) << " " << columns;
      EXPECT_TRUE(dequantise(again) == dequantise(tensor)) << format_name(format) << " " << columns;
    }
  }
}

TEST(MasterWeights, KeepTheValuesOfAnotherQuantisersRow) {
  const Tensor tensor{.format = Int4, .rows = 1, .columns = 2, .levels = {1, -1}, .scales = {0.5F}};
  std::int64_t inexact_rows = 0;
  EXPECT_EQ(master_weights(tensor, inexact_rows), (std::vector{0.5F, -0.5F}));
  EXPECT_EQ(inexact_rows, 1);
}

TEST(Recipe, TheRateWarmsUpHoldsAndDecaysByStepsOrByTheClock) {
  Recipe recipe{.budget = {.steps = 1000}, .learning_rate = 1};
  EXPECT_FLOAT_EQ(recipe.update(14, 0).rate, 0.5);
  EXPECT_FLOAT_EQ(recipe.update(300, 0).rate, 1);
  EXPECT_FLOAT_EQ(recipe.update(700, 0).rate, 0.5);
  recipe.budget.seconds = 60;
  EXPECT_FLOAT_EQ(recipe.update(5, 42).rate, 0.5);
  EXPECT_FLOAT_EQ(recipe.update(700, 1).rate, 0.5);
  recipe.schedule = Schedule::Cosine;
  EXPECT_FLOAT_EQ(recipe.update(5, 30).rate, 0.5);
}

TEST(Sizing, MoreTextGetsALargerModel) {
  std::int64_t previous = 0;
  for (const std::int64_t bytes : {20'000, 500'000, 8'000'000}) {
    const Spec spec = size_for(bytes).spec;
    EXPECT_EQ(parse_spec(to_yaml(spec), "chosen"), spec);
    const std::int64_t parameters = build_graph(spec).parameter_count();
    EXPECT_GT(parameters, std::exchange(previous, parameters));
  }
}

TEST(Sizing, TheVocabularyHasRoomForWholeCharacters) {
  EXPECT_EQ(size_for(20'000, 10).spec.vocabulary, 512);
  EXPECT_EQ(size_for(20'000, 900).spec.vocabulary, 263 + 900);
  EXPECT_EQ(size_for(500'000, 900).spec.vocabulary, 1024 + 900);
  EXPECT_EQ(size_for(8'000'000, 20'000).spec.vocabulary, 4096);
}

}  // namespace
}  // namespace kibble::testing
