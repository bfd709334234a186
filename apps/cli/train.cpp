// `kibble train` runs a TrainingSession in a folder, and stops it on Ctrl-C.

#include <fmt/format.h>

#include <exception>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "apps/cli/command.h"
#include "apps/cli/messages/advice.h"
#include "apps/cli/models/model_source.h"
#include "apps/cli/system/signals.h"
#include "apps/cli/train_chooser.h"
#include "apps/cli/train_flags.h"
#include "apps/cli/training/base_models.h"
#include "apps/cli/training/profile_table.h"
#include "apps/cli/training/progress_printer.h"
#include "apps/cli/training/report_page.h"
#include "apps/cli/training/run_folder.h"
#include "review/review.h"
#include "support/parallel.h"
#include "support/wording.h"
#include "trainer/session/devices.h"
#include "trainer/session/divergence.h"
#include "trainer/session/session.h"

namespace kibble::cli {
namespace {

RunFolder::IfOccupied if_occupied(const TrainFlags& flags) {
  if (flags.overwrite) return RunFolder::IfOccupied::Overwrite;
  return flags.resume ? RunFolder::IfOccupied::Resume : RunFolder::IfOccupied::Refuse;
}

/// A folder with a model in it takes precedence over the shipped model of the same name, so after
/// `--from chat -o chat` the same command would no longer work.
void refuse_hiding_shipped_model(const TrainFlags& flags, const RunFolder& folder) {
  if (!flags.from || !names_shipped_model(*flags.from)) return;
  const Path hiding = absolute(Path(*flags.from) / kRunModelFile);
  if (weakly_canonical(hiding) != weakly_canonical(absolute(folder.model_path()))) return;
  refuse("-o {}: the run would hide the shipped model that it starts from; name another folder",
         flags.output);
}

/// Loads the spec and the base model that the flags name.
TrainingOptions training_options(const TrainFlags& flags, const RunFolder& folder, ProgressPrinter& printer) {
  if (flags.spec && names_a_model(*flags.spec))
    refuse("{0} is a model, not a spec; to fine-tune it, write --from {0}", *flags.spec);
  refuse_hiding_shipped_model(flags, folder);

  TrainingOptions options{.data = {flags.data.begin(), flags.data.end()},
                          .validation_data = flags.valid,
                          .reading = flags.reading(),
                          .default_base = default_base_model,
                          .resume = flags.resume,
                          .settings = flags.settings()};
  if (flags.from) options.base = load_base_model(*flags.from);
  if (options.base && options.base->had_chooser) {
    printer.warn(
        "warning: the chooser of {} will not fit the new weights, and is left out; make it again afterwards.",
        *flags.from);
  }
  if (!flags.spec) return options;

  const bool is_resumed = flags.resume && exists(folder.checkpoint_path());
  const auto print_warning = [&](const std::string& line) { printer.warn("{}", line); };
  options.spec = is_resumed || options.base ? load_spec(*flags.spec)
                                            : spec::load_with_warnings(*flags.spec, print_warning);
  if (options.base && !is_resumed) {
    if (options.spec->layers != options.base->model.spec.layers ||
        options.spec->phases != options.base->model.spec.phases) {
      refuse("{}: its architecture is not that of {}; leave SPEC out, as --from brings its own", *flags.from,
             *flags.spec);
    }
    printer.warn("warning: {} is only compared with {}, which brings its own spec and tokenizer.",
                 *flags.spec, *flags.from);
  }
  return options;
}

/// Completes "the run was started with ...".
std::string original_flags(const SettingConflict& conflict) {
  const char* flag = flag_of(conflict.setting);
  if (conflict.setting == Setting::Data)
    return fmt::format("other {}, or read it with another --field, --keep-contacts or --keep-lines", flag);
  if (conflict.setting == Setting::ByHeart)
    return fmt::format("{}{}", conflict.original == "true" ? "" : "no ", flag);
  return conflict.original.empty() ? fmt::format("another {}", flag)
                                   : fmt::format("{} {}", flag, conflict.original);
}

/// Starts the session, and words its typed errors with flags.
TrainingSession start_session(const TrainFlags& flags, RunFolder& folder, ProgressPrinter& printer,
                              Profile* profile, const TrainingListener& listener) {
  try {
    TrainingOptions options = training_options(flags, folder, printer);
    options.profile = profile;
    return {std::move(options), folder, listener};
  } catch (const SettingConflict& conflict) {
    refuse("{}: the run there was started with {}; resume it as it was started, or train into another folder",
           flags.output, original_flags(conflict));
  } catch (const SettingOutOfRange& error) {
    // The flags were checked as they were parsed, so the value must have come from the checkpoint.
    refuse("{}: its checkpoint is damaged: its {} is out of range", flags.output, flag_of(error.setting));
  } catch (const GpuSelfTestFailed& error) {
    throw InternalError(
        fmt::format("{}; `kibble selftest --device cuda` shows more, and --device cpu trains without the GPU",
                    error.what()));
  }
}

std::string what_is_kept(const TrainingSession& session) {
  const std::optional<std::int64_t> step = session.checkpoint_step();
  return step ? fmt::format("The checkpoint of step {} is kept", *step) : "Nothing was saved";
}

/// Completes "train again with ...".
std::string remedy_for(const TrainingMadeItWorse& error, const TrainFlags& flags) {
  if (flags.parsed.learning_rate)
    return fmt::format("a --learning-rate far below {:.2g}, or with that flag left out", error.learning_rate);
  return fmt::format("more text{}, or with a --learning-rate below {:.2g}",
                     flags.valid ? " of the same kind as --valid" : ", with --by-heart to memorise this text",
                     error.learning_rate);
}

void step_until_done(TrainingSession& session, const TrainFlags& flags) {
  const Interruption interruption;
  try {
    while (session.step()) {
    }
  } catch (const TrainingMadeItWorse& error) {
    refuse("{}; train again with {}. {}", error.what(), remedy_for(error, flags),
           session.checkpoint_step() ? "Add --overwrite to replace this run" : what_is_kept(session));
  } catch (const TrainingDiverged& error) {
    refuse("{}; train again with a --learning-rate below {:.2g}. {}", error.what(), error.learning_rate,
           what_is_kept(session));
  } catch (const UserError& error) {
    refuse("{}. {}", message_with_advice(error), what_is_kept(session));
  }
}

/// Completes "step 40 of ...".
std::string total_steps(const TrainingResult& result, const Budget& budget) {
  if (result.ending != Ending::Cancelled) return std::to_string(result.steps);
  return budget.steps > 0 ? std::to_string(budget.steps) : fmt::format("{} so far", result.steps);
}

void print_training_result(const TrainingSession& session, const Path& model, const Profile* profile,
                           bool as_json) {
  const TrainingResult& result = session.result();
  if (as_json) {
    Json json({{"model", model.string()},
               {"ending", ending_name(result.ending)},
               {"parameters", result.model.graph.parameter_count()},
               {"steps", result.steps},
               {"model_step", result.model_step},
               {"tokens", result.tokens},
               {"seconds", result.seconds},
               {"tokens_per_second", result.tokens_per_second},
               {"valid_bits_per_byte", result.valid_bits_per_byte},
               {"base_bits_per_byte",
                result.base_bits_per_byte ? nlohmann::json(*result.base_bits_per_byte) : nlohmann::json()},
               {"sample", result.samples.back()},
               {"repeats_training_text", result.repeats_training_text}});
    if (profile) json["profile"] = profile_json(*profile);
    return print_json(json);
  }
  if (profile) print_profile_table(*profile);
  fmt::print("Sample: {}\n", on_one_line(result.samples.back()));
  fmt::print("Wrote {}: step {} of {}, {:.3f} bits per byte on validation{}, trained at {:.0f} tokens/s\n",
             model.string(), result.model_step, total_steps(result, session.recipe().budget),
             result.valid_bits_per_byte,
             result.base_bits_per_byte
                 ? fmt::format(" ({:.3f} before fine-tuning)", *result.base_bits_per_byte)
                 : "",
             result.tokens_per_second);
}

void run_train(const TrainFlags& flags) {
  divert_interruptions();                                  // before anything can start a thread
  set_thread_count(flags.settings().threads.value_or(0));  // Loading a base model uses the pool too.
  const TrainingDevice device = flags.settings().device.value_or(TrainingDevice::Auto);
  in_file("--device cuda", [&] { require_device(device); });

  RunFolder folder(flags.output, if_occupied(flags));
  if (trains_chooser(flags, folder)) {
    refuse_hiding_shipped_model(flags, folder);
    return train_chooser(flags, folder);
  }
  ProgressPrinter printer(std::cerr, flags.valid);
  ReportPage page(folder, printer.warnings());
  const std::unique_ptr<Profile> profile = flags.profile ? std::make_unique<Profile>() : nullptr;
  TrainingSession* running = nullptr;
  TrainingSession session =
      start_session(flags, folder, printer, profile.get(), [&](const TrainingEvent& event) {
        std::visit(printer, event);
        page.observe(event);
        // Every step and every validation ends with an event, so no further one begins after Ctrl-C.
        if (running != nullptr && Interruption::requested()) running->cancel();
      });
  running = &session;
  try {
    step_until_done(session, flags);
  } catch (const std::exception& error) {
    page.fail(error.what());
    throw;
  }
  print_training_result(session, folder.model_path(), profile.get(), flags.json);
  Interruption::obey();
}

}  // namespace

void add_train(Command kibble) {
  const Command command = kibble.subcommand(
      "train", "Train or fine-tune a model on text or chats, or make a chooser from labelled texts",
      "kibble train small --data stories.txt -o run --minutes 5");
  add_train_flags(command, command.runs(run_train));
}

}  // namespace kibble::cli
