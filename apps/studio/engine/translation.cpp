#include "apps/studio/engine/translation.h"

#include "guard/lists.h"

namespace kibble::studio {

codegen::screen::Words translated(codegen::screen::Words words, const Json& request) {
  for (const auto& line : request.at("words").items())
    codegen::screen::replace_text(words, line.key(), line.value().get<std::string>(), "the translation");
  return words;
}

Guard guard_saying(const codegen::screen::Words& words) {
  Guard guard = standard_guard();
  guard.safety_reply = words.safety_reply;
  return guard;
}

}  // namespace kibble::studio
