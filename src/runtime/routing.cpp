#include "runtime/routing.h"

#include <algorithm>
#include <numeric>

#include "math/loops.h"
#include "support/portable.h"

namespace kibble {
namespace {

/// The best expert comes first, and ties go to the lowest. Even NaN logits give distinct experts.
template <class Real>
void choose_experts(std::span<const Real> logits, std::span<int> chosen) {
  for (auto slot = chosen.begin(); slot != chosen.end(); ++slot) {
    int best = -1;
    for (int expert = 0; expert < std::ssize(logits); ++expert) {
      const bool better = best < 0 || logits[expert] > logits[best];
      if (better && std::find(chosen.begin(), slot, expert) == slot) best = expert;
    }
    *slot = best;
  }
}

/// A counting sort, filled from the back so that each expert's end becomes its start.
void sort_by_expert(Routing& routing, int expert_count, int top_k) {
  auto& [experts, rows, tokens, starts] = routing;
  starts.assign(expert_count + 1, 0);
  for (const int expert : experts) ++starts[expert];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  rows.resize(experts.size());
  tokens.resize(experts.size());
  for (int slot = static_cast<int>(experts.size()); slot-- > 0;) {
    rows[slot] = --starts[experts[slot]];
    tokens[rows[slot]] = slot / top_k;
  }
}

template <class Real>
KIBBLE_VECTORISED void add_gated_row(Real* to, const Real* from, int width, Real gate) {
  add_scaled(to, from, width, gate);
}

}  // namespace

template <class Real>
void route(const op::Route& op, MatrixView<const Real> logits, Routing& routing, Real* gates) {
  routing.experts.resize(static_cast<std::size_t>(logits.rows) * op.top_k);
  const MatrixView<int> chosen{routing.experts.data(), logits.rows, op.top_k};
  for (int token = 0; token < logits.rows; ++token) choose_experts(logits.row(token), chosen.row(token));
  route_as_chosen(op, logits, routing, gates);
}

template <class Real>
void route_as_chosen(const op::Route& op, MatrixView<const Real> logits, Routing& routing, Real* gates) {
  const MatrixView<int> chosen{routing.experts.data(), logits.rows, op.top_k};
  sort_by_expert(routing, logits.columns, op.top_k);

  const bool is_softmax = op.score == op::Route::Score::Softmax;
  for (int token = 0; token < logits.rows; ++token) {
    const Real best = logits[token][chosen[token][0]];
    const auto score = [&](Real logit) {
      return is_softmax ? exponential(logit - best) : formula::sigmoid(logit);
    };
    const int* rows = &routing.rows[token * op.top_k];
    Real total = op.normalised || is_softmax ? 0 : 1;
    for (int slot = 0; slot < op.top_k; ++slot) {
      gates[rows[slot]] = score(logits[token][chosen[token][slot]]);
      if (op.normalised) total += gates[rows[slot]];
    }
    if (!op.normalised && is_softmax) {
      for (const Real logit : logits.row(token)) total += score(logit);
    }
    for (int slot = 0; slot < op.top_k; ++slot) gates[rows[slot]] /= total;
  }
}

int row_of_choice(const Routing& routing, int top_k, int token, int expert) {
  for (int slot = token * top_k; slot < (token + 1) * top_k; ++slot) {
    if (routing.experts[slot] == expert) return routing.rows[slot];
  }
  return -1;
}

template <class Real>
void combine(const Routing& routing, const Real* gates, MatrixView<const Real> routed,
             MatrixView<Real> output) {
  const int top_k = routed.rows / output.rows;
  for (int token = 0; token < output.rows; ++token) {
    clear(output.row_range(token, 1));
    for (const int row : std::span(routing.rows).subspan(token * top_k, top_k))
      add_gated_row(output[token], routed[row], output.columns, gates[row]);
  }
}

template void route(const op::Route&, ConstMatrix, Routing&, float*);
template void route(const op::Route&, MatrixView<const double>, Routing&, double*);
template void route_as_chosen(const op::Route&, ConstMatrix, Routing&, float*);
template void route_as_chosen(const op::Route&, MatrixView<const double>, Routing&, double*);
template void combine(const Routing&, const float*, ConstMatrix, Matrix);
template void combine(const Routing&, const double*, MatrixView<const double>, MatrixView<double>);

}  // namespace kibble
