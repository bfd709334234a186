#include "codegen/build.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "apps/cli/command.h"
#include "apps/cli/guard_options.h"
#include "apps/cli/models/model_source.h"
#include "apps/cli/overwriting.h"
#include "apps/cli/system_prompt.h"
#include "codegen/emit/goboscript.h"
#include "codegen/engine/storage.h"
#include "codegen/screen/avatar.h"
#include "codegen/screen/words.h"
#include "support/error.h"

namespace kibble::cli {
namespace {

constexpr std::size_t kLargeFileBytes = 10'000'000;

struct BuildArguments {
  std::string model;
  std::string output;
  std::string target = "turbowarp";
  std::string storage = "auto";
  int context = 0;
  std::string name = kEngineSprite;
  std::string system;
  std::string stop;
  std::optional<double> temperature;
  std::optional<std::string> avatar;
  std::optional<std::string> title;
  std::optional<std::string> greeting;
  std::optional<std::string> credits;
  GuardOptions guard;
  std::string goboscript;
  bool json = false;
};

codegen::screen::Words words_of(const BuildArguments& arguments, const codegen::BuildOptions& options) {
  using codegen::screen::replace_text;
  codegen::screen::Words words = arguments.guard.read_words(codegen::default_words(options));
  if (arguments.title) replace_text(words, "title", *arguments.title, "--title");
  if (arguments.credits) replace_text(words, "credits", *arguments.credits, "--credits");
  if (arguments.greeting) {
    for (const char* key : {"chat greeting", "story greeting"})
      replace_text(words, key, *arguments.greeting, "--greeting");
  }
  return words;
}

codegen::BuildOptions options_of(const BuildArguments& arguments) {
  using codegen::StorageChoice;
  const std::string extension = lower_extension(arguments.output);
  if (extension != ".sb3" && extension != ".sprite3") {
    refuse("{}: end the name with .sb3 for a project, or .sprite3 for a sprite", arguments.output);
  }
  if (std::filesystem::is_directory(arguments.output))
    refuse("{}: it is a folder; name a file", arguments.output);
  const bool sprite_only = extension == ".sprite3";
  if (sprite_only && (arguments.title || arguments.greeting || arguments.credits || arguments.avatar)) {
    refuse("{}: a sprite has no screen for --title, --greeting, --credits or --avatar; write an .sb3",
           arguments.output);
  }
  if (sprite_only && arguments.temperature) {
    refuse(
        "{}: uploading a sprite sets its temperature to 0; leave out --temperature, and set {}_temperature "
        "in your game",
        arguments.output, arguments.name);
  }
  const std::map<std::string, StorageChoice> storages{
      {"auto", StorageChoice::Auto}, {"list", StorageChoice::List}, {"text", StorageChoice::Text}};
  codegen::BuildOptions options{
      .target = arguments.target == "scratch" ? codegen::Target::Scratch : codegen::Target::TurboWarp,
      .storage = storages.at(arguments.storage),
      .context = arguments.context,
      .sprite_only = sprite_only,
      .name = arguments.name,
      .character = {read_system_prompt(arguments.system), arguments.stop},
      .temperature = arguments.temperature};
  if (arguments.avatar) {
    refuse_overwriting(*arguments.avatar, arguments.output);
    options.screen.avatar = codegen::screen::avatar_costume(read_file(*arguments.avatar), *arguments.avatar);
  }
  options.screen.words = words_of(arguments, options);
  return options;
}

void build(const BuildArguments& arguments) {
  refuse_overwriting(arguments.model, arguments.output);
  for (const std::string& file : arguments.guard.files()) refuse_overwriting(file, arguments.output);
  codegen::BuildOptions options = options_of(arguments);
  refuse_replacing_project(arguments.output);
  const ModelAndChooser loaded = load_model_and_chooser(arguments.model);
  const Model& model = loaded.model;
  options.guard = arguments.guard.load(model.language, options.screen.words);
  options.character.chooser = loaded.chooser;
  const codegen::Build built = in_file(arguments.model, [&] { return codegen::build(model, options); });
  const codegen::Archive& archive = built.archive;
  if (!arguments.goboscript.empty()) codegen::write_goboscript(built.project, arguments.goboscript);
  write_file(arguments.output, archive.bytes);

  if (archive.bytes.size() > kLargeFileBytes) {
    fmt::print(stderr,
               "warning: {} is over 10 MB, which some sites and mail servers refuse; the preset ssmoelm-10mb "
               "stays under it\n",
               arguments.output);
  }
  const std::string_view storage = describe(built.plan.storage);
  const std::int64_t room = built.plan.is_for_scratch() ? codegen::room_on_site(archive) : 0;
  if (arguments.json) {
    print_json({{"file", arguments.output},
                {"target", arguments.target},
                {"storage", storage},
                {"file_bytes", archive.bytes.size()},
                {"project_json_bytes", archive.json_bytes},
                {"saved_json_bytes", archive.saved_json_bytes},
                {"json_bytes_left", room},
                {"blocks", archive.blocks}});
  } else {
    fmt::print("Wrote {} for {}: {} bytes, {} blocks, weights stored as {}; its JSON has {} bytes\n",
               arguments.output, arguments.target, archive.bytes.size(), archive.blocks, storage,
               archive.json_bytes);
    fmt::print("{}\n", built.plan.is_for_scratch()
                           ? fmt::format("It runs in TurboWarp and on scratch.mit.edu, where {:.2f} of the "
                                         "site's 5 MB are left for your own blocks and lists",
                                         static_cast<double>(room) / 1e6)
                           : "Open it in TurboWarp; for scratch.mit.edu, use --target scratch");
  }
}

}  // namespace

void add_build(Command kibble) {
  const Command command = kibble.subcommand("build", "Compile a model to a Scratch project or sprite",
                                            "kibble build run/model.safetensors -o story.sb3");
  BuildArguments& arguments = command.runs(build);
  command.model_argument(arguments.model);
  command
      .option("-o,--output", arguments.output,
              "File to write: an .sb3 for a project with a chat screen, or a .sprite3 for the model alone")
      .required();
  command
      .option("--target", arguments.target,
              "Where the project must run: in TurboWarp, or also within the size limits of scratch.mit.edu "
              "(default: turbowarp)")
      .one_of({"turbowarp", "scratch"});
  command
      .option("--storage", arguments.storage,
              "How weights are stored in the project: as a list of bytes, or as text (default: auto, which "
              "uses a list for a small model)")
      .one_of({"auto", "list", "text"});
  command.option("--context", arguments.context,
                 "Number of tokens that the project remembers; fewer need less memory (default: the model's "
                 "context length)");
  command.option(
      "--system", arguments.system,
      "A chat model's system prompt, such as a character's facts, or a .txt file of them (default: none)");
  command.option("--stop", arguments.stop, "End each reply just before this text (default: none)");
  command
      .option("--temperature", arguments.temperature,
              "Where the chat screen's Creativity slider starts (default: the model's own setting)")
      .between(0, 100);
  command.option("--name", arguments.name,
                 "Name of the model's sprite, which also starts the names of its variables and broadcasts, "
                 "so that a project can hold several models (default: kibble)");
  command.option(
      "--avatar", arguments.avatar,
      "A PNG or SVG picture that the chat screen shows in place of the puppy (default: the puppy)");
  command.option("--title", arguments.title,
                 "Title at the top of the chat screen (default: the title in --words, or a standard one)");
  command.option("--greeting", arguments.greeting,
                 "First message on the chat screen (default: the greeting in --words, or a standard one)");
  command.option("--credits", arguments.credits,
                 "Line of small text under the title (default: the credits in --words, or standard ones)");
  arguments.guard.add_to(command);
  command.option("--goboscript", arguments.goboscript,
                 "Folder in which to also write the project as goboscript source code (default: none)");
  command.threads_option();
  command.json_flag(arguments.json);
}

}  // namespace kibble::cli
