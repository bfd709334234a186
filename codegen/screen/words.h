#pragma once

#include <string>

#include "codegen/screen/screen.h"

namespace kibble::codegen::screen {

/// All that the screen says. templates/screen/words.txt shows where each is used.
struct Words {
  std::string title, credits;
  std::string chat_greeting, story_greeting, safety_reply, asleep;
  std::string start, loading, stop, new_chat, save_small, creativity, speed;
  std::string notes, saving_notes;
};

/// The English words, then the options' file over them, then the options' own texts.
Words read_words(const ScreenOptions& options);

}  // namespace kibble::codegen::screen
