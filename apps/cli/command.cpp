#include "apps/cli/command.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "apps/cli/messages/advice.h"
#include "apps/cli/system/console.h"
#include "apps/cli/system/signals.h"
#include "support/error.h"
#include "support/json_text.h"
#include "support/parallel.h"

namespace kibble::cli {
namespace {

/// Strips leading zeros, because CLI11 would read 010 as octal.
std::string without_leading_zeros(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  while (number.size() > first + 1 && number[first] == '0') number.erase(first, 1);
  return number;
}

/// The arguments in reverse order, as CLI11 wants them. `--prompt=` is split into `--prompt` and an empty
/// word, or CLI11 would take the next word as its value.
std::vector<std::string> words_of(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string word = argv[i];
    if (word.starts_with("--") && word.find_first_of("= ") == word.size() - 1 && word.ends_with('=')) {
      word.pop_back();
      words.emplace_back();
    }
    words.push_back(word);
  }
  return words;
}

/// Moves each default from CLI11's terse "INT=64" to the end of the option's help, as "(default: 64)".
void state_defaults(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const std::string help = option->get_description();
    if (!option->get_default_str().empty() && help.find("(default") == std::string::npos)
      option->description(fmt::format("{} (default: {})", help, option->get_default_str()));
    option->default_str("");
  }
  for (CLI::App* subcommand : app.get_subcommands([](CLI::App*) { return true; }))
    state_defaults(*subcommand);
}

int report_lost_results() {
  fmt::print(stderr, "error: cannot write the results to standard output; is the disk full?\n");
  return 2;
}

}  // namespace

Argument Argument::required() const { return Argument(option_->required()->default_str("")); }

Argument Argument::between(double lowest, double highest) const {
  const std::string range = fmt::format("from {} to {}", lowest, highest);
  const auto complaint = [=](const std::string& text) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= lowest && value <= highest;
    return fits ? std::string() : fmt::format("{} is not a number {}", text, range);
  };
  return Argument(option_->check(complaint));
}

Argument Argument::one_of(const std::vector<std::string>& choices) const {
  return Argument(option_->check(CLI::IsMember(choices)));
}

Argument Argument::excludes(Argument other) const { return Argument(option_->excludes(other.option_)); }

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::string& example) const {
  app_->require_subcommand(0, 1);
  return Command(app_->add_subcommand(name, summary)->footer("Example:\n  " + example));
}

void Command::require_subcommand() const { app_->require_subcommand(1); }

template <class T>
Argument Command::option(const std::string& name, T& value, const std::string& help) const {
  CLI::Option* option = app_->add_option(name, value, help);
  if (option->get_type_name() == "INT") option->transform(without_leading_zeros);
  return Argument(value == T{} ? option : option->capture_default_str());
}

using Name = const std::string&;
template Argument Command::option(Name, int&, Name) const;
template Argument Command::option(Name, std::int64_t&, Name) const;
template Argument Command::option(Name, double&, Name) const;
template Argument Command::option(Name, std::string&, Name) const;
template Argument Command::option(Name, std::optional<int>&, Name) const;
template Argument Command::option(Name, std::optional<std::int64_t>&, Name) const;
template Argument Command::option(Name, std::optional<double>&, Name) const;
template Argument Command::option(Name, std::optional<std::string>&, Name) const;
template Argument Command::option(Name, std::vector<int>&, Name) const;
template Argument Command::option(Name, std::vector<double>&, Name) const;
template Argument Command::option(Name, std::vector<std::string>&, Name) const;

Argument Command::flag(const std::string& name, bool& value, const std::string& help) const {
  return Argument(app_->add_flag(name, value, help));
}

void Command::model_argument(std::string& value) const {
  option("MODEL", value, "A model file, or the name of a shipped model (see `kibble presets`)").required();
}

void Command::source_argument(std::string& value) const {
  option("SOURCE", value,
         "A spec (a YAML file or a preset's name) or a model (a file or a shipped model's name)")
      .required();
}

void Command::json_flag(bool& value) const { flag("--json", value, "Print the result as one JSON object"); }

void Command::threads_option() const {
  CLI::Option* option = app_->add_option_function<int>("--threads", set_thread_count,
                                                       "Number of CPU threads (default: one for each core)");
  Argument(option->transform(without_leading_zeros)).between(0, kMostThreads);
}

void Command::on_run(std::function<void()> action) const { app_->callback(std::move(action)); }

void print_json(const Json& object) { fmt::print("{}\n", json_text(object)); }

int run_program(int argc, char** argv, void (*add_commands)(Command)) {
  survive_file_size_limit();
  use_utf8_streams();
  CLI::App app("Trains tiny language models and compiles them to Scratch blocks.", "kibble");
  app.set_version_flag("--version", "kibble " KIBBLE_VERSION);
  app.footer(
      "Example:\n  kibble train --data my.txt -o run\n  kibble build run/model.safetensors -o story.sb3");
  add_commands(Command(&app));
  state_defaults(app);
  try {
    app.parse(words_of(argc, argv));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return report_lost_results();
    if (!app.get_subcommands().empty()) return 0;
    fmt::print(stderr, "{}", app.help());
    return 2;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const CheckFailed&) {
    return 1;
  } catch (const FieldsNeeded& error) {
    fmt::print(stderr, "error: {}\n", message_with_command(error, {argv, argv + argc}));
    return 2;
  } catch (const UserError& error) {
    fmt::print(stderr, "error: {}\n", message_with_advice(error));
    return 2;
  } catch (const std::filesystem::filesystem_error& error) {
    fmt::print(stderr, "error: {}: {}\n", error.path1().string(), error.code().message());
    return 2;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "error: out of memory; use a smaller model, batch or context\n");
    return 2;
  } catch (const std::exception& error) {
    if (std::ferror(stdout) != 0) return report_lost_results();
    fmt::print(stderr, "internal error, which is a fault in kibble: {}\n", error.what());
    return 3;
  }
}

}  // namespace kibble::cli
