#include "apps/cli/training/report_page.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/cli/messages/advice.h"
#include "codegen/cost/file_parts.h"
#include "embedded/report_page.h"
#include "support/error.h"
#include "support/json_text.h"
#include "support/overloaded.h"
#include "support/page.h"

namespace kibble::cli {
namespace {

constexpr double kRefreshSeconds = 2;

template <class Number>
nlohmann::json number_or_null(const std::optional<Number>& number) {
  return number ? nlohmann::json(*number) : nlohmann::json();
}

}  // namespace

const char* ending_name(Ending ending) {
  if (ending == Ending::Overfitting) return "overfitting";
  return ending == Ending::Cancelled ? "interrupted" : "finished";
}

void ReportPage::observe(const TrainingEvent& event) {
  curves_.observe(event);
  std::visit(Overloaded{
                 [&](const event::ValidationChosen& validation) { is_held_out_ = validation.is_unseen; },
                 [&](const event::Resumed&) { is_resumed_ = true; },
                 [&](const event::Started& started) { start(started); },
                 [&](const event::Baseline& baseline) { baseline_loss_ = baseline.loss; },
                 [&](const event::Progress&) {
                   if (writing_.allows(kRefreshSeconds)) refresh();
                 },
                 [&](const event::Validated& validated) {
                   if (validated.is_best) best_step_ = validated.step;
                 },
                 [&](const event::Sample& sample) { history_.add_sample(sample); },
                 [&](const event::ExpertShares& experts) { experts_ = experts; },
                 [&](const event::Finished& finished) { finish(finished.result); },
                 [](const auto&) {},
             },
             event);
}

void ReportPage::start(const event::Started& started) {
  model_name_ = started.spec.name;
  parameters_ = started.parameters;
  best_step_ = started.best_step;
  if (is_resumed_) history_.load(started.validated_step);
  history_.save(warnings_);
  refresh();
}

void ReportPage::fail(const std::string& message) {
  try {
    history_.save(warnings_);
    nlohmann::json page_data = data();
    page_data["status"] = "failed";
    page_data["failure"] = message;
    write(page_data);
  } catch (const UserError&) {
    return;  // The disk may be full, and the run's own failure is the one to report.
  }
}

void ReportPage::refresh() {
  const Stopwatch write_clock;
  write(data());
  writing_.charge(write_clock);
}

void ReportPage::finish(const TrainingResult& result) {
  history_.save(warnings_);
  nlohmann::json page_data = data();
  page_data["status"] = ending_name(result.ending);
  page_data["model_step"] = result.model_step;
  page_data["bits_per_byte"] = result.valid_bits_per_byte;
  page_data["learnt_little"] = result.learnt_little;
  try {
    page_data["project"] = codegen::file_parts(result.model);
  } catch (const UserError& error) {
    page_data["project_problem"] =
        fmt::format("This model cannot be built into a project: {}", message_with_advice(error));
  }
  write(page_data);
}

nlohmann::json ReportPage::data() const {
  auto points = nlohmann::json::array();
  for (const LossCurves::Point& point : curves_.points()) {
    points.push_back({{"step", point.step},
                      {"tokens", point.tokens},
                      {"seconds", point.seconds},
                      {"rate", point.learning_rate},
                      {"loss", point.loss}});
  }
  auto experts = nlohmann::json::array();
  for (const auto& [layer, shares] : experts_.layers)
    experts.push_back(nlohmann::json::array({layer, shares}));
  return {{"name", model_name_},
          {"parameters", parameters_},
          {"status", "training"},
          {"failure", ""},
          {"warnings", warnings_},
          {"earlier_warnings", history_.earlier_warnings()},
          {"is_held_out", is_held_out_},
          {"learnt_little", false},
          {"baseline_loss", number_or_null(baseline_loss_)},
          {"model_step", best_step_},
          {"overfitting_step", number_or_null(curves_.overfitting_step())},
          {"bits_per_byte", nullptr},
          {"points", points},
          {"validations", curves_.validations()},
          {"samples", history_.samples()},
          {"experts", experts},
          {"project", nlohmann::json::array()},
          {"project_problem", ""}};
}

void ReportPage::write(const nlohmann::json& page_data) const {
  const std::string json = json_text(page_data);
  write_file(folder_.report_path(), make_page(embedded::report_page(), "report", json));
}

}  // namespace kibble::cli
