#include <limits>
#include <map>

#include "graph/layers/build_graph.h"
#include "model/model.h"
#include "tests/cuda/emulator/card.h"
#include "tests/support/helpers.h"
#include "tests/trainer/graphs.h"
#include "trainer/cpu/cpu_backend.h"
#include "trainer/cuda/check/self_test.h"
#include "trainer/cuda/host/cuda_backend.h"
#include "trainer/session/devices.h"
#include "trainer/session/memory_storage.h"
#include "trainer/session/session.h"

namespace kibble::testing {
namespace {

using cuda::Precision;
using emulator::card;

constexpr Update kUpdate{1, 0.01F, 0.01F, 0.1F, 1};

TrainingListener collecting_notices(std::string& news) {
  return [&news](const TrainingEvent& happened) {
    if (const auto* notice = std::get_if<event::Notice>(&happened)) news += notice->text;
  };
}

Remedy remedy_for(const std::function<void()>& action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.remedy();
  }
  return Remedy::None;
}

class Cuda : public ::testing::Test {
 protected:
  Cuda() { card = {}; }

  static void become_t4() { card.capability = card.compiled_for = 75; }

  std::unique_ptr<Backend> on_gpu(Precision precision, int micro_batch = 2) {
    auto backend = cuda::make_backend(cuda::open_gpu(), precision, micro_batch, graph, options);
    write_masters(*backend, initial_weights(graph, 1));
    return backend;
  }

  Weights all(Backend& backend, Slot slot) const {
    Weights numbers;
    for (std::size_t i = 0; i < graph.parameters().size(); ++i)
      numbers.push_back(backend.read(slot, id_of(i)));
    return numbers;
  }

  /// What choosing this device says.
  std::string news_of(TrainingDevice device) {
    std::string news;
    make_backend(device, graph, options, collecting_notices(news));
    return news;
  }

  Graph graph = build_graph(load_spec(fixture("training/tiny.yaml").string()));
  BackendOptions options{3, 17, Optimiser::Muon, 1};
  Batch batch = random_batch(3, 17, graph.vocabulary());
};

void expect_passed(const cuda::Comparison& result) {
  EXPECT_TRUE(result.passed()) << result.name << " in " << name_of(result.precision) << ": " << result.forward
                               << ", " << result.backward << ", " << result.update << ", "
                               << result.quantised_exactly;
}

TEST(CudaTrials, LeaveOutOnlyTheRareOpsThatAModelLacks) {
  const auto has_trial = [](const char* preset, std::string_view name) {
    return std::ranges::count(cuda::trials_for(build_graph(load_spec(preset))), name, &cuda::Trial::name) > 0;
  };
  EXPECT_TRUE(has_trial("small", "whole steps, Muon"));
  EXPECT_FALSE(has_trial("small", "delta rule"));
  EXPECT_TRUE(has_trial("ttt", "delta rule"));
  EXPECT_FALSE(has_trial("ttt", "branches"));
  EXPECT_TRUE(has_trial("depths", "depth gate, top k"));
}

TEST_F(Cuda, EveryOpMatchesTheCpuInEitherOrderOfThreads) {
  const std::vector<cuda::Trial> trials = cuda::small_trials();
  const std::vector<cuda::Comparison> forwards = cuda::self_test(cuda::open_gpu(), trials);
  card.reversed = true;
  const std::vector<cuda::Comparison> backwards = cuda::self_test(cuda::open_gpu(), trials);
  ASSERT_EQ(forwards.size(), 2 * trials.size());
  for (std::size_t i = 0; i < forwards.size(); ++i) {
    expect_passed(forwards[i]);
    const auto errors = [](const cuda::Comparison& c) { return std::tuple(c.forward, c.backward, c.update); };
    EXPECT_EQ(errors(forwards[i]), errors(backwards[i])) << forwards[i].name << " has a race";
  }
}

TEST_F(Cuda, TheTrialsHoldEveryOp) {
  std::vector<bool> tried(std::variant_size_v<Op>);
  for (const cuda::Trial& trial : cuda::small_trials()) {
    for (const Node& node : trial.graph.nodes()) tried[node.op.index()] = true;
  }
  EXPECT_EQ(tried, std::vector(tried.size(), true));
}

TEST_F(Cuda, SpecsMatchTheCpu) {
  const Spec looped = parse_spec(R"(
schema_version: 1
model: {name: looped, d_model: 12, vocab_size: 300, max_seq_len: 8, n_heads: 2}
layer_templates: {a: {ffn: {type: moe, width: 5, moe: {experts: 140, top_k: 2}}}}
layer_schedule: [{integrator: {type: ode_euler, steps: 2, body: a}}]
)",
                                 "looped");
  const Spec gated = parse_spec(R"(
schema_version: 1
model: {name: gated, d_model: 12, vocab_size: 300, max_seq_len: 8, n_heads: 2, bits: 32}
embedding: {positional: learned}
layer_templates:
  a:
    mixer: {type: branched, branched: {branches: {x: {}, y: {type: retnet}, z: {}}, selector: {top_k: 2}}}
    memory: {}
    ffn: {type: moe, width: 5, moe: {experts: 3, top_k: 2}}
layer_schedule: [{template: a, depth_gating: {}}]
)",
                                "gated");
  for (const auto& [model, optimiser] :
       {std::pair(graph, Optimiser::Muon), std::pair(build_graph(looped), Optimiser::AdamW),
        std::pair(build_graph(gated), Optimiser::AdamW)}) {
    expect_passed(
        cuda::compare_with_cpu(cuda::open_gpu(), Precision::Fp32, {"spec", model, {3, 7, optimiser, 1}}));
  }
}

TEST_F(Cuda, FreezesWhatTheCpuFreezes) {
  options.trainable = TrainableSet::Mixers;
  const Weights start = initial_weights(graph, 1);
  const auto changes = [&](Backend& backend) {
    write_masters(backend, start);
    const double norm =
        backend.step(random_batch(3, 5, 300), {.rate = 0.01F, .router_rate = 0.01F}, {}).gradient_norm;
    std::vector<bool> changed;
    for (std::size_t i = 0; i < start.size(); ++i)
      changed.push_back(backend.read(Slot::Master, static_cast<ParameterId>(i)) != start[i]);
    return std::pair(changed, norm);
  };
  const auto [on_cpu, cpu_norm] = changes(*make_cpu_backend(graph, options));
  const auto [on_card, card_norm] = changes(*on_gpu(Precision::Fp32));
  EXPECT_EQ(on_card, on_cpu);
  EXPECT_NEAR(card_norm / cpu_norm, 1, 1e-3);
}

// Each row's scale lies halfway between two float16s, where the order of a sum decides it.
TEST_F(Cuda, QuantisesAsTheCpuToTheLastBit) {
  constexpr int kColumns = 101;
  GraphMaker make;
  make(op::Embed{make.matrix("table", 64, kColumns, 1, WeightFormat::Binary)});
  graph = make.graph;
  std::vector<float> weights = initial_weights(graph, 1).front();
  for (std::size_t start = 0; start < weights.size(); start += kColumns) {
    const std::span row(&weights[start], kColumns);
    double sum = 0;
    for (const float weight : row) sum += std::abs(weight);
    for (float& weight : row) weight = static_cast<float>(weight * kColumns * (1 + 0x1p-11) / sum);
  }
  const auto gpu = on_gpu(Precision::Fp32);
  const auto cpu = make_cpu_backend(graph, options);
  for (Backend* each : {gpu.get(), cpu.get()}) write_masters(*each, {weights});
  EXPECT_TRUE(all(*gpu, Slot::Quantised) == all(*cpu, Slot::Quantised));
}

TEST_F(Cuda, ScoresBatchesSmallerThanItWasMadeFor) {
  const auto gpu = on_gpu(Precision::Fp32);
  const auto cpu = make_cpu_backend(graph, options);
  write_masters(*cpu, initial_weights(graph, 1));
  for (const Batch& smaller : {random_batch(1, 1, 300), random_batch(3, 5, 300)}) {
    EXPECT_NEAR(gpu->total_loss(smaller) / cpu->total_loss(smaller), 1, 1e-5);
  }
}

TEST_F(Cuda, ARunResumedFromItsStateHasTheSameBits) {
  const auto unbroken = on_gpu(Precision::Bf16);
  unbroken->step(batch, kUpdate, {0.1F, 1});
  const auto resumed = on_gpu(Precision::Bf16);
  for (const Slot slot : {Slot::Master, Slot::FirstMoment, Slot::SecondMoment}) {
    for (std::size_t i = 0; i < graph.parameters().size(); ++i)
      resumed->write(slot, id_of(i), unbroken->read(slot, id_of(i)));
  }
  unbroken->step(batch, kUpdate, {0.1F, 2});
  card.reversed = true;
  resumed->step(batch, kUpdate, {0.1F, 2});
  EXPECT_TRUE(all(*resumed, Slot::Master) == all(*unbroken, Slot::Master));
}

TEST_F(Cuda, AStepOnlyUploadsItsBatchAndDownloadsItsTotals) {
  const auto backend = on_gpu(Precision::Fp32, 1);
  card.allocations = card.uploads = card.downloads = 0;
  backend->step(batch, kUpdate, {});
  EXPECT_EQ(std::tuple(card.allocations, card.uploads, card.downloads), std::tuple(0, 3, 1));
}

TEST_F(Cuda, AProfileGivesEachKernelItsOwnTimeInTheStepsAlone) {
  Profile profile;
  options.profile = &profile;
  const auto backend = on_gpu(Precision::Fp32, 3);
  for (int step = 0; step < 2; ++step) {
    backend->total_loss(batch);
    card.launches = 0;
    backend->step(batch, kUpdate, {});
    profile.add_step(card.launches / 1e3 + 1);
  }
  std::map<std::string, Profile::Row> rows;
  for (const Profile::Row& row : profile.rows()) rows[row.kernel] = row;
  EXPECT_EQ(rows.at("CrossEntropy").calls, 1);
  EXPECT_NEAR(rows.at("CrossEntropy").seconds, 1e-3, 1e-9);
  EXPECT_EQ(rows.at("Product, Muon").seconds, 0);
  EXPECT_NEAR(rows.at("idle").seconds, 1, 1e-9);
}

TEST_F(Cuda, AStepThatIsNotFiniteChangesNothing) {
  const auto backend = on_gpu(Precision::Bf16);
  const std::vector sound = backend->read(Slot::Master, id_of(1));
  backend->write(Slot::Master, id_of(1), std::vector(sound.size(), std::numeric_limits<float>::quiet_NaN()));
  EXPECT_FALSE(std::isfinite(backend->step(batch, kUpdate, {}).gradient_norm));
  backend->write(Slot::Master, id_of(1), sound);

  const auto fresh = on_gpu(Precision::Bf16);
  for (Backend* each : {backend.get(), fresh.get()}) each->step(batch, kUpdate, {});
  EXPECT_TRUE(all(*backend, Slot::Master) == all(*fresh, Slot::Master));
}

TEST_F(Cuda, TheMicroBatchFitsTheCard) {
  const Graph ssmoelm = build_graph(load_spec("ssmoelm"));
  const auto on_card_of = [&](double gigabytes, Precision precision) {
    card.bytes = static_cast<std::size_t>(gigabytes * 1e9);
    return cuda::choose_micro_batch(*cuda::open_gpu(), precision, ssmoelm, {64, 2048});
  };
  EXPECT_EQ(on_card_of(80, Precision::Bf16), 32);
  EXPECT_GE(on_card_of(8, Precision::Bf16), 8);
  EXPECT_GE(on_card_of(8, Precision::Fp32), 4);
  EXPECT_EQ(remedy_for([&] { on_card_of(1.3, Precision::Bf16); }), Remedy::FitContextOnGpu);
  EXPECT_EQ(remedy_for([&] { on_card_of(0.5, Precision::Bf16); }), Remedy::FitModelOnGpu);

  const int alone = on_card_of(8, Precision::Bf16);
  card.bytes_of_others = 1'500'000'000;
  EXPECT_EQ(on_card_of(8, Precision::Bf16), alone);
  card.bytes_of_others = 6'000'000'000;
  EXPECT_LT(on_card_of(8, Precision::Bf16), alone);
}

TEST_F(Cuda, MemoryThatGoesMeanwhileIsRefused) {
  card.bytes_of_others = card.bytes - 10'000;
  EXPECT_EQ(remedy_for([&] { on_gpu(Precision::Fp32); }), Remedy::FreeGpuMemory);
}

TEST_F(Cuda, OldCardsAndOldCodeUseFp32) {
  EXPECT_EQ(cuda::open_gpu()->card().fastest, Precision::Bf16);
  card.compiled_for = 75;
  EXPECT_EQ(cuda::open_gpu()->card().fastest, Precision::Fp32);
}

TEST_F(Cuda, AGpuThatCannotBeUsedIsRefusedOrPassedOver) {
  const auto expect = [&](const emulator::Card& machine, std::string_view cause, bool auto_tells) {
    card = machine;
    EXPECT_TRUE(refuses([&] { news_of(TrainingDevice::Cuda); }, cause));
    EXPECT_EQ(news_of(TrainingDevice::Auto).find(cause) != std::string::npos, auto_tells) << cause;
    EXPECT_EQ(news_of(TrainingDevice::Cpu), "");
  };
  expect({.driver = 0}, "no NVIDIA driver", false);
  expect({.devices = 0}, "sees no GPU", false);
  expect({.driver = 12040}, "driver is for CUDA 12", true);
  expect({.capability = 75}, "with -DCMAKE_CUDA_ARCHITECTURES=75", true);
  expect({.capability = 61}, "Toolkit 12 and -DCMAKE_CUDA_ARCHITECTURES=61", true);
  expect({.has_cublas = false}, "cuBLAS", true);
}

TEST_F(Cuda, AWrongBackEndDoesNotTrain) {
  become_t4();
  card.product_error = 1e-3F;
  EXPECT_THROW(news_of(TrainingDevice::Auto), GpuSelfTestFailed);
}

// A quantised weight or a router's choice can flip on the last bit of a sum, and two runs then drift apart.
// This model has neither, so the devices differ by rounding alone.
TEST_F(Cuda, ARunMovesFromTheCpuToTheGpuAndBack) {
  become_t4();
  TrainingOptions run{.data = {fixture("texts/stories.txt")},
                      .spec = parse_spec(R"(
schema_version: 1
model: {name: smooth, d_model: 20, vocab_size: 300, max_seq_len: 24, n_heads: 2, bits: 32}
layer_templates: {a: {ffn: {type: moe, width: 9, moe: {experts: 2, top_k: 2}}}}
layer_schedule: [{template: a}]
training_hints: {dropout: 0.05}
)",
                                         "smooth"),
                      .resume = true,
                      .settings = {.threads = 1, .batch = 2}};
  std::string news;
  const auto score_with = [&](TrainingDevice middle) {
    MemoryStorage storage;
    const auto train_to = [&](int steps, TrainingDevice device) {
      run.settings.length = ForSteps{steps};
      run.settings.device = device;
      TrainingSession session(run, storage, collecting_notices(news));
      while (session.step()) continue;
      return session.result().valid_bits_per_byte;
    };
    train_to(2, TrainingDevice::Cpu);
    train_to(5, middle);
    return train_to(7, TrainingDevice::Cpu);
  };
  EXPECT_NEAR(score_with(TrainingDevice::Auto), score_with(TrainingDevice::Cpu), 1e-4);
  EXPECT_NE(news.find("emulated card in fp32"), std::string::npos) << news;
}

}  // namespace
}  // namespace kibble::testing
