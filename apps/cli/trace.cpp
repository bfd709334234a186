#include "trace/trace.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/models/model_source.h"
#include "apps/cli/overwriting.h"
#include "codegen/lower/schedule.h"
#include "support/error.h"
#include "support/files.h"
#include "trace/describe.h"

namespace kibble::cli {
namespace {

struct TraceOptions {
  std::string model;
  std::string prompt;
  std::string output;
  bool json = false;
};

void run_trace(const TraceOptions& options) {
  if (options.output.empty() && !options.json)
    refuse("give -o FILE.html for a page, or --json for the numbers");
  if (!options.output.empty() && !lower_extension(options.output).starts_with(".htm")) {
    refuse("-o {}: a browser opens a page by its extension; end the name with .html", options.output);
  }
  refuse_overwriting(options.model, options.output);
  refuse_replacing_all_but_an_atlas(options.output);
  const Model model = load_model(options.model);
  const Trace traced = trace(model, options.prompt);
  const std::vector<std::string> procedures = codegen::procedure_names(model.graph);
  if (!options.output.empty()) write_file(options.output, atlas_page(model, traced, procedures));
  if (options.json) return print_json(describe(model, traced, procedures, Digits::All));
  fmt::print("Wrote {}: open it in a browser\n", options.output);
}

}  // namespace

void add_trace(Command kibble) {
  const Command command = kibble.subcommand(
      "trace", "Run a prompt through a model, and write a web page that shows every number on the way",
      "kibble trace run/model.safetensors --prompt \"Once upon a time\" -o atlas.html");
  TraceOptions& options = command.runs(run_trace);
  command.model_argument(options.model);
  command.option("--prompt", options.prompt, "The text to run through the model").required();
  command.option("-o,--output", options.output,
                 "The .html page to write (default: none, which needs --json)");
  command.threads_option();
  command.json_flag(options.json);
}

}  // namespace kibble::cli
