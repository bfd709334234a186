#include "reference/executor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/angles.h"
#include "reference/products.h"
#include "reference/ranking.h"

namespace kibble {
namespace {

template <class T>
std::span<T> piece(std::span<T> whole, std::size_t number, std::size_t width) {
  return whole.subspan(number * width, width);
}

int first_seen(const op::Attention& op, int position) {
  return op.window > 0 ? std::max(0, position + 1 - op.window) : 0;
}

}  // namespace

Executor::Executor(const Model& model, int context, Arithmetic arithmetic)
    : model_(model), arithmetic_(arithmetic) {
  const Rounding cache_rounding = arithmetic == Arithmetic::AsBlocks ? model.cache_rounding : Rounding{};
  for (const Node& node : model.graph.nodes()) {
    State& state = states_.emplace_back();
    state.value.resize(node.shape.size());
    if (const auto* attention = std::get_if<op::Attention>(&node.op)) {
      state.heads.assign(attention->kv_heads, {node.shape.width / attention->heads, context, cache_rounding});
    }
  }
}

std::span<const double> Executor::feed(int token, int position) {
  token_ = token;
  position_ = position;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    std::visit([&](const auto& op) { run(op, states_[i]); }, model_.graph.nodes()[i].op);
  }
  const std::vector<double>& logits = states_.back().value;
  if (!std::ranges::all_of(logits, [](double logit) { return std::isfinite(logit); }))
    throw ModelOverflow(model_.spec.name +
                        ": the model's numbers overflow; its weights or its spec are damaged");
  return logits;
}

std::vector<double> Executor::attention_scores(ValueId attention, int head) const {
  const auto& op = std::get<op::Attention>(model_.graph[attention].op);
  const auto query = piece(value(op.query), head, value(op.query).size() / op.heads);
  const int first = first_seen(op, position_);
  std::vector<double> scores(position_ + 1 - first);
  states_[index(attention)].heads[head / op.group()].score(query, first, scores);
  for (double& score : scores) score /= std::sqrt(query.size());
  return scores;
}

void Executor::run(const op::Embed& op, State& state) const {
  const Tensor& table = model_[op.table];
  const int row = op.by_position ? position_ : token_;
  for (int column = 0; column < table.columns; ++column) state.value[column] = table.at(row, column);
}

void Executor::run(const op::Linear& op, State& state) const {
  const Shape& shape = model_.graph[op.input].shape;
  const Tensor& weight = model_[op.weight];
  const std::size_t rows = model_.graph[op.weight].rows;
  const std::size_t columns = weight.columns;
  for (int slot = 0; slot < shape.slots; ++slot) {
    const std::size_t top = shape.route ? experts(*shape.route)[slot] * rows : 0;
    const auto input = piece(value(op.input), slot, columns);
    const auto output = piece(std::span(state.value), slot, rows);
    if (is_quantised(weight.format)) {
      const Rounding rounding = arithmetic_ == Arithmetic::AsBlocks ? weight.rounding : Rounding{};
      multiply({&weight.levels[top * columns], columns}, &weight.scales[top], rounding, input, output);
    } else {
      multiply<float>({&weight.values[top * columns], columns}, input, output);
    }
  }
  add_bias(op.bias, state);
}

void Executor::run(const op::Norm& op, State& state) const {
  const std::size_t count = state.value.size() / op.groups;
  const auto width = static_cast<double>(count);
  for (int group = 0; group < op.groups; ++group) {
    const auto input = piece(value(op.input), group, count);
    const double mean = op.centred ? std::accumulate(input.begin(), input.end(), 0.0) / width : 0;
    double squares = 0;
    for (const double x : input) squares += (x - mean) * (x - mean);
    const double gain = 1 / std::sqrt(squares / width + op.epsilon);
    for (std::size_t i = 0; i < input.size(); ++i) {
      state.value[group * count + i] = (input[i] - mean) * gain * (op.gain ? model_[*op.gain].values[i] : 1);
    }
  }
  add_bias(op.bias, state);
}

void Executor::run(const op::Rope& op, State& state) const {
  const auto input = value(op.input);
  const std::size_t half = op.frequencies.size();
  for (std::size_t pair = 0; pair < half; ++pair) {
    const double angle = position_ * to_degrees(op.frequencies[pair]);
    const double cosine = cos_degrees(angle);
    const double sine = sin_degrees(angle);
    for (std::size_t i = pair; i < input.size(); i += 2 * half) {
      state.value[i] = input[i] * cosine - input[i + half] * sine;
      state.value[i + half] = input[i] * sine + input[i + half] * cosine;
    }
  }
}

void Executor::run(const op::Fade& op, State& state) const {
  const auto input = value(op.input);
  for (int i = 0; i < std::ssize(input); ++i)
    state.value[i] = input[i] * std::exp(position_ * -op.rate / (i + 1));
}

void Executor::run(const op::Pointwise& op, State& state) const {
  const auto first = value(op.inputs.front());
  const auto last = value(op.inputs.back());
  std::visit(
      [&](const auto& formula) {
        for (std::size_t i = 0; i < first.size(); ++i) state.value[i] = evaluate(formula, first[i], last[i]);
      },
      op.formula);
}

void Executor::run(const op::Attention& op, State& state) const {
  const std::size_t width = state.value.size() / op.heads;
  for (int head = 0; head < op.kv_heads; ++head) {
    state.heads[head].remember(position_, piece(value(op.key), head, width),
                               piece(value(op.value), head, width));
  }
  const int first = first_seen(op, position_);
  for (int head = 0; head < op.heads; ++head) {
    state.heads[head / op.group()].attend(piece(value(op.query), head, width), first, position_,
                                          piece(std::span(state.value), head, width));
  }
}

void Executor::run(const op::Route& op, State& state) const {
  const auto logits = value(op.logits);
  state.experts = best_of(logits, op.top_k);

  const bool softmax = op.score == op::Route::Score::Softmax;
  const auto score = [&](double logit) {
    return softmax ? std::exp(logit - logits[state.experts[0]]) : formula::sigmoid(logit);
  };
  double total = 0;
  if (op.normalised) {
    for (const int expert : state.experts) total += score(logits[expert]);
  } else if (softmax) {
    for (const double logit : logits) total += score(logit);
  } else {
    total = 1;
  }
  for (int slot = 0; slot < op.top_k; ++slot) state.value[slot] = score(logits[state.experts[slot]]) / total;
}

void Executor::run(const op::Dispatch& op, State& state) const {
  const auto input = value(op.input);
  for (std::size_t i = 0; i < state.value.size(); i += input.size())
    std::ranges::copy(input, &state.value[i]);
}

void Executor::run(const op::Combine& op, State& state) const {
  const auto gates = value(op.route);
  std::ranges::fill(state.value, 0);
  for (std::size_t slot = 0; slot < gates.size(); ++slot) {
    const auto input = piece(value(op.input), slot, state.value.size());
    for (std::size_t i = 0; i < input.size(); ++i) state.value[i] += gates[slot] * input[i];
  }
}

void Executor::add_bias(std::optional<ParameterId> bias, State& state) const {
  if (!bias) return;
  for (std::size_t i = 0; i < state.value.size(); ++i) state.value[i] += model_[*bias].values[i];
}

}  // namespace kibble
