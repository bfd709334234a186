#include "apps/cli/guard_options.h"

#include <fmt/format.h>

#include "codegen/screen/words.h"
#include "guard/lists.h"
#include "support/files.h"
#include "tokenizer/characters.h"
#include "tokenizer/text_cleaner.h"

namespace kibble::cli {
namespace {

std::vector<TextLine> read_lines(const std::string& file) {
  return file.empty() ? std::vector<TextLine>() : text_lines(read_file(file), file);
}

/// The guard searches a message after it has been cleaned, and cleaning drops the letters that are outside
/// the model's alphabet.
void warn_of_lost_letters(const Guard& guard, const Language& language,
                          const std::vector<TextLine>& phrases) {
  const TextCleaner cleaner(language);
  for (const auto& [phrase, place] : phrases) {
    const std::string composed = unicode::composed(phrase);
    for (std::string_view rest = composed; !rest.empty();) {
      const std::string_view character = take_character(rest);
      if (guard.key_of(character) == key::kGap || !cleaner.clean(character).empty()) continue;
      fmt::print(stderr,
                 "warning: {}: the model cannot read \"{}\", so phrases with it are never noticed; train the "
                 "model on text in that script\n",
                 place, character);
      return;
    }
  }
}

}  // namespace

void GuardOptions::add_to(Command command) {
  const Argument blocked = command.option(
      "--blocked-words", blocked_words_file,
      "A file of extra words to hide in replies, one on each line (default: only the built-in list)");
  const Argument distress = command.option("--distress-phrases", distress_phrases_file,
                                           "A file of extra phrases that get the safety reply, "
                                           "one on each line (default: only the built-in list)");
  command.flag("--no-guard", off, "Turn off the word filter and the safety reply")
      .excludes(blocked)
      .excludes(distress);
  command.option("--words", words_file,
                 "A file that translates or replaces the safety reply and the texts on a project's screen "
                 "(default: English)");
}

codegen::screen::Words GuardOptions::read_words(codegen::screen::Words usual) const {
  return codegen::screen::read_words(words_file.empty() ? "" : read_file(words_file), words_file,
                                     std::move(usual));
}

Guard GuardOptions::load(const Language& language, const codegen::screen::Words& words) const {
  if (off) return {};
  Guard guard = standard_guard();
  guard.safety_reply = words.safety_reply;
  add_blocked_words(guard, read_lines(blocked_words_file));
  const std::vector<TextLine> phrases = read_lines(distress_phrases_file);
  add_distress_phrases(guard, phrases);
  if (!phrases.empty()) warn_of_lost_letters(guard, language, phrases);
  return guard;
}

}  // namespace kibble::cli
