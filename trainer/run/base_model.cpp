#include "trainer/run/base_model.h"

#include <algorithm>
#include <cctype>

#include "model/model_file.h"
#include "model/shipped.h"
#include "trainer/run/sizing.h"

namespace kibble {
namespace {

// Shorter words are tokens by chance in any language.
constexpr std::size_t kShortestWord = 3;
// Measured: English prose 0.18 to 0.54, source code 0.08, other languages under 0.03.
constexpr double kEnglishShare = 0.12;

bool is_letter(char byte) {
  return std::isalpha(static_cast<unsigned char>(byte)) != 0 || (byte & 0x80) != 0;
}

/// Of the texts' bytes, those in words that the language has as single tokens.
double share_of_known_words(const Language& language, const std::vector<std::string>& texts) {
  std::size_t known = 0;
  std::size_t all = 0;
  for (const std::string& text : texts) {
    all += text.size();
    for (auto end = text.begin(); end != text.end();) {
      const auto start = std::find_if(end, text.end(), is_letter);
      end = std::find_if_not(start, text.end(), is_letter);
      const std::string word(start, end);
      if (word.size() >= kShortestWord && language.tokenizer.encode(" " + word).size() == 1)
        known += word.size();
    }
  }
  return static_cast<double>(known) / static_cast<double>(std::max<std::size_t>(all, 1));
}

}  // namespace

std::optional<BaseModel> shipped_base_for(const Corpus& corpus) {
  if (corpus.bytes() >= kSmallTextBytes) return std::nullopt;
  const std::string name = corpus.has_chats() ? "chat" : "stories";
  Model model = parse_model(find_shipped_model(name)->bytes);
  if (share_of_known_words(model.language, corpus.training_sample(kSmallTextBytes)) < kEnglishShare)
    return std::nullopt;
  return BaseModel{name, std::move(model)};
}

}  // namespace kibble
