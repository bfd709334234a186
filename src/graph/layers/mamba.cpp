// The selective state-space models Mamba (Gu and Dao, 2023) and Mamba-2 (Dao and Gu, 2024). The papers' B, C,
// delta and D are called key, query, step and skip here, as in op::Scan.

#include <cmath>
#include <numbers>

#include "graph/layers/layers.h"
#include "graph/scan.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace kibble::layers {
namespace {

constexpr int kWidestHead = 64;
constexpr int kWidthPerStepRank = 16;

/// A low-discrepancy sequence: however many of its numbers are taken, they cover 0 to 1 evenly.
double scattered(int number) { return std::fmod(0.5 + number * std::numbers::phi, 1.0); }

struct Mamba {
  const Part& part;
  const spec::Mamba& settings;
  const spec::Bits& bits;

  ValueId project(std::string_view name, ValueId input, int rows, WeightFormat format) const {
    return part.linear(name, input, rows, part.matrix(Role::Mixer, format));
  }

  ValueId filtered(std::string_view name, ValueId input) const {
    const ValueId convolved =
        part.convolve(fmt::format("{}_filter", name), input, settings.convolution, bits.norm);
    return part.apply(fmt::format("activated_{}", name), formula::Silu{}, {convolved});
  }

  /// The step sizes before the softplus. The bias is initialised so that the steps start between 0.001 and
  /// 0.1.
  ValueId raw_steps(ValueId input, int heads, double deviation) const {
    const auto start = [](int, int head) {
      return std::log(std::expm1(0.001 * std::pow(100, scattered(head))));
    };
    const ParameterId weight =
        part.declare("step", heads, part.width(input), {Role::Mixer, bits.key, deviation});
    const ParameterId bias = part.declare(
        {.name = "step_bias", .role = Role::Bias, .format = bits.norm, .columns = heads, .pattern = start});
    return part.add("raw_step", op::Linear{input, weight, bias});
  }

  ValueId scan(ValueId query, ValueId key, ValueId value, ValueId raw_step, int rate_rows,
               double (*log_rate)(int row, int head)) const {
    const int heads = part.width(raw_step);
    const ParameterId log_rates = part.declare({.name = "log_rates",
                                                .role = Role::Filter,
                                                .format = bits.norm,
                                                .rows = rate_rows,
                                                .columns = heads,
                                                .pattern = log_rate});
    const ValueId step = part.apply("step", formula::Softplus{}, {raw_step});
    return part.add("mixed", op::Scan{query, key, value, log_rates, 1, step,
                                      part.declare_vector("skip", heads, Role::Gain, bits.norm)});
  }

  /// In Mamba-1, each channel has its own step size and each state its own decay rate. B, C and the step are
  /// computed from the convolved value.
  ValueId mamba1(ValueId input, ValueId raw_value) const {
    const int rank = ceil_div(part.width(input), kWidthPerStepRank);
    const ValueId value = filtered("value", raw_value);
    const ValueId low_rank_step = project("step_down", value, rank, bits.key);
    const ValueId key = project("key", value, settings.state, bits.key);
    const ValueId query = project("query", value, settings.state, bits.query);
    const ValueId step = raw_steps(low_rank_step, part.width(value), 1 / std::sqrt(rank));
    return scan(query, key, value, step, settings.state, [](int row, int) { return std::log(row + 1); });
  }

  /// In Mamba-2, the channels of a head share one step size and one decay rate. B, C and the step are
  /// computed from the layer's input.
  ValueId mamba2(ValueId input, ValueId raw_value) const {
    int head_width = kWidestHead;
    while (part.width(raw_value) % head_width != 0) --head_width;
    const ValueId raw_key = project("key", input, settings.state, bits.key);
    const ValueId raw_query = project("query", input, settings.state, bits.query);
    const ValueId step =
        raw_steps(input, part.width(raw_value) / head_width, part.spec().hints.initial_deviation);
    const ValueId value = filtered("value", raw_value);
    const ValueId key = filtered("key", raw_key);
    const ValueId query = filtered("query", raw_query);
    return scan(query, key, value, step, 1,
                [](int, int head) { return std::log(1 + 15 * scattered(2 * head + 1)); });
  }
};

}  // namespace

ValueId mamba(const Part& part, ValueId input, const spec::Mamba& mamba, const spec::Bits& bits) {
  const Mamba layer{part, mamba, bits};
  const bool is_mamba1 = mamba.variant == spec::Mamba::Variant::One;
  const int channels = mamba.expand * part.width(input);
  if (std::int64_t{channels} * std::max(mamba.state, mamba.convolution) > kMostStates) {
    part.unsupported("a mamba state of more than 2^28 numbers");
  }
  const ValueId gate = layer.project("gate", input, channels, bits.value);
  const ValueId value = layer.project("value", input, channels, bits.value);
  const ValueId mixed = is_mamba1 ? layer.mamba1(input, value) : layer.mamba2(input, value);
  const ValueId gated = part.apply("gated", formula::Gated<formula::Silu>{}, {gate, mixed});
  return mixer_output(part, is_mamba1 ? gated : (part / "inner").norm(gated, {}, bits.norm), input, bits);
}

}  // namespace kibble::layers
