#include "codegen/text/character_table.h"

#include <utf8.h>

#include <algorithm>
#include <span>

#include "codegen/text/search.h"
#include "support/error.h"

namespace kibble::codegen {
namespace {

using namespace ir;

constexpr const char* kNoLetter = "no letter";

}  // namespace

Boolean sorts_between(const std::string& below, const Text& unit, const std::string& above) {
  return sorts_before("'" + below, quoted(unit)) && sorts_before(quoted(unit), "'" + above);
}

CharacterTable add_character_table(SpriteBuilder engine, const std::string& name,
                                   std::vector<std::string> characters,
                                   bool (*needs_costume)(std::string_view)) {
  std::ranges::sort(characters, {}, [&](const std::string& character) {
    return std::pair(needs_costume(character), utf8::utf8to16(character));
  });
  const std::size_t searched = characters.size() - std::ranges::count_if(characters, needs_costume);

  std::vector<Costume>& costumes = engine.sprite().costumes;
  if (costumes.empty()) costumes.push_back({kNoLetter, kBlankPicture});
  ensure(costumes.front().name == kNoLetter, "the engine has a costume of its own");
  const double offset = static_cast<double>(searched) - static_cast<double>(costumes.size());
  const std::string prefix = name + " ";
  for (const std::string& character : std::span(characters).subspan(searched))
    costumes.push_back({prefix + character, kBlankPicture});

  const auto list = engine.texts(name + " characters", characters);
  const auto place = engine.number(name + " place");
  const auto find = engine.define(
      "find " + name + " character", {"character"},
      "Scratch thinks that A = a, and only costume names tell them apart. Characters without a costume are "
      "sorted, and found by halving the list.",
      [&](const Number& argument) {
        const Text character = as_text(argument);
        switch_costume(Text(kNoLetter));
        switch_costume(join(prefix, character));
        if_then(costume_number() > 1, [&] {
          place.set(costume_number() + offset);
          stop_script();
        });
        place.set(search_sorted(engine, searched, [&](const Number& middle) {
          return sorts_before(quoted(character), quoted(list[middle]));
        }));
        if_then(!is_like(quoted(list[place]), quoted(character)), [&] { place.set(0); });
      });
  return {characters, list, find, place};
}

}  // namespace kibble::codegen
