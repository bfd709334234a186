#include "codegen/engine/lexicon.h"

#include "codegen/engine/storage.h"

namespace kibble::codegen {
namespace {

using ir::Number;

/// Spells each word's levels as one text, with a symbol for each label.
std::vector<std::string> spelled_levels(const Lexicon& lexicon, int labels) {
  std::vector<std::string> rows(lexicon.words.size());
  for (std::size_t i = 0; i < lexicon.levels.size(); ++i)
    rows[i / labels] += kSymbols.at(lexicon.levels[i] + Lexicon::kLargestLevel);
  return rows;
}

}  // namespace

ir::Callable define_score_words(const KernelContext& kernels, const TextBlocks& text, const Lexicon& lexicon,
                                int scores, int labels) {
  const ir::SpriteBuilder engine = kernels.sprite;
  const ir::NumberList& memory = kernels.memory;
  const auto word = engine.text("word to score");
  const auto scored = engine.texts("words scored");

  const auto add_word = [&] {
    const auto row = engine.number("word number");
    const auto levels = engine.texts("chooser word scores", spelled_levels(lexicon, labels));
    row.set(engine.texts("chooser words", lexicon.words).find(word));
    ir::if_then(row > 0, [&] {
      kernels.each(labels, [&](const Number& i) {
        const Number level = symbol_value(engine, letter(i, levels[row])) - Lexicon::kLargestLevel;
        memory.replace(scores + i, memory[scores + i] + level);
      });
    });
    scored.append(word);
  };
  const auto end_word = [&] {
    ir::if_then(length(word) > 0 && scored.length() < Lexicon::kMostWordsRead && scored.find(word) == 0,
                add_word);
    word.set("");
  };

  return engine.define(
      "score words", "Adds up what each word of the text says for or against each label.", [&] {
        const auto code = engine.number("letter code");
        word.set("");
        scored.clear();
        text.alphabet.for_each(engine.number("message position"), join(text.cleaned_prompt, " "), [&] {
          code.set(text.alphabet.codes[text.alphabet.place]);
          ir::if_else((code > 'a' - 1 && code < 'z' + 1) || (code > 'A' - 1 && code < 'Z' + 1),
                      [&] { word.set(join(word, text.alphabet.character)); },
                      [&] { ir::if_then(!(code == '\''), end_word); });
        });
        ir::if_then(scored.length() > 0, [&] {
          kernels.each(labels, [&](const Number& i) {
            memory.replace(scores + i, memory[scores + i] * lexicon.scale / sqrt(scored.length()));
          });
        });
      });
}

}  // namespace kibble::codegen
