// RetNet's gated multi-scale retention (Sun et al., 2023), in its recurrent form.

#include <algorithm>
#include <cmath>

#include "graph/layers/layers.h"
#include "graph/scan.h"

namespace kibble::layers {
namespace {

/// At each token, head h multiplies its state by 1 - 2^(-5 - h). Beyond 40 heads that is indistinguishable
/// from 1, so h is capped.
double retention_log_rate(int /*row*/, int head) {
  return std::log(-std::log1p(-std::exp2(-5 - std::min(head, 40))));
}

}  // namespace

ValueId retention(const Part& part, ValueId input, const spec::Retnet& retnet, const spec::Bits& bits) {
  const Spec& spec = part.spec();
  if (std::int64_t{spec.query_width()} * spec.head_width() > kMostStates)
    part.unsupported("a retnet state of more than 2^28 numbers");
  const auto project = [&](std::string_view name, WeightFormat format) {
    return part.linear(name, input, spec.query_width(), part.matrix(Role::Mixer, format));
  };
  ValueId query = project("query", bits.query);
  ValueId key = project("key", bits.key);
  const ValueId value = project("value", bits.value);
  const ValueId gate = project("gate", bits.value);
  if (retnet.rope) {
    query = rope(part, "turned_query", query);
    key = rope(part, "turned_key", key);
  }
  const ParameterId log_rates = part.declare({.name = "log_rates",
                                              .role = Role::Filter,
                                              .columns = spec.heads,
                                              .pattern = retention_log_rate,
                                              .fixed = true});
  const ValueId mixed = part.add("mixed", op::Scan{query, key, value, log_rates, spec.heads});
  const ValueId normed =
      part.add("head_norm", op::Norm{.input = mixed, .centred = true, .groups = spec.heads});
  return mixer_output(part, part.apply("gated", formula::Gated<formula::Silu>{}, {gate, normed}), input,
                      bits);
}

}  // namespace kibble::layers
