#include <iostream>

#include "apps/cli/request_options.h"

namespace kibble::cli {
namespace {

void chat(const RequestOptions& options) {
  const Model model = options.load();
  Conversation conversation(model, options.context, options.guard.load(model.language));
  Request request = options.request(model, "");
  std::cerr << (model.language.is_chat() ? "Say something."
                                         : "Type the start of a text, and the model continues it.")
            << " End with Ctrl-C.\n";
  for (; std::cerr << "> " && std::getline(std::cin, request.prompt); ++request.seed) {
    if (request.prompt.ends_with('\r')) request.prompt.pop_back();
    stream_reply(conversation, request);
  }
  std::cerr << '\n';
}

}  // namespace

void add_chat(Command kibble) {
  const Command command =
      kibble.subcommand("chat", "Talk to a model in the terminal", "kibble chat assistant");
  command.runs(chat).add_to(command);
}

}  // namespace kibble::cli
