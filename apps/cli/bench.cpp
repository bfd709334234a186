#include "apps/cli/player/bench.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/player/calibration.h"
#include "apps/cli/player_options.h"
#include "support/error.h"

namespace kibble::cli {
namespace {

using player::Measurements;
using player::Speeds;

struct BenchOptions {
  PlayerArguments player;
  bool warp_timer = false;
  bool calibrate = false;
  player::BenchOptions bench;
  bool json = false;
};

Json to_json(const Speeds& speeds) {
  return {{"tokens_per_second", speeds.reply},
          {"late_tokens_per_second", speeds.late_reply},
          {"prompt_tokens_per_second", speeds.prompt},
          {"times_plain_loop", speeds.times_plain_loop}};
}

Json to_json(double tokens_per_second, const Measurements& measured) {
  return {{"tokens_per_second", tokens_per_second},
          {"times_plain_loop", measured.times_loop(tokens_per_second, measured.plain_loop)}};
}

Json to_json(const Measurements& measured, const BenchOptions& options) {
  const double resident = measured.memory.peak_resident_bytes;
  Json json = to_json(measured.frame_loop);
  json.update({{"flat_out", to_json(measured.flat_out)},
               {"plain_loop_macs_per_second", measured.plain_loop},
               {"nibble_loop_macs_per_second", measured.nibble_loop},
               {"active_parameters", static_cast<std::int64_t>(measured.active_parameters)},
               {"open_seconds", measured.open_seconds},
               {"load_seconds", measured.load_seconds},
               {"longest_freeze_seconds", measured.longest_freeze_seconds},
               {"heap_bytes", static_cast<std::int64_t>(measured.memory.heap_bytes)},
               {"peak_resident_bytes", resident > 0 ? Json(static_cast<std::int64_t>(resident)) : Json()},
               {"vm", options.player.vm},
               {"warp_timer", options.warp_timer || options.player.vm == "scratch"},
               {"on_screen", measured.on_screen},
               {"rounds", measured.rounds},
               {"tokens", options.bench.tokens},
               {"position", measured.short_prompt_tokens},
               {"late_position", measured.late_position},
               {"prompt_tokens", measured.timed_prompt_tokens}});
  json["first_word_seconds"] = measured.first.first_word_seconds;
  json["first_reply"] = to_json(measured.first.first_reply, measured);
  if (measured.first.next_replies) json["next_replies"] = to_json(*measured.first.next_replies, measured);
  for (const player::ProcedureTime& time : measured.profile) {
    json["profile"].push_back({{"procedure", time.name},
                               {"self_seconds_per_token", time.self},
                               {"total_seconds_per_token", time.total}});
  }
  return json;
}

void print_first_replies(const Measurements& measured) {
  const auto line = [&](const char* replies, double speed) {
    fmt::print("{}: {:.1f} tokens/s, {:.1f} times the plain loop.\n", replies, speed,
               measured.times_loop(speed, measured.plain_loop));
  };
  fmt::print("The first word shows after {:.2f} s.\n", measured.first.first_word_seconds);
  line("The first reply", measured.first.first_reply);
  if (measured.first.next_replies) line("The 2nd to 6th replies", *measured.first.next_replies);
}

void print_speeds(const Measurements& measured) {
  const auto row = [&](const std::string& name, double Speeds::* field) {
    fmt::print("{:<36}{:>12.1f}{:>12.1f}\n", name, measured.frame_loop.*field, measured.flat_out.*field);
  };
  fmt::print("\n{:<36}{:>12}{:>12}\n", fmt::format("Median of {}", measured.rounds),
             measured.on_screen ? "on screen" : "in frames", "flat out");
  row(fmt::format("Reply at position {}, tokens/s", measured.short_prompt_tokens), &Speeds::reply);
  row(fmt::format("Reply at position {}, tokens/s", measured.late_position), &Speeds::late_reply);
  row(fmt::format("Prompt of {}, tokens/s", measured.timed_prompt_tokens), &Speeds::prompt);
  row("Times the plain loop", &Speeds::times_plain_loop);
  fmt::print(
      "\nMillions of multiply-adds a second: this model {:.1f}, plain loop {:.1f}, nibble loop {:.1f}\n",
      measured.active_parameters * measured.flat_out.reply / 1e6, measured.plain_loop / 1e6,
      measured.nibble_loop / 1e6);
}

void print_profile(const std::vector<player::ProcedureTime>& profile) {
  double all = 0;
  for (const player::ProcedureTime& time : profile) all += time.self;
  fmt::print("\n{:>7}{:>10}{:>10}  Procedure (microseconds a token; total includes what it calls)\n", "Share",
             "Self", "Total");
  for (const player::ProcedureTime& time : profile) {
    if (time.total < all / 500) continue;
    fmt::print("{:>6.1f}%{:>10.1f}{:>10.1f}  {}\n", 100 * time.self / all, 1e6 * time.self, 1e6 * time.total,
               time.name);
  }
}

void run_bench(const BenchOptions& options) {
  const player::Options setting = options.player.options(options.warp_timer);
  if (options.calibrate == !options.player.project.empty())
    refuse("name an .sb3 to measure, or give --calibrate alone");
  if (options.calibrate) {
    const std::string file = player::calibrate(setting).string();
    if (options.json) return print_json({{"calibration", file}});
    return fmt::print("`kibble estimate` now fits {} on this machine. To undo that, delete {}\n",
                      describe(setting.settings()), file);
  }
  const Measurements measured = player::bench(options.player.project, setting, options.bench);
  if (options.json) return print_json(to_json(measured, options));

  fmt::print("{} in {}\n", options.player.project, describe(setting.settings()));
  fmt::print(
      "Opens in {:.2f} s, and is ready {:.2f} s after the green flag. The longest freeze is {:.2f} s.\n",
      measured.open_seconds, measured.load_seconds, measured.longest_freeze_seconds);
  const double resident = measured.memory.peak_resident_bytes;
  fmt::print("Memory: {:.0f} MB of JavaScript heap{}.\n", measured.memory.heap_bytes / 1e6,
             resident > 0 ? fmt::format(", {:.0f} MB in all at the peak", resident / 1e6) : "");
  print_first_replies(measured);
  print_speeds(measured);
  if (options.bench.profile) print_profile(measured.profile);
}

}  // namespace

void add_bench(Command kibble) {
  const Command command =
      kibble.subcommand("bench", "Measure a project's speed, load time and memory in TurboWarp or Scratch",
                        "kibble bench story.sb3 --profile");
  BenchOptions& options = command.runs(run_bench);
  options.player.add_to(command, "The .sb3 project to measure (default: none, which needs --calibrate)");
  command.flag(
      "--calibrate", options.calibrate,
      "Instead of a project, measure a small built-in model, and tune `kibble estimate` to this computer");
  command.flag("--warp-timer", options.warp_timer,
               "Turn on TurboWarp's warp timer, as its editor does; this is slower than its player");
  command.flag("--profile", options.bench.profile,
               "Also show how much time each custom block takes (TurboWarp only)");
  command.option("--tokens", options.bench.tokens, "Number of tokens to generate in each timed reply")
      .between(2, 10'000);
  command
      .option("--position", options.bench.position,
              "Length in tokens of the long prompt before the second timed reply (default: as long as fits, "
              "up to 512)")
      .between(1, 1e6);
  command
      .option("--rounds", options.bench.rounds,
              "Number of times to repeat the measurement; the median is shown (default: 5, or fewer if they "
              "are slow)")
      .between(1, 100);
  command.json_flag(options.json);
}

}  // namespace kibble::cli
