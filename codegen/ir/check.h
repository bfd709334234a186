#pragma once

#include <string_view>

#include "codegen/ir/project.h"

namespace kibble::ir {

/// The editor passes scripts through XML, which has no control characters but tabs and line ends.
bool fits_xml(std::string_view text);

/// Throws InternalError, naming the script, for what Scratch would ignore, misread or refuse to open:
/// an unknown or doubled name, a wrong count of inputs, a block of the wrong shape or after a stop,
/// a control character, or data that does not survive saving.
void check(const Project& project);

}  // namespace kibble::ir
