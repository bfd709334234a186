#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace kibble {

using Cells = std::vector<std::string>;

/// Whether a space follows each separator, as in a sentence and in no program's export.
bool is_phrase(const Cells& cells);

/// How a table's first row is known, and with it what parts the cells and which rows are only titles.
struct FirstRow {
  bool (*matches)(const Cells&);
  std::string_view description;  // completes "the first row must ..."
};

/// Reads CSV that is parted by commas, semicolons or tabs. Each row from the first on, but for blank ones, is
/// visited with as many cells as the first, and with its place, such as "a.csv:3".
void read_table(const Path& path, const FirstRow& first_row,
                const std::function<void(const Cells&, const std::string& place)>& visit);

}  // namespace kibble
