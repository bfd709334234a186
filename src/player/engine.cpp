#include "player/engine.h"

#include "player/project_file.h"
#include "support/error.h"

namespace kibble::player {
namespace {

constexpr const char* sprite = "kibble";
constexpr const char* screen_sprite = "chat";

Path checked(const Path& project) {
  check_project_file(project);
  return project;
}

}  // namespace

Engine::Engine(const Path& project, const Options& options)
    : project_(checked(project)), player_(options), open_seconds_(player_.load(project)) {
  if (!player_.has_sprite(sprite)) {
    refuse("{}: it has no sprite \"{}\"; name an .sb3 that `kibble build` made", project.string(), sprite);
  }
}

int Engine::context_size() { return static_cast<int>(built_size("context_size", 1e9)); }

double Engine::active_parameters() { return built_size("active_parameters", 1e15); }

double Engine::built_size(const char* variable, double largest) {
  const double size = player_.number(variable, sprite);
  if (!(size >= 1 && size < largest))
    refuse("{}: its \"{}\" is {}; build it again", project_.string(), variable, size);
  return size;
}

void Engine::watch_choices(bool with_logits) {
  player_.watch("choices", sprite, with_logits ? "logits" : "");
}

void Engine::ignore_end_token() { player_.set("ignore_end", 1.0, sprite); }

Run Engine::start_as_user() {
  on_screen_ = player_.has_sprite(screen_sprite);
  return on_screen_ ? player_.green_flag_and_wait() : player_.broadcast_and_wait("kibble_load", Pace::Frames);
}

PlayedReply Engine::reply(const Request& request, Pace pace) {
  player_.set("kibble_prompt", request.prompt);
  player_.set("kibble_system", request.system);
  player_.set("kibble_max_tokens", static_cast<double>(request.decoding.max_tokens));
  player_.set("kibble_temperature", request.decoding.temperature);
  player_.set("kibble_top_k", static_cast<double>(request.decoding.top_k));
  player_.set("kibble_top_p", request.decoding.top_p);
  player_.set("kibble_repetition_penalty", request.decoding.repetition_penalty);
  player_.set("kibble_seed", static_cast<double>(request.seed));
  const Run run = on_screen_ && pace == Pace::Frames ? player_.answer_and_wait(request.prompt)
                                                     : player_.broadcast_and_wait("kibble_generate", pace);

  std::vector<Snapshot> choices = player_.snapshots();
  std::erase_if(choices, [](const Snapshot& count) { return count.value == 0; });
  return {player_.text("kibble_reply"), player_.numbers("kibble_tokens"), std::move(choices), run};
}

std::string Engine::error() {
  const std::string_view prefix = "error: ";
  const std::string status = player_.text("kibble_status");
  return status.starts_with(prefix) ? status.substr(prefix.size()) : "";
}

}  // namespace kibble::player
