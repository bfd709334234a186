#include "trainer/chooser/word_vectors.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>

#include "model/safetensors.h"
#include "quant/bit_packing.h"

namespace kibble {
namespace {

constexpr WeightFormat kVectorFormat = WeightFormat::Int2;
constexpr int kVectorWidth = 192;

}  // namespace

WordVectors::WordVectors(std::string_view bytes) {
  const SafetensorsView file = SafetensorsView::parse(bytes);
  std::istringstream listed(file.field("words"));
  words_.assign(std::istream_iterator<std::string>(listed), {});

  Tensor tensor{kVectorFormat, static_cast<int>(words_.size()), kVectorWidth};
  const auto& packed =
      file.entry("vectors", "U8", {tensor.rows, packed_row_bytes(kVectorFormat, kVectorWidth)});
  tensor.levels = unpack_levels(kVectorFormat, tensor.rows, kVectorWidth, packed.bytes);
  tensor.scales = file.finite_floats("vectors.scales", "F16", {tensor.rows});
  for (int row = 0; row < tensor.rows; ++row) {
    std::vector<float>& vector = vectors_[words_[row]];
    vector.resize(kVectorWidth);
    dequantise_rows(tensor, row, 1, vector.data());
  }
}

void WordVectors::shrink(std::size_t count, const std::set<std::string>& used) {
  const auto known = std::ranges::count_if(used, [&](const auto& word) { return vectors_.contains(word); });
  if (2 * known <= std::ssize(used)) count = 0;
  for (const bool spares_used : {true, false}) {
    for (auto word = words_.rbegin(); word != words_.rend() && vectors_.size() > count; ++word) {
      if (!spares_used || !used.contains(*word)) vectors_.erase(*word);
    }
  }
  std::erase_if(words_, [&](const std::string& word) { return !vectors_.contains(word); });
}

std::vector<double> WordVectors::features(std::span<const std::string> words) const {
  std::vector<double> sum(kVectorWidth);
  for (const std::string& word : words) {
    const auto found = vectors_.find(word);
    if (found == vectors_.end()) continue;
    for (int i = 0; i < kVectorWidth; ++i) sum[i] += found->second[i] / std::sqrt(words.size());
  }
  return sum;
}

Lexicon WordVectors::lexicon(std::span<const double> weights) const {
  std::vector<double> scores;
  double largest = 1;
  for (const std::string& word : words_) {
    const std::vector<float>& vector = vectors_.at(word);
    for (auto row = weights.begin(); row != weights.end(); row += kVectorWidth) {
      scores.push_back(std::inner_product(vector.begin(), vector.end(), row, 0.0));
      largest = std::max(largest, std::abs(scores.back()));
    }
  }
  Lexicon lexicon{.words = words_, .scale = static_cast<int>(std::ceil(largest / Lexicon::kLargestLevel))};
  for (const double score : scores)
    lexicon.levels.push_back(static_cast<std::int8_t>(std::lround(score / lexicon.scale)));
  return lexicon;
}

}  // namespace kibble
