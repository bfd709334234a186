// The model of fixtures/gradients/make_golden.py, against what PyTorch made of it.

#include <nlohmann/json.hpp>

#include "tests/support/helpers.h"
#include "tests/trainer/graphs.h"
#include "trainer/cpu/cpu_backend.h"

namespace kibble::testing {
namespace {

Graph golden_graph(WeightFormat four, WeightFormat one) {
  GraphMaker make;
  const ParameterId table = make.matrix("table", 11, 10, 1, four, Role::Embedding);
  const ParameterId gain = make.gain("gain", 10);
  const ParameterId query = make.matrix("query", 24, 10, 1, four);
  const ParameterId query_bias = make.gain("query_bias", 24);
  const ParameterId key = make.matrix("key", 12, 10, 1, four);
  const ParameterId value = make.matrix("value", 12, 10, 1, one);
  const ParameterId output = make.matrix("output", 10, 24, 1, one);
  const ParameterId centred_gain = make.gain("centred_gain", 10);
  const ParameterId centred_bias = make.gain("centred_bias", 10);
  const ParameterId router = make.matrix("router", 3, 10, 1, WeightFormat::Float32, Role::Router);
  const ParameterId gate = make.matrix("gate", 7, 10, 3, one);
  const ParameterId up = make.matrix("up", 7, 10, 3, one);
  const ParameterId down = make.matrix("down", 10, 7, 3, one);

  const auto rotated = [&](const op::Linear& heads) { return make(op::Rope{make(heads), {1, 0.1, 0.01}}); };
  ValueId x = make(op::Embed{table});
  for (const bool sigmoid : {false, true}) {
    ValueId normed = make(op::Norm{x, false, 1e-5, gain});
    const ValueId mixed = make(op::Attention{rotated({normed, query, query_bias}), rotated({normed, key}),
                                             make(op::Linear{normed, value}), 4, 2, 5});
    x = make(op::Pointwise{formula::Add{}, {x, make(op::Linear{mixed, output})}});

    normed = make(op::Norm{x, true, 1e-5, centred_gain, centred_bias});
    const auto score = sigmoid ? op::Route::Score::Sigmoid : op::Route::Score::Softmax;
    const ValueId route = make(op::Route{make(op::Linear{normed, router}), 2, score, true, 0.1, 0.01});
    const ValueId sent = make(op::Dispatch{normed, route});
    const Formula gated =
        sigmoid ? Formula(formula::Gated<formula::Gelu>{}) : formula::Gated<formula::Silu>{};
    const ValueId hidden =
        make(op::Pointwise{gated, {make(op::Linear{sent, gate}), make(op::Linear{sent, up})}});
    x = make(op::Pointwise{formula::Add{}, {x, make(op::Combine{make(op::Linear{hidden, down}), route})}});
  }
  make(op::Linear{x, table});
  return make.graph;
}

class PyTorch : public ::testing::Test {
 protected:
  std::unique_ptr<Backend> load(const Graph& graph, Optimiser optimiser) const {
    auto backend = make_cpu_backend(graph, {3, 9, optimiser});
    for (std::size_t i = 0; i < graph.parameters().size(); ++i) {
      backend->write(Slot::Master, id_of(i),
                     golden_["weights"][graph.parameters()[i].name].get<std::vector<float>>());
    }
    return backend;
  }

  double loss_after_training(Optimiser optimiser) const {
    const Graph graph = golden_graph(WeightFormat::Float32, WeightFormat::Float32);
    const auto backend = load(graph, optimiser);
    for (int step = 1; step <= 3; ++step) backend->step(batch_, {step, 0.02F, 0.01F, 0.1F, 0.5F}, {});
    return backend->total_loss(batch_) / static_cast<double>(batch_.scored());
  }

  const nlohmann::json golden_ = nlohmann::json::parse(read_file(fixture("gradients/golden.json")));
  const Batch batch_{9, golden_["inputs"].get<std::vector<int>>(),
                     golden_["targets"].get<std::vector<int>>()};
};

TEST_F(PyTorch, GivesTheSameLossAndGradients) {
  const Graph graph = golden_graph(WeightFormat::Int4, WeightFormat::Binary);
  const auto backend = load(graph, Optimiser::AdamW);
  const StepResult result = backend->step(batch_, {}, {});
  EXPECT_NEAR(result.loss, golden_["loss"].get<double>(), 1e-5);
  EXPECT_NEAR(result.penalty, golden_["penalty"].get<double>(), 1e-6);
  for (std::size_t i = 0; i < graph.parameters().size(); ++i) {
    const std::string& name = graph.parameters()[i].name;
    const auto wanted = golden_["gradients"][name].get<std::vector<double>>();
    const std::vector<float> gradient = backend->read(Slot::Gradient, id_of(i));
    ASSERT_EQ(gradient.size(), wanted.size());
    for (std::size_t j = 0; j < wanted.size(); ++j)
      ASSERT_NEAR(gradient[j], wanted[j], 1e-4) << name << "[" << j << "]";
  }
}

TEST_F(PyTorch, TakesTheSameAdamWSteps) {
  EXPECT_NEAR(loss_after_training(Optimiser::AdamW), golden_["loss_after_adamw"].get<double>(), 1e-4);
}

// PyTorch orthogonalises in bf16.
TEST_F(PyTorch, TakesTheSameMuonSteps) {
  EXPECT_NEAR(loss_after_training(Optimiser::Muon), golden_["loss_after_muon"].get<double>(), 5e-3);
}

}  // namespace
}  // namespace kibble::testing
