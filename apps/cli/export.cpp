#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/models/model_source.h"
#include "convert/huggingface/names.h"
#include "convert/huggingface/write_folder.h"
#include "support/error.h"
#include "support/generated_folder.h"

namespace kibble::cli {
namespace {

struct ExportOptions {
  std::string model;
  std::string folder;
  bool json = false;
};

void run_export(const ExportOptions& options) {
  if (options.folder.empty()) refuse("--hf needs the name of a folder");
  for (const char* name : {huggingface::kTemplateFile, huggingface::kSpecialTokensFile,
                           huggingface::kAdapterFile, "added_tokens.json"}) {
    if (const Path file = Path(options.folder) / name; exists(file))
      refuse("{}: transformers would apply it to the exported model; export to another folder",
             file.string());
  }
  const ModelAndChooser loaded = load_model_and_chooser(options.model);
  const huggingface::Folder folder =
      in_file(options.model, [&] { return huggingface::write_folder(loaded.model); });
  write_generated_folder(options.folder, folder.files);
  if (loaded.chooser) {
    fmt::print(stderr,
               "warning: transformers has no class for a chooser, so the folder holds only the language "
               "model; keep {} for its chooser\n",
               options.model);
  }
  if (options.json) return print_json({{"folder", options.folder}, {"architecture", folder.architecture}});
  fmt::print("Wrote {}, which transformers loads as {}\n", options.folder, folder.architecture);
}

}  // namespace

void add_export(Command kibble) {
  const Command command = kibble.subcommand(
      "export", "Save a model as a folder that Hugging Face's transformers library can load",
      "kibble export run/model.safetensors --hf my-model");
  ExportOptions& options = command.runs(run_export);
  command.model_argument(options.model);
  command.option("--hf", options.folder, "The folder to write the Hugging Face model to").required();
  command.threads_option();
  command.json_flag(options.json);
}

}  // namespace kibble::cli
