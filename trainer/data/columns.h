#pragma once

// The names of the columns in a table of training data.

#include "trainer/data/table.h"

namespace kibble {

/// The fields that a first row names: its cells, but with "text" for the one column that plainly holds the
/// text under another name, as in a form's export.
Cells field_names(const Cells& first_row);

/// Whether they are those of a text, an instruction or a message.
bool names_columns(const Cells& row);

}  // namespace kibble
