#include "apps/cli/player/player.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <system_error>

#include "apps/cli/system/process.h"
#include "embedded/runner.h"
#include "support/error.h"
#include "support/json_text.h"

namespace kibble::player {
namespace {

using Json = nlohmann::json;

constexpr int kOldestNode = 20;

/// The major version of Node.js, or 0 if the program cannot be started.
long node_version(const std::string& program) {
  try {
    const std::string version = Process({program, "--version"}).read_line().value_or("");
    return version.starts_with('v') ? std::strtol(version.c_str() + 1, nullptr, 10) : 0;
  } catch (const std::system_error&) {
    return 0;
  }
}

/// Finds Node.js on the PATH or, if that one is too old, where scripts/setup.sh installs it.
std::string find_node() {
  const long version = node_version("node");
  if (version >= kOldestNode) return "node";
  if (const char* home = std::getenv("HOME")) {
    std::string own = fmt::format("{}/.cache/kibble/node/bin/node", home);
    if (node_version(own) >= kOldestNode) return own;
  }
  refuse("playing a project needs Node.js {} or later, and {}; install it, with npm, from nodejs.org",
         kOldestNode,
         version == 0 ? "there is no node on the PATH" : fmt::format("node is version {}", version));
}

/// Writes the embedded runner into the folder, and returns the path of its main script.
Path write_runner(const TemporaryFolder& folder) {
  for (const Resource& file : embedded::runner().files) write_file(folder / file.path, file.bytes);
  return folder / "turbowarp/main.js";
}

double to_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' ? number : std::nan("");
}

std::vector<double> to_numbers(const Json& items) {
  std::vector<double> numbers;
  for (const Json& item : items) numbers.push_back(to_number(item));
  return numbers;
}

bool includes(const Json& names, const std::string& name) {
  return std::find(names.begin(), names.end(), Json(name)) != names.end();
}

Run to_run(const Json& run) { return {run.at("start"), run.at("seconds"), run.at("longestFrame")}; }

std::string utf8(const Path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace

struct Player::Runner {
  TemporaryFolder folder;
  Process process{{find_node(), write_runner(folder).string()}};
};

Player::Player(const Options& options) : runner_(std::make_unique<Runner>()) {
  const char* vm = options.vm == Vm::Scratch ? "scratch" : "turbowarp";
  call({"start", {{"vm", vm}, {"warpTimer", options.warp_timer}, {"timeout", options.timeout}}});
}

Player::~Player() = default;

Json Player::call(const std::vector<Json>& request) {
  runner_->process.write_line(json_text(Json(request)));
  const auto line = runner_->process.read_line();
  if (!line)
    refuse(
        "the player stopped; unless Node has said why above, the project may need more memory than there is");
  Json outcome = Json::parse(*line);
  if (outcome.contains("refusal")) refuse("{}", outcome["refusal"].get<std::string>());
  ensure(outcome.contains("result"), "in the runner: {}", outcome.value("fault", ""));
  return std::move(outcome["result"]);
}

double Player::load(const Path& project) { return call({"load", utf8(project)}); }

void Player::add_sprite(const Path& sprite) { call({"addSprite", utf8(sprite)}); }

std::vector<std::string> Player::sprites() { return call({"sprites"}); }

bool Player::has_sprite(const std::string& sprite) { return includes(call({"sprites"}), sprite); }

bool Player::has_variable(const std::string& variable, const std::string& sprite) {
  return includes(call({"names", sprite}).at("variables"), variable);
}

double Player::number(const std::string& variable, const std::string& sprite) {
  return to_number(call({"get", variable, sprite}));
}

std::string Player::text(const std::string& variable, const std::string& sprite) {
  const Json value = call({"get", variable, sprite});
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<double> Player::numbers(const std::string& list, const std::string& sprite) {
  return to_numbers(call({"list", list, sprite}));
}

void Player::set(const std::string& variable, const Value& value, const std::string& sprite) {
  call({"set", variable, std::visit([](const auto& held) { return Json(held); }, value), sprite});
}

void Player::watch(const std::string& variable, const std::string& sprite, const std::string& list) {
  call({"watch", variable, sprite, list});
}

std::vector<Snapshot> Player::snapshots(const std::string& variable) {
  std::vector<Snapshot> snapshots;
  for (const Json& taken : call({"snapshots", variable})) {
    const Json value = taken.value("value", Json());
    snapshots.push_back(
        {to_number(value), taken.at("seconds"), to_numbers(taken.at("items")), value == Json("")});
  }
  return snapshots;
}

Run Player::green_flag_and_wait() { return to_run(call({"greenFlagAndWait"})); }

Run Player::answer_and_wait(const std::string& text) { return to_run(call({"answerAndWait", text})); }

Run Player::broadcast_and_wait(const std::string& message, Pace pace) {
  return to_run(call({"broadcastAndWait", message, pace == Pace::Flat ? "flat" : "frames"}));
}

Memory Player::memory() {
  const Json memory = call({"memory"});
  const Json& peak = memory.at("peakResident");
  return {memory.at("heap"), peak.is_null() ? 0 : peak.get<double>()};
}

void Player::start_profile() { call({"startProfile"}); }

std::vector<ProcedureTime> Player::stop_profile() {
  std::vector<ProcedureTime> times;
  for (const Json& time : call({"stopProfile"}))
    times.push_back({time.at("name"), time.at("self"), time.at("total")});
  return times;
}

}  // namespace kibble::player
