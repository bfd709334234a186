// Positional encodings: RoPE, and learnt or sinusoidal embeddings.

#include <cmath>

#include "graph/layers/layers.h"

namespace kibble::layers {
namespace {

std::vector<double> rope_frequencies(const spec::Positions& positions, int head_width) {
  using enum spec::Positions::Scaling;
  const double factor = positions.factor;
  double theta = positions.theta;
  if (positions.scaling != Linear && head_width > 2) {
    // Dynamic NTK scaling is frozen at its value for the full context, which is taken to be `factor` times
    // the original context.
    const double stretch = positions.scaling == Ntk ? factor : factor * factor - (factor - 1);
    theta *= std::pow(stretch, head_width / (head_width - 2.0));
  }
  std::vector<double> frequencies(head_width / 2);
  for (std::size_t i = 0; i < frequencies.size(); ++i) {
    frequencies[i] = std::pow(theta, -2.0 * static_cast<double>(i) / head_width);
    if (positions.scaling == Linear) frequencies[i] /= factor;
  }
  return frequencies;
}

}  // namespace

ValueId rope(const Part& part, std::string_view name, ValueId heads) {
  const Spec& spec = part.spec();
  if (spec.head_width() % 2 != 0) {
    part.unsupported(spec.head_dim ? "rope on heads of an odd width (make head_dim even)"
                                   : "rope on heads of an odd width (make d_model / n_heads even)");
  }
  if (!part.will_run()) return heads;  // Only its parameter count is needed.
  return part.add(name, op::Rope{heads, rope_frequencies(spec.positions, spec.head_width())});
}

ParameterId sinusoids(const Part& part, std::string_view name, int width) {
  const auto pattern = [width](int position, int column) {
    const double angle = position * std::pow(10000.0, -static_cast<double>(column - column % 2) / width);
    return column % 2 == 0 ? std::sin(angle) : std::cos(angle);
  };
  return part.declare({.name = std::string(name),
                       .role = Role::Embedding,
                       .format = part.spec().bits.norm,
                       .rows = part.spec().context,
                       .columns = width,
                       .pattern = pattern,
                       .fixed = true});
}

ValueId with_positions(const Part& part, ValueId tokens) {
  using enum spec::Positions::Type;
  const Spec& spec = part.spec();
  if (spec.positions.type != Sinusoidal && spec.positions.type != Learned) return tokens;
  const ParameterId table = spec.positions.type == Learned
                                ? part.declare("position", spec.context, spec.width,
                                               part.matrix(Role::Embedding, spec.embedding_bits))
                                : sinusoids(part, "position", spec.width);
  return part.sum("placed", tokens, part.add("position", op::Embed{.table = table, .by_position = true}));
}

}  // namespace kibble::layers
