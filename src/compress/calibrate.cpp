#include "compress/calibrate.h"

#include "compress/batch_run.h"
#include "compress/compensate.h"
#include "compress/linears.h"

namespace kibble {
namespace {

constexpr float kDamping = 0.01F;

/// A table that is both looked up and multiplied has to suit both, and a look-up weighs all columns alike.
constexpr float kTableDamping = 0.1F;

/// Small models try every scale, and large ones what these multiply-adds pay for.
constexpr double kSearchWork = 2e10;

int affordable_tries(const Graph& graph) {
  double work = 0;
  for (const Parameter& parameter : graph.parameters())
    work += static_cast<double>(parameter.size()) * parameter.columns;
  return static_cast<int>(std::clamp<double>(kSearchWork / work, 1, kScaleCandidates));
}

/// The residual stream that a value is added to, if there is one.
std::optional<ValueId> stream_of(const Graph& graph, ValueId value) {
  for (const Node& node : graph.nodes()) {
    const auto* sum = std::get_if<op::Pointwise>(&node.op);
    if (sum && std::holds_alternative<formula::Add>(sum->formula) && sum->inputs[1] == value)
      return sum->inputs[0];
  }
  return std::nullopt;
}

/// Nothing comes before the table, so the inputs of a tied head can only be the float model's.
Compensator table_compensator(const Model& floats, std::span<const Excerpt> excerpts) {
  if (!floats.spec.tied) return {MatrixXf::Identity(floats.spec.width, floats.spec.width), kTableDamping};
  BatchRun run(floats.graph, floats.tensors, excerpts.first(ceil_div<std::size_t>(excerpts.size(), 2)));
  const MatrixXf inputs = without_giants(run[linear_inputs(floats.graph).back()]);
  return {tiled_product(inputs, inputs.transpose()), kTableDamping};
}

}  // namespace

Model calibrate(const Model& floats, Model rounded, std::span<const Excerpt> excerpts,
                const std::function<void(double)>& progress) {
  const Graph& graph = floats.graph;
  const int tries = affordable_tries(graph);
  const auto replace = [&](ParameterId id, const Compensator& compensator, const RowMajorFloats& weights) {
    rounded.tensors[index(id)] = compensator.quantise(weights, rounded[id].format, tries);
  };
  const ParameterId table = std::get<op::Embed>(graph.nodes().front().op).table;
  replace(table, table_compensator(floats, excerpts), matrix_of(floats[table]));

  BatchRun wanted(graph, floats.tensors, excerpts);
  BatchRun actual(graph, rounded.tensors, excerpts);
  std::vector<ValueId> inputs = linear_inputs(graph);
  if (floats.spec.tied) inputs.pop_back();
  for (const ValueId input : inputs) {
    const MatrixXf seen = without_giants(actual[input]);
    const auto pull_of = [&](ValueId id) {
      return tiled_product(without_giants(wanted[id] - actual[id]), seen.transpose());
    };
    const Compensator compensator(tiled_product(seen, seen.transpose()), kDamping);
    const MatrixXf input_pull = pull_of(input);
    // With few tokens for each column, much of a fit is chance.
    const float trust = static_cast<float>(seen.cols()) / static_cast<float>(seen.cols() + 2 * seen.rows());
    for (const ValueId linear : linears_on(graph, input)) {
      const ParameterId id = std::get<op::Linear>(graph[linear].op).weight;
      const RowMajorFloats weights = matrix_of(floats[id]);
      MatrixXf pull = tiled_product(weights, input_pull);
      if (const auto stream = stream_of(graph, linear)) pull += pull_of(*stream);
      replace(id, compensator, weights + trust * compensator.fit(pull));
    }
    progress(static_cast<double>(index(input) + 1) / static_cast<double>(index(inputs.back()) + 1));
  }
  choose_roundings(rounded);
  return rounded;
}

}  // namespace kibble
