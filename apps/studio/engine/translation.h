#pragma once

// Applies the page's language to the words of a chat screen, and to the safety reply.

#include "apps/studio/engine/page.h"
#include "codegen/screen/words.h"
#include "guard/guard.h"

namespace kibble::studio {

/// The words, with those replaced that the request translates.
codegen::screen::Words translated(codegen::screen::Words words, const Json& request);

/// The standard guard, with the safety reply of these words.
Guard guard_saying(const codegen::screen::Words& words);

}  // namespace kibble::studio
