#include "codegen/ir/stagecraft.h"
#include "codegen/screen/sprites.h"

namespace kibble::codegen::screen {

using namespace ir;

Sprite understudy(const Engine& engine) {
  constexpr double kMostLetters = 130;  // a longer bubble would show above the list
  Sprite sprite{.name = "understudy", .x = -112, .y = -98};
  const SpriteBuilder scripts(sprite);
  const auto ending = scripts.text("ending");
  const auto say_ending =
      scripts.define("say the end of the reply", "A speech bubble holds only so much.", [&] {
        ending.set("");
        repeat(kMostLetters, [&] {
          ending.set(join(letter(length(engine.reply) - length(ending), engine.reply), ending));
        });
        say(ending);
      });
  scripts.when_received(kListedMessage, "The list hides this bubble, unless the player shows no lists.",
                        [&] { say_ending(); });
  scripts.when_received(kStampedMessage, "The transcript shows everything.", [] { say(""); });
  return sprite;
}

}  // namespace kibble::codegen::screen
