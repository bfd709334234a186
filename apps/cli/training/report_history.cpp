#include "apps/cli/training/report_history.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/files.h"
#include "support/json_text.h"

namespace kibble::cli {
namespace {

constexpr double kSamplesOnPage = 8;

template <class Item>
std::vector<Item> read_list(const Path& file) {
  if (!std::filesystem::exists(file)) return {};
  try {
    return nlohmann::json::parse(read_file(file)).get<std::vector<Item>>();
  } catch (const nlohmann::json::exception&) {
    refuse(Remedy::DeleteAndResume, "{}: the file is damaged", file.string());
  }
}

void write_list(const Path& file, const nlohmann::json& list) { write_file(file, json_text(list)); }

}  // namespace

void ReportHistory::load(std::int64_t validated_step) {
  earlier_warnings_ = read_list<std::string>(folder_.warnings_path());
  samples_ = read_list<StepAndText>(folder_.samples_path());
  // A killed session may have taken samples after its last checkpoint.
  std::erase_if(samples_, [&](const StepAndText& sample) { return sample.first > validated_step; });
}

void ReportHistory::add_sample(const event::Sample& sample) {
  if (!sample.is_final && sample.fraction_done < next_sample_fraction_) return;
  if (!samples_.empty() && samples_.back().first == sample.step) return;
  next_sample_fraction_ = sample.fraction_done + 1 / kSamplesOnPage;
  samples_.emplace_back(sample.step, sample.text);
  write_list(folder_.samples_path(), samples_);
}

void ReportHistory::save(const std::vector<std::string>& warnings) {
  std::erase_if(earlier_warnings_,
                [&](const std::string& earlier) { return std::ranges::count(warnings, earlier) > 0; });
  std::vector<std::string> all = earlier_warnings_;
  all.insert(all.end(), warnings.begin(), warnings.end());
  write_list(folder_.warnings_path(), all);
  write_list(folder_.samples_path(), samples_);
}

}  // namespace kibble::cli
