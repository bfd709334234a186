#include "codegen/text/alphabet_blocks.h"

#include <utf8.h>

#include <algorithm>

#include "codegen/text/search.h"
#include "tokenizer/words.h"

namespace kibble::codegen {
namespace {

using namespace ir;

constexpr const char* kEmptyPicture = R"(<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>)";
constexpr const char* kNoLetter = "no letter";
constexpr const char* kLetter = "letter ";

/// Text that Scratch cannot mistake for a number when it compares.
Text quoted(const Text& text) { return join("'", text); }

/// Whether two UTF-16 units are the halves of one character. No literal can hold half a character, so the
/// bounds are whole ones: U+10FFFD starts with the last of the first halves.
Boolean is_surrogate_pair(const Text& first, const Text& second) {
  const auto between = [](const std::string& below, const Text& unit, const std::string& above) {
    const Number text = as_number(quoted(unit));
    return text > as_number(Text("'" + below)) && text < as_number(Text("'" + above));
  };
  return between("\uD7FF", first, "\U0010FFFD") && between("\U0010FFFD", second, "\uE000");
}

/// Characters without case, as Scratch's `<` sorts them, and then the others. Gives the number of the former.
std::size_t arrange(std::vector<std::string>& characters) {
  const auto key = [](const std::string& character) {
    return std::pair(may_have_case(character), utf8::utf8to16(character));
  };
  std::ranges::sort(characters, {}, key);
  return characters.size() - std::ranges::count_if(characters, may_have_case);
}

}  // namespace

double character_code(std::string_view character) {
  double code = 0;
  for (const unsigned char byte : character) code = code * 256 + byte;
  return code;
}

AlphabetBlocks add_alphabet_blocks(SpriteBuilder engine, const Alphabet& alphabet) {
  std::vector<std::string> order(alphabet.characters().begin(), alphabet.characters().end());
  const std::size_t caseless = arrange(order);
  std::vector<double> codes(order.size());
  std::transform(order.begin(), order.end(), codes.begin(), character_code);
  const int replacement =
      1 + static_cast<int>(std::find(order.begin(), order.end(), kReplacement) - order.begin());

  // A costume takes ten times the room of a list item, so only the characters that need one get one.
  std::vector<Costume>& costumes = engine.sprite().costumes;
  costumes.push_back({kNoLetter, kEmptyPicture});
  const auto no_letter = static_cast<double>(costumes.size());
  for (std::size_t i = caseless; i < order.size(); ++i)
    costumes.push_back({kLetter + order[i], kEmptyPicture});

  const auto characters = engine.texts("alphabet", order);
  const auto place = engine.number("alphabet place");
  const auto width = engine.number("character width");
  const auto character = engine.text("character");

  const auto look_up =
      engine.define("look up character", {"position", "text"},
                    "Finds a character in the alphabet; an emoji counts as two letters. Scratch thinks that "
                    "A = a, and only costume names tell them apart, so each such letter has a costume.",
                    [&](const Number& position, const Number& text) {
                      const Text first = letter(position, as_text(text));
                      const Text second = letter(position + 1, as_text(text));
                      character.set(first);
                      if_then(is_surrogate_pair(first, second), [&] { character.set(join(first, second)); });
                      width.set(length(character));

                      place.set(search_sorted(engine, caseless, [&](const Number& middle) {
                        return as_number(quoted(characters[middle])) > as_number(quoted(character));
                      }));
                      if_then(is_like(quoted(characters[place]), quoted(character)), stop_script);

                      switch_costume(Text(kNoLetter));
                      switch_costume(join(kLetter, character));
                      if_else(
                          costume_number() == no_letter, [&] { place.set(replacement); },
                          [&] { place.set(costume_number() + (static_cast<double>(caseless) - no_letter)); });
                    });
  return {order, characters, engine.numbers("alphabet codes", codes), replacement, look_up, place, width};
}

}  // namespace kibble::codegen
