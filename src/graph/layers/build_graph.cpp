#include "graph/layers/build_graph.h"

#include <fmt/ranges.h>

#include <limits>

#include "graph/layers/layers.h"
#include "support/error.h"

namespace kibble {
namespace {

ValueId embed(const layers::Part& part, ParameterId table) {
  const Spec& spec = part.spec();
  const ValueId token = part.scale("scaled", part.add("token", op::Embed{table}), spec.embedding_scale);
  const ValueId placed = with_positions(part, token);
  return spec.window > 1 ? part.add("window", op::Recent{placed, *spec.window}) : placed;
}

void add_head(const layers::Part& model, ValueId x, ParameterId embedding) {
  const Spec& spec = model.spec();
  const layers::Part part = model / "final";
  if (spec.head_hidden) {
    layers::Matrix matrix = part.matrix(Role::FeedForward, spec.bits.ffn);
    if (spec.head_bias) matrix.bias = spec.bits.norm;
    const ValueId hidden = part.linear("hidden", x, *spec.head_hidden, matrix);
    x = part.with_dropout(part.apply("activated", formula::Gelu{}, {hidden}));
  }
  if (spec.head_projects && spec.tied && part.width(x) != spec.width) {
    x = project_stream(part, "projection", x, spec.width, spec.bits.ffn);
  }
  if (spec.final_norm)
    x = part.norm(x, spec.layers.empty() ? spec::Norm{} : spec.layers.back().norm, spec.bits.norm);
  if (!spec.head_projects) {
    if (part.width(x) == spec.vocabulary) return;
    return model.unsupported("head.projection: false on a stream that is not vocab_size wide");
  }
  const ParameterId head = spec.tied ? embedding
                                     : model.declare("head", spec.vocabulary, part.width(x),
                                                     model.matrix(Role::Head, spec.head_bits));
  op::Linear logits{x, head};
  if (spec.head_bias)
    logits.bias = model.declare_vector("head_bias", spec.vocabulary, Role::Bias, spec.bits.norm);
  part.add("logits", logits);
}

/// Marks the settings of `execution_modes` that cannot run. Thinking itself adds nothing to the graph.
void check_phases(const layers::Part& model) {
  const Spec& spec = model.spec();
  if (spec.phases.size() != 2)
    model.unsupported("execution_modes other than two (thinking, and then the answer)");
  if (spec.tokenizer.type != TokenizerContract::Type::Bpe)
    model.unsupported("execution_modes with a tokenizer other than bpe (it has no token to spare)");
  if (!spec.phases.back().visible || spec.phases.back().loss_weight == 0)
    model.unsupported("an answer that is hidden or has a loss_weight of 0");
  if (spec.transition.type == spec::Transition::Type::BudgetExhausted &&
      spec.phases.front().max_tokens >= spec.context)
    model.unsupported("thoughts that must fill the whole context (the answer could not read the question)");
  for (const spec::Phase& phase : spec.phases) {
    if (phase.unsupported.contains("kv_share"))
      model.unsupported("kv_share: false (the answer could not read the thoughts)");
    if (phase.unsupported.contains("per_token_rationale"))
      model.unsupported("per_token_rationale (it is trained by reinforcement, which kibble lacks)");
  }
}

layers::Draft draft_model(const Spec& spec) {
  layers::Draft draft{spec};
  const layers::Part model(draft);
  model.unsupported(spec.unsupported);
  if (spec.positions.type == spec::Positions::Type::Alibi) model.unsupported("positional: alibi");
  if (!spec.tokenizer.add_bos) model.unsupported("add_bos: false");
  if (spec.thinks()) check_phases(model);

  const ParameterId table = model.declare("embedding", spec.vocabulary, spec.width,
                                          model.matrix(Role::Embedding, spec.embedding_bits));
  add_head(model, stack(model, embed(model / "embedding", table)), table);

  if (draft.graph.stored_count() > std::numeric_limits<int>::max()) {
    model.unsupported("more than 2,147,483,647 parameters, counting its tables of positions");
  }
  return draft;
}

}  // namespace

Graph build_graph(const Spec& spec) {
  layers::Draft draft = draft_model(spec);
  if (!draft.unsupported.empty()) {
    refuse(
        "{}: kibble cannot train or run a model with: {}. Take that out of the spec; docs/spec.md lists what "
        "runs",
        spec.name, fmt::join(draft.unsupported, "; "));
  }
  return std::move(draft.graph);
}

Outline outline(const Spec& spec) {
  const layers::Draft draft = draft_model(spec);
  return {draft.graph.parameters(), draft.graph.parameter_count(), draft.graph.active_parameter_count(),
          draft.unsupported};
}

}  // namespace kibble
