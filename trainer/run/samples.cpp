#include "trainer/run/samples.h"

#include <algorithm>

#include "reference/generate.h"
#include "support/ascii.h"

namespace kibble {
namespace {

constexpr int kSampleTokens = 80;
constexpr std::size_t kShortestQuotation = 64;     // bytes, out of a longer passage
constexpr std::size_t kShortestWholePassage = 20;  // bytes
constexpr std::size_t kQuotationStride = 8;

/// If it can be had, one whose answer is long enough to count as a quotation.
std::string question_from(const Corpus& corpus) {
  for (const std::size_t shortest_answer : {kShortestWholePassage, std::size_t{0}}) {
    for (const Passage& document : corpus.validation()) {
      const auto turn = std::ranges::find(document.turns, Turn::Speaker::User, &Turn::speaker);
      const auto answer =
          std::ranges::find(turn, document.turns.end(), Turn::Speaker::Assistant, &Turn::speaker);
      if (answer != document.turns.end() && turn->text.size() < 200 && answer->text.size() >= shortest_answer)
        return turn->text;
    }
  }
  return "Hello!";
}

bool quotes(std::string_view sample, std::string_view passage) {
  if (passage.size() >= kShortestWholePassage && sample.find(passage) != std::string_view::npos) return true;
  for (std::size_t start = 0; start + kShortestQuotation <= sample.size(); start += kQuotationStride) {
    if (passage.find(sample.substr(start, kShortestQuotation)) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

std::string write_sample(const Model& model, const Corpus& corpus, std::int64_t seed) {
  Request request{.prompt = model.language.is_chat() ? question_from(corpus) : "",
                  .decoding = model.decoding,
                  .seed = seed};
  request.decoding.max_tokens = kSampleTokens;
  if (seed == 0) request.decoding.temperature = 0;
  return Conversation(model).reply(request).text;
}

bool repeats_training_text(std::span<const std::string> samples, const Corpus& corpus) {
  bool found = false;
  const auto look_in = [&](std::string_view text) {
    for (const std::string& sample : samples) found = found || quotes(sample, ascii::trimmed(text));
  };
  for (const Corpus::Source& source : corpus.sources()) {
    corpus.read_training(source, [&](const Passage& passage) {
      if (passage.turns.empty()) look_in(passage.text);
      for (const Turn& turn : passage.turns) look_in(turn.text);
    });
  }
  return found;
}

}  // namespace kibble
