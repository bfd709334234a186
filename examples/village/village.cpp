// The game's sprites. Each statement here is one block that a Scratcher could add in the editor.

#include "examples/village/village.h"

#include <fmt/format.h>

#include <array>
#include <regex>

#include "codegen/engine/interface.h"
#include "codegen/ir/stage_blocks.h"
#include "support/ascii.h"
#include "support/error.h"

namespace kibble::village {
namespace {

using namespace ir;

constexpr const char* kDoorOpens = "door opens";

constexpr const char* kNotes =
    "The village\n\n"
    "The puppy is stuck in the tower. Ask Mira and Bram for a hint, and then talk the door into opening.\n\n"
    "The hidden sprite called kibble is a tiny language model. It writes what Mira and Bram say, so they "
    "sometimes get things wrong. The door says only what is in its blocks.";

struct Answer {
  const char* label;  // as in intents.csv
  const char* words;
};

/// What the door says while it stays shut. Each answer is also a hint.
constexpr std::array kRefusals{Answer{"hello", "I am too rusty to move, and nobody ever helps me."},
                               Answer{"open", "Open, open, open! Nobody asks what they can do for ME."},
                               Answer{"password", "I am not locked, just rusty. Does anyone have some oil?"},
                               Answer{"rude", "How rude! Doors have feelings too. Try being kind."},
                               Answer{"", "Eh? Oh, my poor hinges. If only someone would offer to help."}};

/// A costume that turns about its middle.
Costume centred(const std::string& name, const std::string& svg) {
  std::smatch size;
  if (!std::regex_search(svg, size, std::regex(R"(viewBox="0 0 (\d+) (\d+))")))
    refuse("the picture {} needs a viewBox", name);
  return {name, svg, std::stod(size[1]) / 2, std::stod(size[2]) / 2};
}

struct Village {
  const Path& folder;
  SpriteBuilder stage;
  codegen::Interface kibble{stage};
  TextVariable choice = stage.text(global::kChoice);
  TextVariable safety_reply = stage.text(global::kSafetyReply);
  NumberVariable talking = stage.number("talking");

  std::string art(const std::string& name) const { return read_file(folder / "art" / (name + ".svg")); }
  Costume costume(const std::string& name) const { return centred(name, art(name)); }

  void set_stage() const {
    stage.sprite().costumes = {costume("village")};
    stage.sprite().notes = kNotes;
    stage.when(
        Event::GreenFlag,
        "Keeps replies short and careful, leaves some of each frame for the game, and wakes the model.", [&] {
          talking.set(0);
          kibble.max_tokens.set(30);
          kibble.temperature.set(0);
          kibble.frame_share.set(0.7);
          broadcast(message::kLoad);
        });
  }

  /// Makes a click on the sprite start one exchange, in which `respond` answers kibble_prompt.
  void add_talk(Sprite& sprite, const Boolean& may_talk, const std::string& greeting,
                const std::string& comment, const Body& respond) const {
    const SpriteBuilder scripts(sprite);
    const std::string start = "talk to " + sprite.name;
    scripts.when(Event::Clicked,
                 "The talk has a script of its own, because a second click would restart this one.",
                 [&] { if_then(may_talk, [&] { broadcast(start); }); });
    scripts.when_received(
        start,
        comment + " Then the talk is erased, so that it is not saved. The bubble stays until the next talk.",
        [&] {
          talking.set(1);
          ask(greeting);
          think("Hmm...");
          kibble.prompt.set(answer());
          respond();
          // Variables are saved with a project, and a remix must not publish what its maker typed.
          kibble.prompt.set("");
          talking.set(0);
          wait_until(talking == 1);
          say("");
        });
  }

  Sprite villager(const std::string& name, double x, const std::string& greeting) const {
    const std::string file = ascii::lower_case(name);
    const std::string facts(ascii::trimmed(read_file(folder / (file + ".txt"))));
    Sprite sprite{.name = name, .costumes = {costume(file)}, .x = x, .y = -42};
    add_talk(sprite, talking == 0, greeting,
             "The model replies from the facts in kibble_system. Try changing them!", [&] {
               kibble.system.set(facts);
               broadcast_and_wait(message::kGenerate);
               say(kibble.reply);
               kibble.reply.set("");
               kibble.tokens.clear();
             });
    return sprite;
  }

  Sprite door() const {
    Sprite sprite{.name = "Door", .costumes = {costume("shut"), costume("open")}, .y = -34};
    add_talk(
        sprite, talking == 0 && costume_number() == 1, "Creak... What do you want?",
        "The model picks the label that fits, or none. A player who may need help gets the safety reply.",
        [&] {
          broadcast_and_wait(message::kChoose);
          if_then(is_like(choice, "help"), [] {
            say("You would help ME? How kind! Out you go, puppy!");
            switch_costume(Text("open"));
            broadcast(kDoorOpens);
          });
          for (const Answer& refusal : kRefusals)
            if_then(is_like(choice, refusal.label), [&] { say(refusal.words); });
          if_then(length(safety_reply) > 0, [&] { say(safety_reply); });
          choice.set("");
          safety_reply.set("");
        });
    SpriteBuilder(sprite).when(Event::GreenFlag, "", [] { switch_costume(Text("shut")); });
    return sprite;
  }

  Sprite puppy() const {
    Sprite sprite{.name = "Puppy", .costumes = {costume("puppy")}, .y = 94};
    const SpriteBuilder scripts(sprite);
    scripts.when(Event::GreenFlag, "Starts on top of the tower.", [&] { go_to(sprite.x, sprite.y); });
    scripts.when_received(kDoorOpens, "Comes down, and jumps for joy.",
                          [] { forever([] { go_to(0, abs(sin_degrees(timer() * 300)) * 20 - 64); }); });
    return sprite;
  }

  Sprite sign() const {
    Sprite sprite{.name = "Sign", .y = -143};
    const auto add = [&](const char* name, const char* first_line, const char* second_line) {
      sprite.costumes.push_back(
          centred(name, fmt::format(fmt::runtime(art("sign")), first_line, second_line)));
    };
    add("idle", "Click the green flag to play.", "The puppy needs you!");
    add("loading", "The village is waking up...", "This takes a few seconds.");
    add("ready", "Click Mira, Bram or the door to talk.", "Can you find out what the door wants?");
    add("busy", "Thinking...", "In Scratch, this takes a little while.");
    add("won", "The puppy is free. Well done!", "Click the green flag to play again.");
    const SpriteBuilder scripts(sprite);
    scripts.when(Event::GreenFlag, "There is a costume for each status of the model.",
                 [&] { forever([&] { switch_costume(kibble.status); }); });
    scripts.when_received(kDoorOpens, "", [] {
      stop_other_scripts();
      switch_costume(Text("won"));
    });
    return sprite;
  }

  Sprite butterfly() const {
    Sprite sprite{.name = "Butterfly", .costumes = {costume("butterfly")}, .x = -120, .y = 112};
    SpriteBuilder(sprite).when(
        Event::GreenFlag, "Thanks to kibble_frame_share, it flies on while the model thinks.", [] {
          forever([] { go_to(sin_degrees(timer() * 20) * 210, sin_degrees(timer() * 170) * 12 + 112); });
        });
    return sprite;
  }
};

}  // namespace

void add_village(Project& project, const Path& folder) {
  const Village village{folder, SpriteBuilder(project.stage)};
  village.set_stage();
  project.frames_per_second = 30;  // as in a project that is made in the editor
  project.sprites.insert(
      project.sprites.begin(),
      {village.villager("Mira", -155, "Hello! Ask me where the puppy is, or the price of a pie."),
       village.villager("Bram", 155, "That door is rusty. Ask me where the oil is!"), village.door(),
       village.puppy(), village.sign(), village.butterfly()});
}

}  // namespace kibble::village
