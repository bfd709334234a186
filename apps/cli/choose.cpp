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
  const Model model = load_model(options.model);
  const std::optional<Chooser> chooser = load_chooser(options.model, model);
  if (!chooser) {
    refuse("{}: it has no chooser; `kibble train` makes one from a table with the columns text and label",
           options.model);
  }
  const GuardedChoice choice =
      guarded_choice(model, *chooser, options.guard.load(model.language), options.prompt);
  if (options.json) {
    return print_json({{"choice", choice.text.empty() ? Json() : Json(choice.text)},
                       {"confidence", choice.confidence},
                       {"is_safety_reply", choice.is_safety_reply}});
  }
  fmt::print("{}\n", on_one_line(choice.text));
  std::fflush(stdout);
  fmt::print(stderr, "{}Confidence: {}\n", choice.text.empty() ? "No label fits. " : "", choice.confidence);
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
