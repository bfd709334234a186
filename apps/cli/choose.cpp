#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/guard_options.h"
#include "apps/cli/models/model_source.h"
#include "support/error.h"
#include "support/wording.h"

namespace kibble::cli {
namespace {

struct ChooseOptions {
  std::string model;
  std::string prompt;
  GuardOptions guard;
  bool json = false;
};

void run_choose(const ChooseOptions& options) {
  const auto [model, chooser] = load_model_and_chooser(options.model);
  if (!chooser) {
    refuse("{}: it has no chooser; `kibble train` makes one from a table with the columns text and label",
           options.model);
  }
  const GuardedChoice choice =
      guarded_choice(model, *chooser, options.guard.load(model.language), options.prompt);
  if (options.json) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    return print_json({{"choice", or_null(choice.label)},
                       {"confidence", choice.confidence},
                       {"safety_reply", or_null(choice.safety_reply)}});
  }
  fmt::print("{}\n", on_one_line(choice.label));
  std::fflush(stdout);
  if (!choice.safety_reply.empty()) return fmt::print(stderr, "{}\n", choice.safety_reply);
  fmt::print(stderr, "{}Confidence: {}\n", choice.label.empty() ? "No label fits. " : "", choice.confidence);
}

}  // namespace

void add_choose(Command kibble) {
  const Command command =
      kibble.subcommand("choose", "Give a text one of a chooser's labels, as a project does",
                        "kibble choose shop/model.safetensors --prompt \"how much is the sword\"");
  ChooseOptions& options = command.runs(run_choose);
  command.model_argument(options.model);
  command.option("--prompt", options.prompt, "The text to choose a label for").required();
  options.guard.add_to(command);
  command.threads_option();
  command.json_flag(options.json);
}

}  // namespace kibble::cli
