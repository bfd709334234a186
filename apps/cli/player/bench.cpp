#include "apps/cli/player/bench.h"

#include <algorithm>
#include <chrono>

#include "apps/cli/player/engine.h"
#include "codegen/bench/baselines.h"
#include "codegen/emit/sb3.h"
#include "codegen/ir/project_names.h"
#include "support/error.h"

namespace kibble::player {
namespace {

namespace baselines = codegen::baselines;

constexpr int kMostRounds = 5;
constexpr int kNextReplies = 5;
constexpr std::chrono::seconds kPatience(6);  // no new round starts after this long
constexpr int kLatestPosition = 512;
constexpr double kBaselineSeconds = 0.2;
constexpr double kProfileSeconds = 1;
constexpr std::size_t kShortPromptLength = 16;

/// The first `length` characters of an endlessly repeated story. The short prompt is "Once upon a time".
std::string prose(std::size_t length) {
  std::string text;
  while (text.size() < length) {
    text +=
        "Once upon a time there was a little dog who lived by the sea. Every day he ran to the park to play "
        "with his friends. ";
  }
  return text.substr(0, length);
}

template <class Round, class Field>
double median(const std::vector<Round>& rounds, Field field) {
  std::vector<double> values(rounds.size());
  std::transform(rounds.begin(), rounds.end(), values.begin(), std::mem_fn(field));
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Speeds median(const std::vector<Speeds>& rounds) {
  return {median(rounds, &Speeds::prompt), median(rounds, &Speeds::reply),
          median(rounds, &Speeds::late_reply), median(rounds, &Speeds::times_plain_loop)};
}

/// The browser's clock has a resolution of 0.1 ms, so a duration may be measured as 0.
double per_second(double count, double seconds) { return count / std::max(seconds, 1e-4); }

double reply_speed(const PlayedReply& reply) {
  return per_second(std::ssize(reply.choices) - 1,
                    reply.choices.back().seconds - reply.choices.front().seconds);
}

int prompt_tokens(const PlayedReply& reply) { return std::ssize(reply.context) - std::ssize(reply.choices); }

class Bench {
 public:
  Bench(const Path& project, const Options& player, const BenchOptions& options)
      : project_(project), vm_(player.vm), options_(options), engine_(project, player) {}

  Measurements run() {
    result_.open_seconds = engine_.open_seconds();
    result_.active_parameters = engine_.active_parameters();
    const int position = late_position();
    load();
    time_first_replies();
    late_prompt_ = prompt_of(position);
    timed_prompt_ = prompt_of(std::min(options_.tokens, position));
    result_.memory = player().memory();
    add_baselines();
    if (vm_ == Vm::TurboWarp) time_model(Pace::Flat, 1);  // a warm-up, while V8 optimises the code
    measure_rounds();
    if (options_.profile) profile();
    return result_;
  }

 private:
  struct Baselines {
    double plain_loop;
    double nibble_loop;
  };

  Player& player() { return engine_.player(); }

  /// Chooses the position of the late reply. A tenth of the context is left spare, because a prompt's length
  /// in tokens is only estimated.
  int late_position() {
    const int context = engine_.context_size();
    const int latest = (context - options_.tokens) * 9 / 10;
    if (latest < 16) {
      refuse("{}: its context of {} is too short for a prompt and {} tokens; lower --tokens",
             project_.string(), context, options_.tokens);
    }
    if (options_.position > latest) {
      refuse("{}: with its context of {} and {} tokens, --position may be {} at most", project_.string(),
             context, options_.tokens, latest);
    }
    return options_.position.value_or(std::min(latest, kLatestPosition));
  }

  void note(const Run& run) {
    if (const std::string error = engine_.error(); !error.empty())
      refuse("{}: the project reports: {}", project_.string(), error);
    result_.longest_freeze_seconds = std::max(result_.longest_freeze_seconds, run.longest_frame);
  }

  void load() {
    const Run run = engine_.start_as_user();
    result_.on_screen = engine_.is_on_screen();
    note(run);
    result_.load_seconds = run.seconds;
    engine_.ignore_end_token();
    engine_.watch_choices(false);
  }

  /// Generates a reply from an empty KV cache, with the model's default sampling.
  PlayedReply reply(const std::string& prompt, int tokens, Pace pace) {
    player().broadcast_and_wait(engine_.named(message::kReset));
    player().snapshots(engine_.named(global::kReply));  // a watched variable may have only so many
    const Decoding defaults{.max_tokens = tokens, .top_k = 0, .top_p = 0, .repetition_penalty = 0};
    PlayedReply played = engine_.reply({.prompt = prompt, .decoding = defaults, .seed = 1}, pace);
    note(pace == Pace::Frames ? played.run : Run{});
    if (std::ssize(played.choices) != tokens) {
      refuse("{}: it chose {} tokens when asked for {}; build it again", project_.string(),
             played.choices.size(), tokens);
    }
    return played;
  }

  void time_first_replies() {
    player().watch(engine_.named(global::kReply));
    const PlayedReply first = reply(prose(kShortPromptLength), options_.tokens, Pace::Frames);
    const std::vector<Snapshot> texts = player().snapshots(engine_.named(global::kReply));
    const auto shown = std::ranges::find(texts, false, &Snapshot::is_empty);
    result_.first = {shown == texts.end() ? first.run.seconds : shown->seconds - first.run.start,
                     reply_speed(first)};
    if (vm_ == Vm::Scratch) return;
    double seconds_per_token = 0;
    for (int i = 0; i < kNextReplies; ++i)
      seconds_per_token += 1 / reply_speed(reply(prose(kShortPromptLength), options_.tokens, Pace::Frames));
    result_.first.next_replies = kNextReplies / seconds_per_token;
  }

  /// Makes a prompt of about this many tokens. Only the project has the tokenizer, so the ratio of characters
  /// to tokens is measured on two short prompts and extrapolated.
  std::string prompt_of(int tokens) {
    if (characters_per_token_ == 0) {
      const int length = std::min(engine_.context_size() / 2, 120);
      overhead_ = prompt_tokens(reply(prose(1), 1, Pace::Frames)) - 1;
      characters_per_token_ =
          1.0 * length / std::max(prompt_tokens(reply(prose(length), 1, Pace::Frames)) - overhead_, 1);
    }
    return prose(std::max(1, static_cast<int>((tokens - overhead_) * characters_per_token_)));
  }

  void add_baselines() {
    const int width = vm_ == Vm::Scratch ? 384 : 768;
    const TemporaryFolder folder;
    const Path file = folder / "baselines.sprite3";
    write_file(
        file,
        codegen::emit_sprite3(baselines::make_project(width, kBaselineSeconds), baselines::kSprite).bytes);
    player().add_sprite(file);
    player().broadcast_and_wait(baselines::kPrepare);
    time_baselines();  // as a warm-up
  }

  Baselines time_baselines() {
    const auto time = [&](const char* message) {
      player().broadcast_and_wait(message);
      return player().number(baselines::kRate, baselines::kSprite);
    };
    return {time(baselines::kPlainLoop), time(baselines::kNibbleLoop)};
  }

  Speeds time_model(Pace pace, double plain_loop) {
    const PlayedReply early = reply(prose(kShortPromptLength), options_.tokens, pace);
    const PlayedReply read = reply(timed_prompt_, 1, pace);
    const PlayedReply late = reply(late_prompt_, options_.tokens, pace);
    result_.short_prompt_tokens = prompt_tokens(early);
    result_.timed_prompt_tokens = prompt_tokens(read);
    result_.late_position = prompt_tokens(late);
    return {.prompt = per_second(prompt_tokens(read), read.choices.front().seconds - read.run.start),
            .reply = reply_speed(early),
            .late_reply = reply_speed(late),
            .times_plain_loop = result_.times_loop(reply_speed(early), plain_loop)};
  }

  /// The model and the baseline loops are timed alternately, so that a change in the computer's speed affects
  /// both.
  void measure_rounds() {
    std::vector<Baselines> baselines;
    std::vector<Speeds> flat_out, frame_loop;
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    do {
      const double plain_loop = baselines.emplace_back(time_baselines()).plain_loop;
      flat_out.push_back(time_model(Pace::Flat, plain_loop));
      frame_loop.push_back(time_model(Pace::Frames, plain_loop));
    } while (++result_.rounds < options_.rounds.value_or(kMostRounds) &&
             (options_.rounds || std::chrono::steady_clock::now() < deadline));
    result_.flat_out = median(flat_out);
    result_.frame_loop = median(frame_loop);
    result_.plain_loop = median(baselines, &Baselines::plain_loop);
    result_.nibble_loop = median(baselines, &Baselines::nibble_loop);
  }

  void profile() {
    int tokens = 0;
    player().start_profile();
    for (double seconds = 0; seconds < kProfileSeconds; tokens += options_.tokens) {
      seconds += reply(prose(kShortPromptLength), options_.tokens, Pace::Flat).run.seconds;
    }
    result_.profile = player().stop_profile();
    for (ProcedureTime& time : result_.profile) {
      time.self /= tokens;
      time.total /= tokens;
    }
  }

  Path project_;
  Vm vm_;
  BenchOptions options_;
  Engine engine_;
  Measurements result_;
  int overhead_ = 0;  // the tokens that the start token or chat template adds
  double characters_per_token_ = 0;
  std::string timed_prompt_;
  std::string late_prompt_;
};

}  // namespace

Measurements bench(const Path& project, const Options& player, const BenchOptions& options) {
  if (options.profile && player.vm == Vm::Scratch) refuse("--profile needs --vm turbowarp");
  return Bench(project, player, options).run();
}

}  // namespace kibble::player
