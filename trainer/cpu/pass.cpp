#include "trainer/cpu/pass.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "math/loops.h"
#include "support/arithmetic.h"
#include "trainer/backend.h"

namespace kibble::cpu {
namespace {

/// The length is rounded up so that every gradient starts a cache line.
std::size_t padded(int length) { return round_up<std::size_t>(length, kCacheLineBytes / sizeof(float)); }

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

std::string_view kernel_name(const Op& op) {
  constexpr std::array kNames{"Embed",     "Linear",  "Norm",        "Rope",   "Fade",      "Pointwise",
                              "Attention", "Recent",  "Convolution", "Scan",   "DeltaRule", "Route",
                              "Dispatch",  "Combine", "Gather",      "Scatter"};
  static_assert(kNames.size() == std::variant_size_v<Op>);
  return kNames.at(op.index());
}

}  // namespace

/// The kernels that the tape calls.
class Pass::TimedKernels {
 public:
  explicit TimedKernels(Pass& pass) : pass_(pass) {}

  void open_gradient(ValueId id) { pass_.gradient_is_stale_[index(id)] = true; }
  void drop_gradient(ValueId id) { pass_.drop(id, pass_.gradient(id)); }

  template <class Kind>
  void backward(const Kind& op, ValueId id) {
    const bool at_head = is_head(pass_.graph_, id);
    const Profile::Timer timer =
        pass_.time(at_head ? "Head" : kernel_name(pass_.graph_[id].op), ", backward");
    at_head ? pass_.back_through_head(*head_of(pass_.graph_)) : pass_.backward(op, id);
  }

 private:
  Pass& pass_;
};

/// Gives the runtime the network's fake-quantised weights.
class Pass::TrainingParameters : public Parameters<float> {
 public:
  explicit TrainingParameters(Pass& pass) : pass_(pass) {}

  ConstMatrix floats(ParameterId id) const override { return pass_.network_.weight(id); }

  void look_up(ParameterId table, int row, std::span<float> output) const override {
    std::ranges::copy(floats(table).row(row), output.begin());
  }

  void multiply(ParameterId weight, const LinearRows<float>& rows) override {
    if (!rows.same_input) is_rounded_ = false;
    rows.for_each_expert([&](int expert, int first, int count) {
      const Matrix output = rows.output.row_range(first, count);
      if (const IntegerWeights* weights = pass_.integer_weights(weight, expert)) {
        if (!std::exchange(is_rounded_, true)) pass_.integer_products_.round_input(rows.input);
        pass_.integer_products_.forward(first, *weights, output);
      } else {
        kibble::multiply(rows.input.row_range(first, count), pass_.network_.weight(weight, expert).t(),
                         output);
      }
    });
  }

 private:
  Pass& pass_;
  bool is_rounded_ = false;  // whether the integer products hold the present input
};

Pass::Pass(const Network& network, Profile* profile)
    : network_(network),
      graph_(network.graph),
      profile_(profile),
      forward_(graph_, std::make_unique<TrainingParameters>(*this), Keep::All),
      parameter_gradients_(zeros_like(graph_)),
      gradient_is_stale_(graph_.nodes().size()) {
  forward_.on_attention_weights = [this](ValueId id, const AttentionTile& tile, Matrix weights) {
    drop_weights(id, tile, weights);
  };
}

std::size_t Pass::bytes_needed(const Graph& graph, const BackendOptions& options) {
  const std::size_t for_each_token =
      ValueLayout(graph, Keep::All).size() + graph.vocabulary() + Tape(graph, options.drops).gradients_size();
  return (for_each_token * padded(options.length) + graph.parameter_count()) * sizeof(float);
}

void Pass::run_forward(std::span<const std::int32_t> tokens, std::optional<Dropout> dropout, int sequence) {
  dropout_ = dropout;
  sequence_ = sequence;
  TokenBatch batch;
  batch.add(tokens);
  forward_.start(std::move(batch));
  for (const ValueId id : graph_.values()) {
    if (is_head(graph_, id)) break;
    const Profile::Timer timer = time(kernel_name(graph_[id].op));
    const auto* attention = std::get_if<op::Attention>(&graph_[id].op);
    if (attention && attends_in_integers(*attention)) {
      integer_attention_.forward(*attention, operands(*attention, id), forward_.logsumexps(id));
      forward_.skip_node();
    } else {
      forward_.run_through(id);
    }
    const auto* route = std::get_if<op::Route>(&graph_[id].op);
    if (route && is_training() && route->quota && route->quota->enforced)
      forward_.reroute(id, within_quota(*route->quota, route->logits));
    if (route && is_training()) clear_overflow(*route, id, value(id).data);
    if (graph_[id].dropped) drop(id, value(id));
  }
}

double Pass::cross_entropy(std::span<const std::int32_t> targets, float weight,
                           std::span<const float> target_weights) {
  const Profile::Timer timer = time("Head and loss");
  scored_rows_.clear();
  for (int token = 0; token < length(); ++token) {
    if (targets[token] != Batch::kUnscored) scored_rows_.push_back(token);
  }
  d_logits_ = forward_.logits(scored_rows_);
  double total = 0;
  for (int row = 0; row < d_logits_.rows; ++row) {
    const int token = scored_rows_[row];
    const float own = target_weights.empty() ? 1 : target_weights[token];
    total += own * row_cross_entropy(d_logits_[row], d_logits_.columns, targets[token], own * weight);
  }
  return total;
}

double Pass::run_backward(float penalty_weight) {
  value_gradients_ = gradient_arena_.take(network_.tape.gradients_size() * padded(length()));
  penalty_weight_ = penalty_weight;
  penalty_ = 0;
  if (!head_of(graph_)) {
    const Matrix all = value(graph_.logits());
    clear(all);
    for (int row = 0; row < d_logits_.rows; ++row)
      std::ranges::copy(d_logits_.row(row), all[scored_rows_[row]]);
  }
  TimedKernels kernels(*this);
  network_.tape.backward(kernels);
  return penalty_;
}

void Pass::release_memory() {
  forward_.release_memory();
  gradient_arena_ = {};
}

void Pass::drop(ValueId id, Matrix numbers) const {
  if (dropout_ && dropout_->rate > 0) apply_mask(numbers, dropout_->of(id, sequence_));
}

Pass::Target Pass::gradient_target(ValueId id) {
  Matrix matrix = value(id);
  if (id != graph_.logits())
    matrix.data = value_gradients_ + network_.tape.gradient_offset(id) * padded(length());
  const bool is_stale = gradient_is_stale_[index(id)];
  gradient_is_stale_[index(id)] = false;
  return {matrix, !is_stale};
}

Matrix Pass::gradient(ValueId id) {
  const auto [matrix, is_written] = gradient_target(id);
  if (!is_written) clear(matrix);
  return matrix;
}

Matrix Pass::gradient(ParameterId id, int expert) {
  return expert_matrix(graph_[id], parameter_gradients_[index(id)].data(), expert);
}

const IntegerWeights* Pass::integer_weights(ParameterId id, int expert) const {
  const std::vector<IntegerWeights>& experts = network_.integer_weights[index(id)];
  return is_training() && !experts.empty() ? &experts[expert] : nullptr;
}

}  // namespace kibble::cpu
