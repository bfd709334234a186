// Layers whose router decides which tokens run them.

#include "graph/layers/layers.h"
#include "support/error.h"

namespace kibble::layers {
namespace {

/// The weight of the router's auxiliary loss. If it is too small, more tokens than the capacity run the layer
/// at inference, where no quota applies.
constexpr double kQuotaLoss = 0.1;

/// Returns gate x body(input) for the tokens that the route sends to `choice`, and 0 for the others.
ValueId for_chosen_tokens(const Part& part, ValueId input, ValueId route, int choice,
                          const std::function<ValueId(ValueId)>& body) {
  return part.add("weighted", op::Scatter{body(part.add("input", op::Gather{input, route, choice})), route});
}

}  // namespace

// Mixture-of-Depths (Raposo et al., 2024), with the paper's auxiliary loss for causal routing. The softmax of
// the two logits, to skip and to run, is the sigmoid of the paper's one score.
ValueId depth_gated(const Part& part, ValueId input, const spec::DepthGate& gate, const spec::Bits& bits,
                    const std::function<ValueId(ValueId)>& body) {
  Matrix router = part.matrix(Role::Router, bits.router);
  router.bias = bits.norm;
  const op::Quota quota{gate.capacity, kQuotaLoss, gate.router == spec::DepthGate::Router::TopK};
  const ValueId logits = part.linear("router", part.add("norm", op::Norm{input}), 2, router);
  const ValueId route = part.add("route", op::Route{.logits = logits, .normalised = false, .quota = quota});
  const ValueId change = for_chosen_tokens(part, input, route, 1, [&](ValueId x) {
    const ValueId output = body(x);
    return part.sum("change", output, part.scale("negated", x, -1));
  });
  return part.sum("residual", input, change);
}

ValueId branched(const Part& part, ValueId input, const spec::Mixer& mixer, const spec::Layer& layer) {
  const auto branches = static_cast<int>(mixer.branches.size());
  op::Route selector{
      .logits = part.linear("selector", input, branches, part.matrix(Role::Router, layer.bits.router)),
      .top_k = mixer.top_k,
      .normalised = mixer.top_k > 1};
  if (mixer.top_k < branches) selector.balance_loss = spec::Experts{}.balance_loss;
  const ValueId route = part.add("route", selector);

  ValueId blend = input;
  for (int i = 0; i < branches; ++i) {
    const Part own = part / fmt::format("branch_{}", i);
    const ValueId output = for_chosen_tokens(
        own, input, route, i, [&](ValueId x) { return mix(own, x, mixer.branches[i], layer); });
    blend = i == 0 ? output : own.sum("blend", blend, output);
  }
  return blend;
}

}  // namespace kibble::layers
