#include "apps/cli/train_chooser.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "apps/cli/messages/reading_notices.h"
#include "apps/cli/training/base_models.h"
#include "chooser/chooser_file.h"
#include "embedded/word_vectors.h"
#include "support/error.h"
#include "support/wording.h"
#include "trainer/chooser/fit.h"

namespace kibble::cli {
namespace {

constexpr int kEnoughExamples = 6;
constexpr std::size_t kConfusionsShown = 10;

std::vector<LabelledText> read_chooser_examples(const std::vector<std::string>& paths,
                                                const TrainFlags& flags) {
  std::vector<LabelledText> examples;
  for (const std::string& path : paths) {
    ReadingSummary summary;
    const std::vector<LabelledText> more = read_labelled_texts(path, flags.reading(), summary);
    examples.insert(examples.end(), more.begin(), more.end());
    for (const std::string& notice : reading_notices(path, summary)) fmt::print(stderr, "{}\n", notice);
  }
  return examples;
}

std::string quoted_label(const std::string& label) {
  return label.empty() ? "no label" : fmt::format("\"{:.40}\"", on_one_line(label));
}

void warn_about_examples(const FittedChooser& fitted, const std::string& base) {
  if (fitted.unreadable > 0) {
    fmt::print(stderr, "warning: skipped {} whose characters {} cannot read.\n",
               counted(fitted.unreadable, "example"), base);
  }
  if (fitted.shortened > 0) {
    fmt::print(stderr, "warning: a chooser reads only the start of a long text, which affects {}.\n",
               counted(fitted.shortened, "example"));
  }
  const auto fewest = std::ranges::min_element(fitted.examples);
  if (*fewest < kEnoughExamples) {
    fmt::print(stderr, "warning: {} has only {}; write at least {} different ones for each label.\n",
               quoted_label(fitted.chooser.labels[fewest - fitted.examples.begin()]),
               counted(*fewest, "example"), kEnoughExamples);
  }
}

void print_chooser_json(const Path& model, const Chooser& chooser, const ChooserReport& report) {
  const auto share = [](const ChooserReport::Tally& tally) {
    return tally.share() ? Json(*tally.share()) : Json();
  };
  const auto or_null = [](const std::string& label) { return label.empty() ? Json() : Json(label); };
  Json confusions = Json::array();
  for (const ChooserReport::Confusion& each : report.confusions)
    confusions.push_back(
        {{"label", or_null(each.label)}, {"choice", or_null(each.choice)}, {"texts", each.texts}});
  print_json({{"model", model.string()},
              {"labels", chooser.labels},
              {"held_out", report.labelled.examples},
              {"accuracy", share(report.labelled)},
              {"held_out_off_topic", report.unlabelled.examples},
              {"off_topic_accuracy", share(report.unlabelled)},
              {"confusions", confusions}});
}

void print_chooser_report(const Path& model, const Chooser& chooser, const ChooserReport& report) {
  const auto print_tally = [](const ChooserReport::Tally& tally, const char* what) {
    if (tally.share())
      fmt::print("{}: {} of {} ({:.0f}%)\n", what, tally.right, tally.examples, 100 * *tally.share());
  };
  print_tally(report.labelled, "Held-out examples that got the right label");
  print_tally(report.unlabelled, "Held-out examples without a label that got none");
  const std::span shown =
      std::span(report.confusions).first(std::min(report.confusions.size(), kConfusionsShown));
  if (!shown.empty()) fmt::print("The commonest mistakes:\n");
  for (const ChooserReport::Confusion& each : shown) {
    fmt::print("  {} instead of {}, {}, as for \"{:.60}\"\n", quoted_label(each.choice),
               quoted_label(each.label), counted(std::ssize(each.texts), "time"),
               on_one_line(each.texts.front()));
  }
  fmt::print("Wrote {}: a chooser with {}\n", model.string(), counted(std::ssize(chooser.labels), "label"));
}

}  // namespace

bool trains_chooser(const TrainFlags& flags, const RunFolder& folder) {
  if (flags.resume && exists(folder.checkpoint_path())) return false;
  if (!is_labelled_data({flags.data.begin(), flags.data.end()}, flags.reading())) return false;
  if (flags.spec && flags.fields.empty())
    fmt::print(stderr, "warning: the labels are not learnt. To make a chooser, leave out {}.\n", *flags.spec);
  return !flags.spec;
}

void train_chooser(const TrainFlags& flags, RunFolder& folder) {
  const std::vector<LabelledText> examples = read_chooser_examples(flags.data, flags);
  const auto validation =
      flags.valid ? read_chooser_examples({*flags.valid}, flags) : std::vector<LabelledText>();
  const BaseModel base = flags.from ? load_base_model(*flags.from) : default_base_model(true);
  fmt::print(stderr,
             "The data has labels, so this makes a chooser on {}, whose weights stay as they are. To train a "
             "model on the texts instead, add --field text.\n",
             base.name);
  if (flags.settings().length)
    fmt::print(stderr, "warning: a chooser is fitted in one step, so the length of training is ignored.\n");

  const FittedChooser fitted =
      fit_chooser(base.model, WordVectors(embedded::word_vectors().files.front().bytes), examples);
  warn_about_examples(fitted, base.name);
  const ChooserReport report =
      flags.valid
          ? in_file(*flags.valid, [&] { return score_chooser(base.model, fitted.chooser, validation); })
          : fitted.report;
  folder.save_only_model(serialise_with_chooser(base.model, fitted.chooser));
  (flags.json ? print_chooser_json : print_chooser_report)(folder.model_path(), fitted.chooser, report);
}

}  // namespace kibble::cli
