#pragma once

#include <optional>
#include <vector>

#include "apps/cli/player/player.h"

namespace kibble::player {

struct BenchOptions {
  int tokens = 64;              // the length of each reply
  std::optional<int> position;  // of the late reply; by default as late as fits, up to 512
  std::optional<int> rounds;    // by default five, or fewer if they are slow
  bool profile = false;
};

/// The medians over all rounds, in tokens a second except for `times_plain_loop`.
struct Speeds {
  double prompt = 0;            // prefill: from the broadcast to the first token, including tokenisation
  double reply = 0;             // decode: from the first token to the last
  double late_reply = 0;        // decode, after a long prompt
  double times_plain_loop = 0;  // multiply-adds a second, divided by the plain loop's in the same round
};

/// What a visitor gets directly after loading, before the browser has finished optimising.
struct FirstReplies {
  double first_word_seconds = 0;  // from sending the first message until its reply shows a word
  double first_reply = 0;         // tokens a second
  /// The tokens a second over the 2nd to the 6th reply. Scratch's VM compiles nothing, so it skips them.
  std::optional<double> next_replies;
};

struct Measurements {
  double open_seconds = 0;  // for the VM to read the file
  double load_seconds = 0;  // from the green flag until the model is ready
  double longest_freeze_seconds = 0;
  Memory memory{};  // measured before the baseline loops are added

  double active_parameters = 0;
  int rounds = 0;
  int short_prompt_tokens = 0;  // the length of the prompt before the early reply
  int timed_prompt_tokens = 0;
  int late_position = 0;
  bool on_screen = false;  // whether the chat screen drew the replies in the frame loop
  FirstReplies first;
  Speeds frame_loop;
  Speeds flat_out;

  // The speeds of the two baseline loops in codegen/bench/baselines.h, in multiply-adds a second.
  double plain_loop = 0;
  double nibble_loop = 0;

  std::vector<ProcedureTime> profile;  // in seconds for each token, running flat out

  /// The model's multiply-adds a second at this speed, as a multiple of those of a baseline loop.
  double times_loop(double tokens_per_second, double loop) const {
    return active_parameters * tokens_per_second / loop;
  }
};

/// Measures a project's speed, load time and memory. docs/testing.md describes the method.
Measurements bench(const Path& project, const Options& player, const BenchOptions& options);

}  // namespace kibble::player
