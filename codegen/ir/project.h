#pragma once

// A Scratch project as plain data: the stage and the sprites, with their variables, lists, scripts and
// costumes.

#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "codegen/ir/block.h"

namespace kibble::ir {

struct VariableData {
  std::string name;
  std::variant<double, std::string> value = 0.0;
};

struct ListData {
  using Items = std::variant<std::vector<double>, std::vector<std::string>>;

  std::string name;
  Items items;

  std::size_t size() const {
    return std::visit([](const auto& all) { return all.size(); }, items);
  }
};

/// Whether a procedure runs without screen refresh.
enum class Pace : std::uint8_t { Warp, Yielding };

struct Procedure {
  std::string name;
  std::vector<std::string> parameters;
  std::string comment;
  Pace pace = Pace::Warp;
  Stack body;
};

enum class Event : std::uint8_t {
  GreenFlag,
  Message,
  Clicked,
  StageClicked,
  Cloned,
  TimerPasses,  // the timer was at most the script's input in the previous frame, and is now above it
};

struct Script {
  Event event;
  std::string message;
  std::string comment;
  Stack body;
  std::vector<BlockRef> inputs;
};

/// It has a viewBox, because without one Scratch would measure each such costume in an iframe.
inline constexpr const char* kBlankPicture =
    R"(<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2" viewBox="0 0 2 2"/>)";

struct Costume {
  std::string name;
  std::string svg;
  double centre_x = 0;
  double centre_y = 0;
};

/// A sprite, or the stage. Any variable or list that a sprite uses but does not declare belongs to the stage.
struct Sprite {
  std::string name;
  bool visible = true;
  std::vector<VariableData> variables;
  std::vector<ListData> lists;
  std::vector<Procedure> procedures;
  std::vector<Script> scripts;
  std::vector<Costume> costumes;  // a sprite without any gets a blank one
  double x = 0;
  double y = 0;
  std::string notes;  // a comment above the scripts
};

struct Project {
  Sprite stage{.name = "Stage"};
  std::deque<Sprite> sprites;  // the editor opens the first; later ones are drawn in front

  // TurboWarp reads these from the project. Scratch ignores them.
  int frames_per_second = 30;
  bool sharp_pen = false;

  /// Returns the stage, followed by the sprites.
  std::vector<const Sprite*> targets() const {
    std::vector<const Sprite*> all{&stage};
    for (const Sprite& sprite : sprites) all.push_back(&sprite);
    return all;
  }
};

}  // namespace kibble::ir
