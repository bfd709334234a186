// Drives training as an app would, through storage in memory and with no terminal.

#include "trainer/session/session.h"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <typeinfo>

#include "model/model_file.h"
#include "support/parallel.h"
#include "tests/support/helpers.h"
#include "trainer/recipe/stored_recipe.h"
#include "trainer/session/curves.h"
#include "trainer/session/divergence.h"
#include "trainer/session/memory_storage.h"
#include "trainer/session/migration.h"

namespace kibble::testing {
namespace {

void ignore_event(const TrainingEvent&) {}

class Session : public ::testing::Test {
 protected:
  Session() { write_file(options.data.front(), read_file(fixture("texts/stories.txt")).substr(0, 1500)); }

  /// Runs a session to its end, cancelling it after `cancel_after` steps of its own.
  TrainingResult train(TrainingStorage& storage, const TrainingListener& listener = ignore_event,
                       int cancel_after = -1) const {
    TrainingSession session(options, storage, listener);
    for (int steps = 1; session.step(); ++steps) {
      if (steps == cancel_after) session.cancel();
    }
    EXPECT_FALSE(session.step());
    return session.result();
  }

  TemporaryFolder folder;
  TrainingOptions options{.data = {folder / "text.txt"},
                          .spec = load_spec(fixture("training/tiny.yaml").string()),
                          .resume = true,
                          .settings = {.length = ForSteps{60},
                                       .device = TrainingDevice::Cpu,
                                       .threads = 1,
                                       .checkpoint_every = 7,
                                       .batch = 4}};
};

std::vector<double> losses_of(const LossCurves& curves) {
  std::vector<double> losses;
  for (const LossCurves::Point& point : curves.points()) losses.push_back(point.loss);
  return losses;
}

TEST_F(Session, ACancelledOrKilledRunResumesToTheModelAndCurvesOfAnUnbrokenOne) {
  MemoryStorage unbroken;
  LossCurves unbroken_curves;
  const TrainingResult wanted = train(unbroken, [&](const auto& event) { unbroken_curves.observe(event); });
  ASSERT_EQ(wanted.ending, Ending::Completed);
  ASSERT_GT(unbroken_curves.validations().size(), 2U);

  MemoryStorage broken;
  const TrainingResult cancelled = train(broken, ignore_event, 3);
  EXPECT_EQ(cancelled.ending, Ending::Cancelled);
  EXPECT_EQ(cancelled.model_step, 3);
  EXPECT_TRUE(serialise_model(cancelled.model) == broken.model);
  {
    TrainingSession killed(options, broken, ignore_event);
    for (int step = 3; step < 33; ++step) ASSERT_TRUE(killed.step());
    EXPECT_EQ(killed.checkpoint_step(), 28);
  }

  options.settings = {};
  LossCurves curves;
  const TrainingResult resumed = train(broken, [&](const auto& event) { curves.observe(event); });
  EXPECT_EQ(resumed.steps, 60);
  EXPECT_TRUE(broken.model == unbroken.model);
  EXPECT_EQ(resumed.valid_bits_per_byte, wanted.valid_bits_per_byte);
  EXPECT_EQ(losses_of(curves), losses_of(unbroken_curves));
  EXPECT_EQ(curves.validations(), unbroken_curves.validations());
}

template <class... Types>
std::vector<std::string> type_names() {
  return {typeid(Types).name()...};
}

TEST_F(Session, EventsTellTheWholeRunInOrder) {
  options.settings.length = ForSteps{8};
  MemoryStorage storage;
  std::vector<std::string> kinds;
  train(storage, [&](const TrainingEvent& happened) {
    const std::string kind = std::visit([](const auto& event) { return typeid(event).name(); }, happened);
    if (kinds.empty() || kinds.back() != kind) kinds.push_back(kind);
    if (const auto* validated = std::get_if<event::Validated>(&happened); validated && validated->is_best) {
      EXPECT_FALSE(storage.model.empty());
    }
  });
  using namespace event;
  const auto wanted =
      type_names<Preparing, DataRead, ValidationChosen, TokenizerTrained, Started, Baseline, Progress,
                 CheckpointSaved, Progress, Validated, CheckpointSaved, Sample, ExpertShares, Finished>();
  EXPECT_EQ(kinds, wanted);
}

TEST_F(Session, TheLossBeforeTrainingIsToldAgainOnResuming) {
  MemoryStorage storage;
  std::vector<double> baselines;
  const auto listener = [&](const TrainingEvent& happened) {
    if (const auto* baseline = std::get_if<event::Baseline>(&happened)) baselines.push_back(baseline->loss);
  };
  const TrainingResult result = train(storage, listener, 5);
  train(storage, listener, 1);
  ASSERT_EQ(baselines.size(), 2U);
  EXPECT_NEAR(baselines[0], std::log(result.model.spec.vocabulary), 0.5);
  EXPECT_EQ(baselines[1], baselines[0]);
}

TEST_F(Session, AResumedRunRefusesAnotherSettingAndWritesNothing) {
  MemoryStorage storage;
  train(storage, ignore_event, 1);
  const std::string checkpoint = storage.checkpoint;
  const auto conflict_with = [&](const auto& change) -> std::optional<std::pair<Setting, std::string>> {
    TrainingOptions changed = options;
    change(changed);
    try {
      const TrainingSession session(changed, storage, ignore_event);
    } catch (const SettingConflict& conflict) {
      return std::pair(conflict.setting, conflict.original);
    }
    return std::nullopt;
  };
  using Conflict = std::pair<Setting, std::string>;
  EXPECT_EQ(conflict_with([](auto& asked) { asked.settings.batch = 5; }), Conflict(Setting::Batch, "4"));
  EXPECT_EQ(conflict_with([](auto& asked) { asked.settings.optimiser = Optimiser::AdamW; }),
            Conflict(Setting::Optimiser, "muon"));
  EXPECT_EQ(conflict_with([](auto& asked) { asked.spec->name = "other"; }), Conflict(Setting::Spec, ""));
  EXPECT_EQ(conflict_with([](auto& asked) { asked.data.push_back(fixture("corpus/stories.txt")); }),
            Conflict(Setting::Data, ""));
  EXPECT_EQ(conflict_with([&](auto& asked) { asked.base = BaseModel::parse("base", storage.model); }),
            Conflict(Setting::BaseModel, ""));
  EXPECT_EQ(conflict_with([](auto& asked) { asked.settings.length = ForTokens{9}; }), std::nullopt);
  EXPECT_TRUE(storage.checkpoint == checkpoint);
}

TEST_F(Session, SettingsThatNoRunCanHaveAreRefused) {
  MemoryStorage storage;
  for (const TrainingSettings& settings : std::vector<TrainingSettings>{{.length = ForSteps{-1}},
                                                                        {.threads = -1},
                                                                        {.batch = 0},
                                                                        {.context = 0},
                                                                        {.mix = std::vector{1.0, 2.0}},
                                                                        {.dropout = 1.0}}) {
    options.settings = settings;
    EXPECT_THROW(train(storage), SettingOutOfRange);
  }
  EXPECT_FALSE(storage.holds_a_run());
}

TEST_F(Session, TheRunsThreadsGovernThePoolFromTheFirstEventToTheLastAlsoOnResuming) {
  const int usual = thread_count();
  options.settings.threads = usual + 1;
  MemoryStorage storage;
  const auto expect_threads = [&](const TrainingEvent&) { EXPECT_EQ(thread_count(), usual + 1); };
  train(storage, expect_threads, 1);
  EXPECT_EQ(thread_count(), usual);
  options.settings.threads.reset();
  train(storage, expect_threads, 1);
}

TEST_F(Session, DivergenceIsThrownWithItsLearningRate) {
  options.settings.learning_rate = 50;
  options.settings.checkpoint_every = 1;
  MemoryStorage storage;
  try {
    train(storage);
    ADD_FAILURE() << "it did not diverge";
  } catch (const TrainingDiverged& error) {
    EXPECT_EQ(error.learning_rate, 50);
  }
}

TEST_F(Session, AFineTuneWhoseFullScoreIsWorseEndsWithItsBaseAlsoWhenResumed) {
  const auto lines = [](std::size_t count, const char* line) {
    return fmt::format("{}\n", fmt::join(std::vector(count, line), "\n"));
  };
  std::string coin_tosses;
  std::minstd_rand random;
  for (int i = 0; i < 2000; ++i) coin_tosses += random() % 2 == 0 ? "a b\n" : "a c\n";
  write_file(options.data.front(), coin_tosses);
  options.settings = {
      .length = ForSteps{150}, .device = TrainingDevice::Cpu, .threads = 1, .by_heart = true, .batch = 2};
  MemoryStorage base;
  train(base);

  // The fine-tune forgets c. The validation loss covers only the text before it, but the full score counts
  // it.
  write_file(options.data.front(), lines(200, "a b"));
  options.validation_data = folder / "valid.txt";
  write_file(folder / "valid.txt", lines(17'000, "a b") + lines(17'000, "a c"));
  options.base = BaseModel::parse("base", base.model);
  options.settings.length = ForSteps{80};
  options.settings.by_heart = false;
  options.settings.learning_rate = 0.005;
  MemoryStorage storage;
  train(storage, ignore_event, 5);
  bool improved = false;
  const TrainingResult tuned = train(storage, [&](const TrainingEvent& happened) {
    if (const auto* validated = std::get_if<event::Validated>(&happened)) improved |= validated->is_best;
  });
  ASSERT_TRUE(improved);
  EXPECT_EQ(tuned.model_step, 0);
  EXPECT_EQ(tuned.base_bits_per_byte, tuned.valid_bits_per_byte);
  EXPECT_TRUE(storage.model == base.model);
}

TEST_F(Session, AChosenModelOnASmallTextEndsAfterItsEpochsHoweverManyMinutesItHas) {
  options.spec.reset();
  options.settings = {.length = ForMinutes{60}, .threads = 1, .batch = 1, .context = 8};
  MemoryStorage storage;
  const std::int64_t steps = TrainingSession(options, storage, ignore_event).recipe().budget.steps;
  ASSERT_GT(steps, 100);
  train(storage, ignore_event, 2);
  options.settings.length = ForMinutes{90};
  const Budget resumed = TrainingSession(options, storage, ignore_event).recipe().budget;
  EXPECT_EQ(std::pair(resumed.steps, resumed.seconds), std::pair(steps, 5400.0));
  options.settings.length = ForSteps{steps + 1};
  EXPECT_EQ(TrainingSession(options, storage, ignore_event).recipe().budget.steps, steps + 1);
}

TEST_F(Session, OnlyAShortTableOfQuestionsIsLearntByHeartUnasked) {
  const auto is_by_heart = [&](int questions, const std::string& more = "") {
    std::string records = more;
    for (int i = 0; i < questions; ++i)
      records += fmt::format(R"({{"question": "{0}?", "answer": "{0}!"}})", i);
    write_file(folder / "table.jsonl", records);
    options.data = {folder / "table.jsonl"};
    MemoryStorage storage;
    return TrainingSession(options, storage, ignore_event).recipe().by_heart;
  };
  EXPECT_TRUE(is_by_heart(200));
  EXPECT_FALSE(is_by_heart(201));
  EXPECT_FALSE(is_by_heart(12, R"({"text": "A story."})"));
  EXPECT_FALSE(is_by_heart(
      12, R"({"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"},
      {"role": "user", "content": "c"}, {"role": "assistant", "content": "d"}]})"));
  options.validation_data = fixture("corpus/chats.jsonl");
  EXPECT_FALSE(is_by_heart(12));
}

TEST_F(Session, ANamedSpecSpendsItsMergesOnWholeCharactersOfAnotherScript) {
  std::string text;
  for (int i = 0; i < 40; ++i) text += "가나다라마바사";
  write_file(options.data.front(), text + "힣");
  options.settings.length = ForSteps{0};
  MemoryStorage storage;
  EXPECT_EQ(train(storage).model.language.tokenizer.encode("힣").size(), 1U);
}

TEST_F(Session, ASafetyTunedBaseIsFineTunedGentlyAndWithReplay) {
  options.data = {fixture("corpus/chats.jsonl")};
  options.settings.length = ForSteps{0};
  options.settings.by_heart = false;
  MemoryStorage base;
  train(base);

  options.base = BaseModel::parse("base", base.model);
  const auto recipe_when = [&](bool is_safety_tuned) {
    options.base->is_safety_tuned = is_safety_tuned;
    MemoryStorage storage;
    return TrainingSession(options, storage, ignore_event).recipe();
  };
  const Recipe ordinary = recipe_when(false);
  const Recipe gentle = recipe_when(true);
  EXPECT_EQ(ordinary.replay, 0);
  EXPECT_EQ(gentle.replay, 0.125);
  EXPECT_DOUBLE_EQ(40 * gentle.learning_rate, 12 * ordinary.learning_rate);
  options.settings.by_heart = true;
  EXPECT_GT(recipe_when(true).replay, 2 * gentle.replay);
}

TEST(Migration, EveryKeyOfFormat1ReachesItsSetting) {
  const auto old = nlohmann::json::parse(R"({
      "--batch": 2, "--by-heart": true, "--checkpoint-every": 3, "--clip": 4.0, "--context": 5, "--device": "cpu",
      "--dropout": 0.6, "--learning-rate": 0.7, "--max-tokens": 8, "--mix": [9.0], "--optimizer": "adamw",
      "--precision": "fp32", "--repetition-penalty": 1.1, "--replay": 0.12, "--router-learning-rate": 0.13,
      "--schedule": "cosine", "--seed": -14, "--temperature": 1.5, "--threads": 16, "--top-k": 17, "--top-p": 0.18,
      "--weight-decay": 1.9, "SPEC": "yaml", "another --from": 18446744073709551615, "length": [21, 22.0, false],
      "other --data or --valid": 23, "validation bytes": 24})");
  const Recipe same{.inputs = {23, "yaml", UINT64_MAX, {.reads_as_first_release = true}},
                    .budget = {21, 22, false},
                    .device = TrainingDevice::Cpu,
                    .threads = 16,
                    .checkpoint_every = 3,
                    .by_heart = true,
                    .batch = 2,
                    .context = 5,
                    .seed = -14,
                    .mix = {9},
                    .replay = 0.12,
                    .validation_bytes = 24,
                    .optimiser = Optimiser::AdamW,
                    .precision = TrainingPrecision::Fp32,
                    .schedule = Schedule::Cosine,
                    .learning_rate = 0.7,
                    .router_learning_rate = 0.13,
                    .weight_decay = 1.9,
                    .clip = 4,
                    .dropout = 0.6,
                    .decoding = {8, 1.5, 17, 0.18, 1.1}};
  EXPECT_EQ(migrate_format_1_recipe(old).dump(), recipe_to_json(same).dump());
}

TEST(LossCurves, ALongRunIsThinnedToMeans) {
  LossCurves curves;
  for (int step = 1; step <= 1001; ++step) {
    const StepRecord record{.step = step, .loss = static_cast<double>(step)};
    curves.observe(event::EarlierStep{record});
  }
  ASSERT_EQ(curves.points().size(), 251U);
  EXPECT_EQ(curves.points().front().step, 4);
  EXPECT_DOUBLE_EQ(curves.points().front().loss, 2.5);
  EXPECT_NEAR(curves.points()[249].loss, 998.5, 1e-9);
  EXPECT_EQ(curves.points().back().loss, 1001);
}

}  // namespace
}  // namespace kibble::testing
