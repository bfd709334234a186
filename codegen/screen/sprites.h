#pragma once

// The screen's sprites. They share no variables of their own, and speak by the broadcasts below.

#include "codegen/engine/interface.h"
#include "codegen/screen/words.h"

namespace kibble::codegen::screen {

constexpr const char* kWorkingMessage = "screen: working";  // the engine loads or replies
constexpr const char* kRestingMessage = "screen: resting";
constexpr const char* kListedMessage = "screen: listed";  // the transcript is drawn as a list
constexpr const char* kStampedMessage = "screen: stamped";
constexpr const char* kNewChatMessage = "screen: new chat";
constexpr const char* kSaveSmallMessage = "screen: save small";
constexpr const char* kScrollUpMessage = "screen: scroll up";
constexpr const char* kScrollDownMessage = "screen: scroll down";

/// All that the screen knows of the engine.
struct Engine : Interface {
  ir::Number progress = ir::variable_of(engine_state::kLoadProgress, kEngineSprite);
  ir::Number token_count = ir::variable_of(engine_state::kChoices, kEngineSprite);
  ir::Text shown_prompt = as_text(ir::variable_of(engine_state::kShownPrompt, kEngineSprite));
};

/// Asks, passes the answer to the engine, and draws the transcript.
ir::Sprite chat(const Engine& engine, const Words& words, bool holds_turns);

/// Acts out what the engine does.
ir::Sprite puppy(const Engine& engine);

/// Says the reply from behind the transcript's list, for a project without monitors, as goboscript builds.
ir::Sprite understudy(const Engine& engine);

/// The buttons and the slider.
std::vector<ir::Sprite> controls(const Engine& engine, const Words& words);

}  // namespace kibble::codegen::screen
