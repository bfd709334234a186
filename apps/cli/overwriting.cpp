#include "apps/cli/overwriting.h"

#include "apps/cli/training/run_folder.h"
#include "chooser/chooser_file.h"
#include "codegen/emit/sb3.h"
#include "support/error.h"
#include "support/page.h"
#include "tokenizer/tokenizer.h"

namespace kibble::cli {
namespace {

bool holds_anything(const Path& output) {
  std::error_code missing;
  return is_regular_file(output, missing) && !is_empty(output);
}

[[noreturn]] void refuse_loss(const Path& output, std::string_view what) {
  refuse("{}: it is {}, and would be lost; give the output another name", output.string(), what);
}

bool is_untouched_tokenizer(const std::string& bytes) {
  try {
    return Tokenizer::from_json(bytes).to_json() == bytes;
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

void refuse_overwriting(const Path& input, const Path& output) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const bool same_place =
      input.has_filename() && input.filename() == output.filename() &&
      fs::equivalent(fs::absolute(input).parent_path(), fs::absolute(output).parent_path(), missing);
  if (same_place || fs::equivalent(input, output, missing)) refuse_loss(output, "an input");
}

void refuse_replacing_work(const Path& model) {
  if (!holds_anything(model)) return;
  if (RunFolder::is_model_of_a_run(model) || RunFolder::is_model_of_a_run(canonical(model)))
    refuse_loss(model, "the model of a training run");
  // The whole file is parsed, because a damaged model or one of a newer format may be the only copy of some
  // work.
  bool has_chooser = false;
  try {
    has_chooser = parse_model_and_chooser(read_file(model)).chooser.has_value();
  } catch (const UserError&) {
    refuse_loss(model, "not a kibble model");
  }
  // A chooser's folder has no checkpoint, so it does not count as a run.
  if (has_chooser) refuse_loss(model, "a trained chooser");
}

void refuse_replacing_project(const Path& output) {
  if (!holds_anything(output)) return;
  const std::string bytes = read_file(output);
  if (codegen::is_scratch_file(bytes) && !codegen::is_as_emitted(bytes))
    refuse_loss(output, "a project or sprite that someone has made or changed");
}

void refuse_replacing_all_but_an_atlas(const Path& output) {
  if (!holds_anything(output)) return;
  const std::string page = read_file(output);
  // A training report is a page from kibble too, but its data starts with a different key.
  if (!is_untouched_page(page) || page.find(R"(id="data">{"name":)") == std::string::npos)
    refuse_loss(output, "not a page as `kibble trace` wrote it");
}

void refuse_replacing_all_but_a_tokenizer(const Path& output) {
  if (holds_anything(output) && !is_untouched_tokenizer(read_file(output)))
    refuse_loss(output, "not a tokenizer as kibble wrote it");
}

}  // namespace kibble::cli
