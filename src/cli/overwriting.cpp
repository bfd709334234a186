#include "cli/overwriting.h"

#include <algorithm>

#include "model/model_file.h"
#include "support/error.h"
#include "trainer/data/documents.h"
#include "trainer/run/run_folder.h"

namespace kibble::cli {

void refuse_overwriting(const Path& input, const Path& output) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const bool same_place =
      input.has_filename() && input.filename() == output.filename() &&
      fs::equivalent(fs::absolute(input).parent_path(), fs::absolute(output).parent_path(), missing);
  if (same_place || fs::equivalent(input, output, missing)) {
    refuse("{}: it is an input, and would be lost; give the output another name", output.string());
  }
}

std::vector<std::string> read_input_documents(const std::vector<std::string>& paths, const Path& output) {
  std::vector<std::string> documents;
  for (const std::string& path : paths) {
    for (const Path& file : data_files(path)) refuse_overwriting(file, output);
    std::ranges::move(read_documents(path), std::back_inserter(documents));
  }
  return documents;
}

void refuse_replacing_work(const Path& model) {
  std::error_code missing;
  if (!is_regular_file(model, missing) || is_empty(model)) return;
  if (RunFolder::is_model_of_a_run(model)) {
    refuse("{}: it is the model of a training run, and would be lost; give the output another name",
           model.string());
  }
  // It is loaded whole, as a damaged model, or one of a newer format, may be all that is left of some work.
  try {
    load_model(model);
  } catch (const UserError&) {
    refuse("{}: it is not a kibble model, and would be lost; give the output another name", model.string());
  }
}

}  // namespace kibble::cli
