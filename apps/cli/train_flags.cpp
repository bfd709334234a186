#include "apps/cli/train_flags.h"

#include "apps/cli/input_documents.h"
#include "model/decoding.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/wording.h"
#include "trainer/recipe/choice_names.h"

namespace kibble::cli {
namespace {

template <class Choice>
std::vector<std::string> names_of_choices() {
  const auto names = choice_names(Choice{});
  return {names.begin(), names.end()};
}

template <class Choice>
std::optional<Choice> parse_choice(const std::optional<std::string>& name) {
  return name ? find_choice<Choice>(*name) : std::nullopt;
}

void add_input_flags(Command command, TrainFlags& flags) {
  command.option(
      "SPEC", flags.spec,
      "The architecture of a new model, as a YAML file or a preset's name (default: fine-tune a "
      "shipped model if the data is a small English text, and otherwise a size that suits the data)");
  command.option(flag_of(Setting::BaseModel), flags.from,
                 "The model to fine-tune, as a model file or a shipped model's name (default: none, unless "
                 "SPEC is left out too)");
  command
      .option("--data", flags.data,
              "The files or folders to train on: text, Word, JSON Lines, JSON or CSV, which may be zipped or "
              "gzipped")
      .required();
  add_field_option(command, flags.fields);
  command.flag("--keep-contacts", flags.keep_contacts,
               "Learn the e-mail addresses and phone numbers in the data, instead of masking them");
  command.flag("--keep-lines", flags.keep_lines,
               "Learn the line breaks of hard-wrapped prose, instead of joining its lines");
  command
      .option(flag_of(Setting::Mix), flags.mix,
              "A weight for each --data, which sets its share of the training (default: in proportion to "
              "each one's size)")
      .between(1e-9, 1e15);
  command
      .option(
          flag_of(Setting::Replay), flags.parsed.replay,
          "Fraction of the sequences that come from kibble's safety chats, so that a model does not forget "
          "them (default: 0.125 when fine-tuning a shipped chat model, or a third if by heart; otherwise 0)")
      .between(0, 0.9);
  const Argument valid = command.option(
      "--valid", flags.valid,
      "The file or folder on which the model is scored while it trains (default: a part held out of --data)");
  const Argument by_heart = command
                                .flag(flag_of(Setting::ByHeart), flags.by_heart,
                                      "Memorise the data: hold none of it out, and keep the model that "
                                      "repeats it best (default: only for a short table of questions)")
                                .excludes(valid);
  command
      .flag("--no-by-heart", flags.no_by_heart,
            "Hold part of the data out for validation, even if it is a short table of questions")
      .excludes(by_heart);
}

void add_folder_flags(Command command, TrainFlags& flags) {
  command
      .option("-o,--output", flags.output,
              "The folder in which to write model.safetensors, the checkpoint, the log and report.html")
      .required();
  const Argument resume =
      command.flag("--resume", flags.resume,
                   "Continue from the checkpoint in the output folder, or start a new run if it has none");
  command.flag("--overwrite", flags.overwrite, "Replace the run that is in the output folder")
      .excludes(resume);
  command
      .option(flag_of(Setting::CheckpointEvery), flags.parsed.checkpoint_every,
              "Number of steps between checkpoints (default: save about once a minute)")
      .between(1, 1e9);
}

void add_length_flags(Command command, TrainFlags& flags) {
  const Argument minutes =
      command
          .option("--minutes", flags.minutes,
                  "Train for at most this many minutes in total; a small text needs less (default: 10)")
          .between(1e-4, 1e6);
  const Argument steps = command
                             .option("--steps", flags.steps,
                                     "Train for exactly this many steps in total, and never stop early "
                                     "(default: go by --minutes)")
                             .between(0, 1e9)
                             .excludes(minutes);
  command.option("--tokens", flags.tokens, "Train on this many tokens in total (default: go by --minutes)")
      .between(1, 1e15)
      .excludes(minutes)
      .excludes(steps);
}

void add_optimisation_flags(Command command, TrainFlags& flags) {
  TrainingSettings& settings = flags.parsed;
  command
      .option(
          flag_of(Setting::Batch), settings.batch,
          "Number of sequences in a step (default: enough for 4,096 tokens, or fewer if the data is small)")
      .between(1, 65536);
  command
      .option(
          flag_of(Setting::Context), settings.context,
          "Number of tokens in a sequence (default: the model's context, or less when fine-tuning on under "
          "100 KB)")
      .between(2, 65536);
  command
      .option(flag_of(Setting::Optimiser), flags.optimiser,
              "The optimiser for the hidden weight matrices; all other weights use AdamW (default: muon)")
      .one_of(names_of_choices<Optimiser>());
  command
      .option(flag_of(Setting::Trainable), flags.trainable,
              "Which weights to train: mixers freezes the embeddings, the head and the feed-forward "
              "networks, which makes a fine-tune faster (default: all)")
      .one_of(names_of_choices<TrainableSet>());
  command
      .option(
          flag_of(Setting::Schedule), flags.schedule,
          "How the learning rate falls after the warm-up: stable holds it and then lowers it in a straight "
          "line, and cosine follows a cosine curve (default: stable)")
      .one_of(names_of_choices<Schedule>());
  command
      .option(
          flag_of(Setting::LearningRate), settings.learning_rate,
          "The peak learning rate (default: 0.008 for muon at width 128; lower for adamw, for wider models "
          "and for fine-tuning, and higher if kibble chooses a model for a small text)")
      .between(0, 1e6);
  command
      .option(flag_of(Setting::RouterLearningRate), settings.router_learning_rate,
              "The peak learning rate of the routers that choose experts (default: a quarter of the learning "
              "rate)")
      .between(0, 1e6);
  command
      .option(flag_of(Setting::WeightDecay), settings.weight_decay,
              "How strongly the weight matrices are pulled towards zero (default: 0.1, or 1 if the data is "
              "small and is not learnt by heart)")
      .between(0, 10);
  command
      .option(flag_of(Setting::Clip), settings.clip,
              "Scale a step's gradient down if its norm is larger than this (default: 1)")
      .between(1e-6, 1e30);
  command
      .option(flag_of(Setting::Dropout), settings.dropout,
              "Fraction of each layer's outputs that are set to zero at random while training (default: the "
              "spec's, or 0 when learning by heart)")
      .between(0, 0.9);
  command.option(flag_of(Setting::Seed), settings.seed,
                 "The random seed for the initial weights, the order of the data and dropout (default: the "
                 "spec's, which is usually 1)");
}

void add_decoding_flags(Command command, TrainingSettings& settings) {
  const auto add = [&](Setting setting, auto& value, std::string_view meaning, double usual) {
    return command.option(
        flag_of(setting), value,
        fmt::format("Store in the model, for generating text later, {} (default: {}, or the "
                    "value in the model being fine-tuned)",
                    meaning, usual));
  };
  const Decoding usual;
  add(Setting::MaxTokens, settings.max_tokens, "the most tokens in a reply", usual.max_tokens)
      .between(1, 1e9);
  add(Setting::Temperature, settings.temperature, "how random the choice of tokens is", usual.temperature)
      .between(0, 100);
  add(Setting::TopK, settings.top_k, "how many of the likeliest tokens to choose from", usual.top_k)
      .between(1, 1e9);
  add(Setting::TopP, settings.top_p, "the total probability of the tokens to choose from", usual.top_p)
      .between(1e-6, 1);
  add(Setting::RepetitionPenalty, settings.repetition_penalty, "how strongly to avoid repeating tokens",
      usual.repetition_penalty)
      .between(0.01, 100);
}

void add_hardware_flags(Command command, TrainFlags& flags) {
  command
      .option(
          "--device", flags.device,
          "What to train on: auto takes an NVIDIA GPU if there is one, and otherwise the CPU (default: auto)")
      .one_of(names_of_choices<TrainingDevice>());
  command
      .option(
          flag_of(Setting::Precision), flags.precision,
          "The arithmetic of matrix products: auto is the fastest that the device has, and fp32 is 32-bit "
          "floats throughout (default: auto)")
      .one_of(names_of_choices<TrainingPrecision>());
  command
      .option(flag_of(Setting::Threads), flags.parsed.threads,
              "Number of CPU threads (default: one for each core, or the number that a resumed run last had)")
      .between(1, kMostThreads);
}

}  // namespace

ReadingOptions TrainFlags::reading() const {
  ReadingOptions options = ReadingOptions::for_training();
  options.fields = fields;
  options.masks_contacts = !keep_contacts;
  options.joins_lines = !keep_lines;
  return options;
}

TrainingSettings TrainFlags::settings() const {
  TrainingSettings all = parsed;
  if (minutes) all.length = ForMinutes{*minutes};
  if (steps) all.length = ForSteps{*steps};
  if (tokens) all.length = ForTokens{*tokens};
  if (by_heart || no_by_heart) all.by_heart = by_heart;
  if (!mix.empty()) {
    if (mix.size() != data.size()) {
      refuse("--mix has {} and --data has {}; give one weight for each", counted(std::ssize(mix), "weight"),
             counted(std::ssize(data), "source"));
    }
    all.mix = mix;
  }
  all.optimiser = parse_choice<Optimiser>(optimiser);
  all.trainable = parse_choice<TrainableSet>(trainable);
  all.precision = parse_choice<TrainingPrecision>(precision);
  all.schedule = parse_choice<Schedule>(schedule);
  all.device = parse_choice<TrainingDevice>(device);
  return all;
}

void add_train_flags(Command command, TrainFlags& flags) {
  add_input_flags(command, flags);
  add_folder_flags(command, flags);
  add_length_flags(command, flags);
  add_optimisation_flags(command, flags);
  add_decoding_flags(command, flags.parsed);
  add_hardware_flags(command, flags);
  command.flag("--profile", flags.profile, "Print how much of a step's time each kernel takes");
  command.json_flag(flags.json);
}

const char* flag_of(Setting setting) {
  switch (setting) {
    case Setting::Data:
      return "--data or --valid";
    case Setting::Spec:
      return "SPEC";
    case Setting::BaseModel:
      return "--from";
    case Setting::Length:
      return "length";
    case Setting::Threads:
      return "--threads";
    case Setting::CheckpointEvery:
      return "--checkpoint-every";
    case Setting::ByHeart:
      return "--by-heart";
    case Setting::Batch:
      return "--batch";
    case Setting::Context:
      return "--context";
    case Setting::Seed:
      return "--seed";
    case Setting::Mix:
      return "--mix";
    case Setting::Replay:
      return "--replay";
    case Setting::ValidationBytes:
      return "amount of validation text";
    case Setting::Optimiser:
      return "--optimizer";
    case Setting::Trainable:
      return "--trainable";
    case Setting::Precision:
      return "--precision";
    case Setting::Schedule:
      return "--schedule";
    case Setting::LearningRate:
      return "--learning-rate";
    case Setting::RouterLearningRate:
      return "--router-learning-rate";
    case Setting::WeightDecay:
      return "--weight-decay";
    case Setting::Clip:
      return "--clip";
    case Setting::Dropout:
      return "--dropout";
    case Setting::MaxTokens:
      return "--max-tokens";
    case Setting::Temperature:
      return "--temperature";
    case Setting::TopK:
      return "--top-k";
    case Setting::TopP:
      return "--top-p";
    case Setting::RepetitionPenalty:
      return "--repetition-penalty";
  }
  return "setting";
}

}  // namespace kibble::cli
