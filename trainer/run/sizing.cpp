#include "trainer/run/sizing.h"

#include <algorithm>

#include "tokenizer/train_bpe.h"

namespace kibble {
namespace {

constexpr int kMostCharacterMerges = 3072;

Spec shrunk(Spec spec, int width, int layers, int vocabulary, int context, double dropout) {
  spec.name = "small-" + std::to_string(width);
  spec.width = width;
  spec.vocabulary = vocabulary;
  spec.context = context;
  spec.hints.dropout = dropout;
  spec.layers.resize(layers);
  spec.stages.resize(layers);
  for (spec::Layer& layer : spec.layers) {
    layer.ffn.hidden = width;
    layer.ffn.experts->routed = 4;
  }
  return spec;
}

Sizing plain_size_for(std::int64_t text_bytes) {
  Spec small = load_spec("small");
  if (text_bytes < kScarceTextBytes) {
    return {shrunk(small, 64, 2, 512, 128, 0.2), "a text under 100 KB is too small for a larger model"};
  }
  if (text_bytes < kSmallTextBytes) {
    return {shrunk(small, 96, 3, 1024, 256, 0.1), "a text under 1 MB cannot fill a larger model"};
  }
  if (text_bytes < 4'000'000) small.hints.dropout = 0.1;
  return {small, "there is text enough to fill it, and a larger model is slow to train and slow in Scratch"};
}

}  // namespace

Sizing size_for(std::int64_t text_bytes, int character_merges) {
  Sizing sizing = plain_size_for(text_bytes);
  sizing.character_merges = std::min(character_merges, kMostCharacterMerges);
  int& vocabulary = sizing.spec.vocabulary;
  // In a scarce text, runs of such characters are too rare to be learnt as tokens of their own.
  vocabulary = text_bytes < kScarceTextBytes
                   ? std::max(vocabulary, static_cast<int>(base_vocabulary(vocabulary).tokens.size()) +
                                              sizing.character_merges)
                   : vocabulary + sizing.character_merges;
  return sizing;
}

}  // namespace kibble
