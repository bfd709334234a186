#include <cmath>

#include "graph/layers/layers.h"

namespace kibble::layers {
namespace {

/// Computes input + scaling * branch(input), with the norm before the branch (pre-norm) or after the sum
/// (post-norm).
template <class Branch>
ValueId with_residual(const Part& part, ValueId input, const spec::Layer& layer, Branch branch) {
  const bool norm_first = layer.norm.position == spec::Norm::Position::Pre;
  const ValueId change = branch(norm_first ? part.norm(input, layer.norm, layer.bits.norm) : input);
  const ValueId sum =
      part.sum("residual", input, part.scale("scaled", part.with_dropout(change), layer.residual.scaling));
  return norm_first ? sum : part.norm(sum, layer.norm, layer.bits.norm);
}

/// The memory, the mixer and the feed-forward network, with their residual connections.
ValueId sublayers(const Part& part, ValueId input, const spec::Layer& layer) {
  const bool attends = layer.mixer.type == spec::Mixer::Type::Attention;
  const Part mixer = part / (attends ? "attention" : "mixer");
  const Part ffn = part / "ffn";
  const auto run_mixer = [&](ValueId x) { return mix(mixer, x, layer.mixer, layer); };
  const auto run_ffn = [&](ValueId x) { return feed_forward(ffn, x, layer.ffn, layer.bits); };
  const auto both = [&](ValueId x) {
    const ValueId mixed = run_mixer(x);
    return part.sum("branches", mixed, run_ffn(x));
  };

  if (layer.memory) {
    const Part own = part / "memory";
    const spec::Memory& settings = *layer.memory;
    input = with_residual(own, input, layer, [&](ValueId x) { return memory(own, x, settings, layer.bits); });
  }
  return layer.residual.type == spec::Residual::Type::Parallel
             ? with_residual(part, input, layer, both)
             : with_residual(ffn, with_residual(mixer, input, layer, run_mixer), layer, run_ffn);
}

ValueId change_shape(const Part& part, ValueId input, const spec::ShapeChange& change, WeightFormat format) {
  using enum spec::ShapeChange::Projection;
  constexpr int kTaps = 3;
  if (change.projection == Convolution) input = part.add("window", op::Recent{input, kTaps});
  if (change.projection == Mlp) {
    input =
        part.apply("activated", formula::Gelu{}, {project_stream(part, "up", input, change.width, format)});
  }
  return project_stream(part, "projection", input, change.width, format);
}

}  // namespace

ValueId project_stream(const Part& part, std::string_view name, ValueId input, int width,
                       WeightFormat format) {
  return part.linear(name, input, width, {Role::FeedForward, format, 1 / std::sqrt(part.width(input))});
}

ValueId mixer_output(const Part& part, ValueId mixed, ValueId input, const spec::Bits& bits, bool biased) {
  Matrix matrix = part.residual(part.matrix(Role::Mixer, bits.output));
  if (biased) matrix.bias = bits.norm;
  return part.linear("output", mixed, part.width(input), matrix);
}

ValueId mix(const Part& part, ValueId input, const spec::Mixer& mixer, const spec::Layer& layer) {
  using enum spec::Mixer::Type;
  const spec::Bits& bits = layer.bits;
  switch (mixer.type) {
    case Mamba:
      return mamba(part, input, mixer.mamba, bits);
    case Retnet:
      return retention(part, input, mixer.retnet, bits);
    case Hyena:
      return hyena(part, input, mixer.hyena, bits);
    case Branched:
      return branched(part, input, mixer, layer);
    case TestTimeTraining:
      return test_time_training(part, input, mixer.ttt, bits);
    case Attention:
      break;
  }
  return attention(part, input, mixer.attention, layer);
}

ValueId block(const Part& part, ValueId input, const spec::Layer& layer) {
  part.unsupported(layer.unsupported);
  if (layer.residual.type == spec::Residual::Type::HyperConnection)
    part.unsupported("residual.type: hyper_connection");
  if (layer.depth_gate && layer.memory && layer.memory->persistence == spec::Memory::Persistence::PerQuery)
    part.unsupported(
        "memory.persistence: per_query under depth_gating (the start of a query may skip the layer)");
  const auto body = [&](ValueId x) { return sublayers(part, x, layer); };
  const ValueId output = layer.depth_gate
                             ? depth_gated(part / "depth", input, *layer.depth_gate, layer.bits, body)
                             : body(input);
  return layer.shape_change ? change_shape(part / "shape_change", output, *layer.shape_change, layer.bits.ffn)
                            : output;
}

}  // namespace kibble::layers
