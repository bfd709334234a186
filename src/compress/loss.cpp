#include "compress/loss.h"

#include <numbers>

#include "compress/batch_run.h"
#include "reference/score.h"
#include "reference/softmax.h"

namespace kibble {
namespace {

double rounded_surprise(const Model& model, std::span<const Excerpt> excerpts) {
  std::vector<std::vector<Prediction>> groups;
  for (const Excerpt& tokens : excerpts) {
    if (tokens.size() > 1) groups.push_back({{tokens}});
  }
  double sum = 0;
  for (const std::vector<Likelihood>& group : likelihoods(model, groups).groups) sum -= group.front().log;
  return sum;
}

/// Floats round no activations, so they can run in a batch, which is several times as fast.
double float_surprise(const Model& model, std::span<const Excerpt> excerpts) {
  BatchRun run(model.graph, model.tensors, excerpts);
  const MatrixXf& logits = run[model.graph.logits()];
  double sum = 0;
  Eigen::Index start = 0;
  for (const Excerpt& tokens : excerpts) {
    for (int position = 0; position + 1 < std::ssize(tokens); ++position) {
      const auto column = logits.col(start + position);
      const std::vector<double> scores(column.begin(), column.end());
      sum -= Softmax(scores).log_probability(scores[tokens[position + 1]]);
    }
    start += std::ssize(tokens);
  }
  return sum;
}

}  // namespace

double excerpt_loss(const Model& model, std::span<const Excerpt> excerpts) {
  std::size_t bytes = 0;
  for (const Excerpt& tokens : excerpts) bytes += model.language.tokenizer.decode(tokens).size();
  const double nats = is_quantised(model.spec.embedding_bits) ? rounded_surprise(model, excerpts)
                                                              : float_surprise(model, excerpts);
  return nats / std::numbers::ln2 / static_cast<double>(std::max<std::size_t>(bytes, 1));
}

}  // namespace kibble
