#include "trainer/cpu/pass.h"

#include <algorithm>
#include <memory>

#include "support/arithmetic.h"
#include "trainer/backend.h"
#include "trainer/cpu/loops.h"

namespace kibble::cpu {
namespace {

constexpr int kCacheLineFloats = 16;

/// Rounded so that every value starts a cache line.
std::size_t padded(int length) { return round_up(length, kCacheLineFloats); }

std::size_t arena_size(const Tape& tape, int length) {
  return (tape.values_size() + tape.gradients_size()) * padded(length) + kCacheLineFloats;
}

float* first_cache_line(std::vector<float>& floats) {
  void* start = floats.data();
  std::size_t space = floats.size() * sizeof(float);
  return static_cast<float*>(std::align(kCacheLineFloats * sizeof(float), 0, start, space));
}

KIBBLE_VECTORISED void apply_mask(Matrix numbers, Dropout mask) {
  const auto count = static_cast<int>(numbers.size());
#pragma omp simd
  for (int i = 0; i < count; ++i) numbers.data[i] *= mask.factor(i);
}

KIBBLE_VECTORISED float row_cross_entropy(float* logits, int count, int target, float weight) {
  const float logit = logits[target];
  const float loss = softmax(logits, count, weight) - logit;
  logits[target] -= weight;
  return loss;
}

std::vector<float> turns_of(const op::Rope& rope, int length) {
  std::vector<float> table;
  for (int position = 0; position < length; ++position) {
    for (const double frequency : rope.frequencies)
      table.push_back(static_cast<float>(std::cos(position * frequency)));
    for (const double frequency : rope.frequencies)
      table.push_back(static_cast<float>(std::sin(position * frequency)));
  }
  return table;
}

}  // namespace

ParameterValues zeros_like(const Graph& graph) {
  ParameterValues values;
  for (const Parameter& parameter : graph.parameters()) values.emplace_back(parameter.size());
  return values;
}

Network::Network(const Graph& graph, int length, const VectorUnit* unit)
    : graph(graph),
      tape(graph),
      length(length),
      unit(unit),
      weights(zeros_like(graph)),
      levels(weights.size()) {
  for (const ValueId id : graph.values()) {
    if (const auto* rope = std::get_if<op::Rope>(&graph[id].op)) turns[id] = turns_of(*rope, length);
    if (const auto* linear = std::get_if<op::Linear>(&graph[id].op); linear != nullptr && unit != nullptr) {
      const Parameter& matrix = graph[linear->weight];
      if (Levels::can_hold(matrix)) levels[index(linear->weight)].assign(matrix.experts, Levels(matrix));
    }
  }
}

Pass::Pass(const Network& network)
    : network_(network),
      graph_(network.graph),
      integers_(network.unit),
      parameter_gradients_(zeros_like(graph_)) {}

std::size_t Pass::bytes_needed(const Graph& graph, int length) {
  return (arena_size(Tape(graph), length) + graph.parameter_count()) * sizeof(float);
}

void Pass::run_forward(std::span<const std::int32_t> tokens, std::optional<Dropout> dropout, int sequence) {
  arena_.resize(arena_size(network_.tape, network_.length));
  tokens_ = tokens;
  dropout_ = dropout;
  sequence_ = sequence;
  network_.tape.forward(*this);
}

double Pass::cross_entropy(std::span<const std::int32_t> targets, float weight) {
  const Matrix logits = value(graph_.logits());
  double total = 0;
  for (int token = 0; token < logits.rows; ++token) {
    if (targets[token] == Batch::kUnscored) {
      std::fill_n(logits[token], logits.columns, 0.0F);
    } else {
      total += row_cross_entropy(logits[token], logits.columns, targets[token], weight);
    }
  }
  return total;
}

double Pass::run_backward(float penalty_weight) {
  penalty_weight_ = penalty_weight;
  penalty_ = 0;
  network_.tape.backward(*this);
  return penalty_;
}

void Pass::open_gradient(ValueId id) { clear(gradient(id)); }

void Pass::drop(Matrix numbers, ValueId id) const {
  if (dropout_ && dropout_->rate > 0) apply_mask(numbers, dropout_->of(id, sequence_));
}

Matrix Pass::place(std::size_t offset, ValueId id) {
  const Shape& shape = graph_[id].shape;
  return {first_cache_line(arena_) + offset * padded(network_.length), length() * shape.slots, shape.width};
}

Matrix Pass::gradient(ValueId id) {
  const Tape& tape = network_.tape;
  return id == graph_.logits() ? value(id) : place(tape.values_size() + tape.gradient_offset(id), id);
}

ConstMatrix Pass::weight(ParameterId id, int expert) const {
  const Parameter& parameter = graph_[id];
  return ConstMatrix{network_.weights[index(id)].data(), parameter.stacked_rows(), parameter.columns}
      .row_range(expert * parameter.rows, parameter.rows);
}

Matrix Pass::gradient(ParameterId id, int expert) {
  const Parameter& parameter = graph_[id];
  return Matrix{parameter_gradients_[index(id)].data(), parameter.stacked_rows(), parameter.columns}
      .row_range(expert * parameter.rows, parameter.rows);
}

const Levels* Pass::levels(ParameterId id, int expert) const {
  const std::vector<Levels>& experts = network_.levels[index(id)];
  return dropout_ && !experts.empty() ? &experts[expert] : nullptr;
}

Matrix Pass::scratch(int rows, int columns) {
  make_room(scratch_, static_cast<std::size_t>(rows) * columns + kCacheLineFloats);
  return {first_cache_line(scratch_), rows, columns};
}

}  // namespace kibble::cpu
