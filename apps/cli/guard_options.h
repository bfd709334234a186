#pragma once

#include <string>
#include <vector>

#include "apps/cli/command.h"
#include "codegen/screen/words.h"
#include "guard/guard.h"
#include "tokenizer/language.h"

namespace kibble::cli {

/// The flags of the guard, which `generate`, `chat`, `choose` and `build` share.
struct GuardOptions {
  bool off = false;
  std::string blocked_words_file;
  std::string distress_phrases_file;
  std::string words_file;

  void add_to(Command command);

  std::vector<std::string> files() const { return {blocked_words_file, distress_phrases_file, words_file}; }

  /// Builds the guard that the flags ask for. Warns about distress phrases with letters that the model cannot
  /// read, because they would never match.
  Guard load(const Language& language, const codegen::screen::Words& words) const;
  Guard load(const Language& language) const { return load(language, read_words()); }

  /// The English texts, with those replaced that the file of --words gives.
  codegen::screen::Words read_words(codegen::screen::Words usual = codegen::screen::english_words()) const;
};

}  // namespace kibble::cli
