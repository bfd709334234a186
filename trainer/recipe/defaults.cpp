#include "trainer/recipe/defaults.h"

#include <algorithm>
#include <cmath>

#include "graph/layers/build_graph.h"
#include "model/thinking.h"
#include "support/arithmetic.h"
#include "support/overloaded.h"
#include "trainer/recipe/limits.h"

namespace kibble {
namespace {

constexpr ForMinutes kDefaultLength{10};
constexpr int kShortContext = 128;
constexpr int kTemplateTokens = 16;  // what the chat template adds to a question and its answer
constexpr int kFewestDefaultSequences = 8;
constexpr double kReplayFraction = 0.125;
constexpr double kReplayFractionByHeart = 1.0 / 3;  // memorising changes a model far more
constexpr int kLongestSafetyChat = 96;              // in tokens, for nearly all of them
constexpr std::int64_t kMostQuestions = 200;
constexpr std::int64_t kMostQuestionBytes = 25'000;
constexpr std::int64_t kFewestSteps = 100;

/// How many times smaller the learning rate is for a fine-tune than for training from scratch.
struct RateDivisors {
  double usual;
  double by_heart;
};

/// The more training a model has had, the more a high rate would destroy. A safety-tuned model still has to
/// change a lot to memorise a text.
RateDivisors rate_divisors(const BaseModel* base) {
  constexpr RateDivisors kFromScratch{1, 1};
  constexpr RateDivisors kOrdinary{12, 12};
  constexpr RateDivisors kSafetyTuned{40, 12};
  constexpr RateDivisors kImported{40, 40};
  if (base == nullptr) return kFromScratch;
  // A model with another tool's tokenizer was almost always pretrained by that tool.
  if (base->model.spec.tokenizer.type == TokenizerContract::Type::HuggingFace) return kImported;
  return base->is_safety_tuned ? kSafetyTuned : kOrdinary;
}

/// Wider models need a lower learning rate.
double default_learning_rate(const Spec& spec, const BaseModel* base, const Recipe& recipe) {
  const double at_width_128 = recipe.optimiser == Optimiser::Muon ? 0.008 : 0.004;
  const RateDivisors divisors = rate_divisors(base);
  return at_width_128 * std::sqrt(128.0 / spec.width) /
         (recipe.by_heart ? divisors.by_heart : divisors.usual);
}

/// A base model already knows its whole context, so it can be fine-tuned on short sequences, which gets more
/// steps out of a tiny text. Chats keep the whole context, so that an answer is seen with its question,
/// unless they are to be memorised: then the longest chat is all that has to fit.
int default_context(const Spec& spec, const Corpus& corpus, bool fine_tuning, const Recipe& recipe) {
  if (!fine_tuning || corpus.bytes() >= kTinyTextBytes) return spec.context;
  if (!corpus.has_chats()) return std::min(spec.context, kShortContext);
  if (!recipe.by_heart) return spec.context;
  const std::int64_t most_tokens = std::max<std::int64_t>(corpus.longest_chat_bytes() + kTemplateTokens,
                                                          recipe.replay > 0 ? kLongestSafetyChat : 0);
  return static_cast<int>(std::min<std::int64_t>(spec.context, round_up<std::int64_t>(most_tokens, 32)));
}

int default_batch(const Corpus& corpus, int context, const SmallTextTuning* tuning) {
  if (tuning != nullptr) return std::max(tuning->step_tokens / context, 1);
  return std::max((corpus.bytes() < kTinyTextBytes ? 1024 : 4096) / context, kFewestDefaultSequences);
}

double default_weight_decay(const Corpus& corpus, bool by_heart, const SmallTextTuning* tuning) {
  return tuning != nullptr || (corpus.bytes() < kTinyTextBytes && !by_heart) ? 1.0 : 0.1;
}

double default_replay(const BaseModel* base, bool by_heart) {
  if (base == nullptr || !base->is_safety_tuned) return 0;
  return by_heart ? kReplayFractionByHeart : kReplayFraction;
}

/// A larger model gets less validation text, so that scoring the finished model takes a few seconds.
std::int64_t default_validation_bytes(const Spec& spec) {
  return std::clamp<std::int64_t>(60'000'000'000 / build_graph(spec).active_parameter_count(), 4096, 65536);
}

Decoding decoding_with(const TrainingSettings& asked, const Decoding& inherited) {
  return {asked.max_tokens.value_or(inherited.max_tokens), asked.temperature.value_or(inherited.temperature),
          asked.top_k.value_or(inherited.top_k), asked.top_p.value_or(inherited.top_p),
          asked.repetition_penalty.value_or(inherited.repetition_penalty)};
}

Budget budget_for(const TrainingLength& length, std::int64_t step_tokens) {
  return std::visit(Overloaded{
                        [](ForMinutes time) { return Budget{.seconds = 60 * time.minutes}; },
                        [](ForSteps count) { return Budget{.steps = count.steps, .stops_early = false}; },
                        [&](ForTokens count) { return Budget{.steps = ceil_div(count.tokens, step_tokens)}; },
                    },
                    length);
}

}  // namespace

Recipe fill_in_defaults(const TrainingSettings& asked, const Spec& spec, const BaseModel* base,
                        const Corpus& corpus, const SmallTextTuning* tuning) {
  Recipe recipe;
  recipe.by_heart = asked.by_heart.value_or(false);
  recipe.replay = asked.replay.value_or(default_replay(base, recipe.by_heart));
  recipe.context = asked.context.value_or(default_context(spec, corpus, base != nullptr, recipe));
  require_in_range(recipe.context >= 1, Setting::Context, "context");
  recipe.batch = asked.batch.value_or(default_batch(corpus, recipe.context, tuning));
  require_in_range(recipe.batch >= 1, Setting::Batch, "batch");
  recipe.budget = budget_for(asked.length.value_or(kDefaultLength), recipe.step_tokens());

  recipe.seed = asked.seed.value_or(spec.hints.seed);
  recipe.mix = asked.mix.value_or(std::vector<double>{});
  recipe.validation_bytes = asked.validation_bytes.value_or(default_validation_bytes(spec));

  recipe.optimiser = asked.optimiser.value_or(Optimiser::Muon);
  recipe.trainable = asked.trainable.value_or(TrainableSet::All);
  recipe.precision = asked.precision.value_or(TrainingPrecision::Auto);
  recipe.schedule = asked.schedule.value_or(Schedule::Stable);
  recipe.learning_rate = asked.learning_rate.value_or(default_learning_rate(spec, base, recipe) *
                                                      (tuning != nullptr ? tuning->rate_factor : 1));
  recipe.router_learning_rate = asked.router_learning_rate.value_or(recipe.learning_rate / 4);
  recipe.weight_decay = asked.weight_decay.value_or(default_weight_decay(corpus, recipe.by_heart, tuning));
  recipe.clip = asked.clip.value_or(1);
  recipe.dropout = asked.dropout.value_or(recipe.by_heart ? 0 : spec.hints.dropout);
  recipe.decoding = decoding_with(asked, base != nullptr ? base->model.decoding : default_decoding(spec));

  recipe.device = asked.device.value_or(TrainingDevice::Auto);
  recipe.threads = asked.threads.value_or(0);
  recipe.checkpoint_every = asked.checkpoint_every.value_or(0);
  require_within_limits(recipe, corpus.sources().size());
  return recipe;
}

bool is_short_question_table(const Corpus& corpus) {
  if (corpus.bytes() > kMostQuestionBytes) return false;
  std::int64_t questions = 0;
  bool has_other_text = false;
  for (const Corpus::Source& source : corpus.sources()) {
    corpus.read_training(source, [&](const TextChunk& chunk) {
      ++questions;
      has_other_text |= std::ranges::count(chunk.turns, Turn::Speaker::Assistant, &Turn::speaker) != 1;
    });
  }
  return !has_other_text && questions <= kMostQuestions;
}

void limit_epochs(Recipe& recipe, int epochs, std::int64_t training_tokens) {
  if (recipe.budget.seconds == 0) return;
  recipe.budget.steps = std::max(ceil_div(epochs * training_tokens, recipe.step_tokens()), kFewestSteps);
  // The validation loss wanders while the learning rate is high, and only falls as the rate does.
  recipe.budget.stops_early = false;
}

}  // namespace kibble
