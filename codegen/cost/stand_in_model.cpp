#include "codegen/cost/stand_in_model.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <string>
#include <utility>

#include "graph/layers/build_graph.h"
#include "model/thinking.h"
#include "tokenizer/train_bpe.h"

namespace kibble::codegen {
namespace {

constexpr double kDrawnWeights = 1e6;
constexpr int kFewestDrawnRows = 8;

/// Up to this size, `placeholder_language` is realistic. Beyond it, its tokens are so regular that they zip
/// to little more than half of what learnt tokens do.
constexpr int kRegularTokens = 1024;
constexpr std::size_t kLongestToken = 9;  // bytes

/// A graph that declares only the first rows of each parameter.
Graph first_rows_of(const Graph& graph) {
  const double share = kDrawnWeights / static_cast<double>(graph.stored_count());
  Graph reduced;
  for (Parameter parameter : graph.parameters()) {
    const double rows = parameter.stacked_rows();
    parameter.rows =
        static_cast<int>(std::min(rows, std::max<double>(std::ceil(rows * share), kFewestDrawnRows)));
    parameter.experts = 1;
    reduced.declare(std::move(parameter));
  }
  return reduced;
}

/// Extends a matrix to `rows` rows. Rotating each copy by a random amount keeps its norm, which decides the
/// lanes, and leaves no repeats for the zip file's compression to find.
template <class Item>
void repeat_rows(std::vector<Item>& items, std::size_t columns, std::size_t rows) {
  if (items.empty()) return;
  std::minstd_rand random;
  const std::size_t drawn = items.size() / columns;
  items.resize(rows * columns);
  for (std::size_t row = drawn; row < rows; ++row) {
    const Item* source = &items[random() % drawn * columns];
    std::rotate_copy(source, source + random() % columns, source + columns, &items[row * columns]);
  }
}

}  // namespace

Language stand_in_language(const Spec& spec) {
  Language language = placeholder_language(std::min(spec.vocabulary, kRegularTokens), learnt_scheme(spec));
  Vocabulary vocabulary = language.tokenizer.vocabulary();
  std::vector<Token>& tokens = vocabulary.tokens;
  std::set<std::string> known;
  for (const Token& token : tokens) known.insert(token.spelling);

  // As in learnt BPE, a merge joins two earlier tokens, and the earliest tokens are used the most. Made this
  // way, the tables zip to within 5% of those learnt from English, Japanese or Korean text.
  std::minstd_rand random;
  const auto earlier_merge = [&] {
    const double uniform = static_cast<double>(random()) / std::minstd_rand::modulus;
    return vocabulary.merges[static_cast<std::size_t>(std::pow(uniform, 4) *
                                                      static_cast<double>(vocabulary.merges.size()))];
  };
  while (std::ssize(tokens) < spec.vocabulary) {
    const Merge merge{earlier_merge().result, earlier_merge().left, static_cast<int>(tokens.size())};
    const std::string joined = tokens[merge.left].spelling + tokens[merge.right].spelling;
    if (joined.size() > kLongestToken || !known.insert(joined).second) continue;
    add_merge(vocabulary, merge);
  }
  language.tokenizer = Tokenizer(std::move(vocabulary));
  return language;
}

Model stand_in_model(const Spec& spec, Language language) {
  Model model{
      .spec = spec, .graph = build_graph(spec), .language = fit_for_thinking(spec, std::move(language))};
  const Weights weights = initial_weights(first_rows_of(model.graph), spec.hints.seed);
  for (const Parameter& parameter : model.graph.parameters()) {
    const std::vector<float>& drawn = weights[model.tensors.size()];
    const auto drawn_rows = static_cast<int>(drawn.size() / parameter.columns);
    Tensor& tensor =
        model.tensors.emplace_back(quantise(parameter.format, drawn_rows, parameter.columns, drawn));
    tensor.rows = parameter.stacked_rows();
    repeat_rows(tensor.values, tensor.columns, tensor.rows);
    repeat_rows(tensor.levels, tensor.columns, tensor.rows);
    repeat_rows(tensor.scales, 1, tensor.rows);
  }
  choose_roundings(model);
  return model;
}

}  // namespace kibble::codegen
