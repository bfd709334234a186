#include "trainer/eval/task_score.h"

#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/ranking.h"
#include "support/ascii.h"

namespace kibble {
namespace {

/// As in the harness, the scored tokens are those of the whole text beyond the context's count, and
/// whitespace at the context's end belongs to them.
Prediction prediction_of(const Alternative& alternative, const Language& language) {
  const std::string_view context = alternative.context;
  const std::vector<int> whole =
      language.tokenizer.encode(alternative.context + " " + alternative.continuation);
  std::vector<int> tokens =
      language.tokenizer.encode(context.substr(0, context.find_last_not_of(ascii::kWhitespace) + 1));
  // A token that spans the two could leave nothing to score.
  if (tokens.size() >= whole.size()) tokens.assign(whole.begin(), whole.end() - 1);
  const std::ptrdiff_t given = std::ssize(tokens);
  tokens.insert(tokens.end(), whole.begin() + given, whole.end());
  tokens.insert(tokens.begin(), language.start_token());
  return {std::move(tokens), static_cast<int>(given) + 1};
}

/// The mean of what `measure` gives for each item's number.
Measurement mean_of(std::size_t count, const std::function<double(std::size_t)>& measure) {
  std::vector<double> values;
  while (values.size() < count) values.push_back(measure(values.size()));
  const auto n = static_cast<double>(count);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (n - 1) / n)};
}

bool chooses_answer(const TaskItem& item, std::span<const Likelihood> found, bool per_character) {
  std::vector<double> scores;
  for (const auto& [context, continuation] : item.alternatives) {
    const auto length = per_character ? utf8::distance(continuation.begin(), continuation.end()) : 1;
    scores.push_back(found[scores.size()].log / static_cast<double>(length));
  }
  return best_of(scores, 1).front() == item.answer;
}

}  // namespace

TaskScore score_task(const Model& model, const Task& task, std::span<const TaskItem> items,
                     Arithmetic arithmetic, const ScoringProgress& progress) {
  std::vector<std::vector<Prediction>> groups;
  for (const TaskItem& item : items) {
    std::vector<Prediction>& group = groups.emplace_back();
    for (const Alternative& alternative : item.alternatives)
      group.push_back(prediction_of(alternative, model.language));
  }
  TaskScore result{likelihoods(model, groups, arithmetic, progress)};
  const auto is_cut = [&](const Prediction& prediction) {
    return std::ssize(prediction.tokens) - 1 > model.spec.context;
  };
  for (const std::vector<Prediction>& group : groups)
    result.cut_items += std::ranges::any_of(group, is_cut) ? 1 : 0;

  const std::vector<std::vector<Likelihood>>& found = result.likelihoods.groups;
  const auto mean = [&](const auto& measure) { return mean_of(items.size(), measure); };
  if (task.scoring == Task::Scoring::Completion) {
    result.accuracy = mean([&](std::size_t i) { return found[i].front().is_greedy; });
    const Measurement log = mean([&](std::size_t i) { return found[i].front().log; });
    const double perplexity = std::exp(-log.value);
    result.perplexity = Measurement{perplexity, perplexity * log.standard_error};
    return result;
  }
  const auto accuracy = [&](bool per_character) {
    return mean([&](std::size_t i) { return chooses_answer(items[i], found[i], per_character); });
  };
  result.accuracy = accuracy(false);
  if (task.scoring == Task::Scoring::NormalisedChoice) result.normalised_accuracy = accuracy(true);
  result.chance = mean([&](std::size_t i) { return 1 / static_cast<double>(found[i].size()); }).value;
  return result;
}

}  // namespace kibble
