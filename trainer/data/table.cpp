#include "trainer/data/table.h"

#include <algorithm>
#include <memory>

#include "support/ascii.h"
#include "support/error.h"
#include "trainer/data/text_file.h"

namespace kibble {
namespace {

constexpr int kMostTitleRows = 10;
constexpr std::size_t kMostCells = 65536;

// No text has a NUL, so with that a table of one column needs no quotes around its commas.
constexpr std::string_view kDelimiters("\0,;\t", 4);

struct TableRow {
  Cells cells{""};
  std::string place;
  bool is_unclosed = false;

  /// Without the blank cells at its end.
  std::size_t width() const {
    const auto is_filled = [](const std::string& cell) { return !ascii::trimmed(cell).empty(); };
    return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled);
  }
};

class RowReader {
 public:
  RowReader(const Path& path, char delimiter) : file_(path), delimiter_(delimiter) {}

  /// Skips blank rows. Its width is 0 at the end of the file.
  TableRow next() {
    TableRow row;
    for (std::string line; row.width() == 0 && !(line = file_.next_line()).empty();) row = split(line);
    return row;
  }

 private:
  /// Takes further lines while a quoted cell is open.
  TableRow split(std::string line) {
    TableRow row{.place = file_.place()};
    bool& quoted = row.is_unclosed;
    bool is_blank = true;  // the last cell
    for (std::size_t i = 0; i < line.size(); ++i) {
      const char next = line[i];
      std::string& cell = row.cells.back();
      if (quoted && next == '"' && line[i + 1] == '"') {
        cell += line[++i];
        is_blank = false;
      } else if (next == '"' && (quoted || is_blank)) {
        quoted = !quoted;
        if (quoted) cell.clear();
      } else if (!quoted && next == delimiter_) {
        if (row.cells.size() == kMostCells)
          refuse("{}: the row has more than {} cells", row.place, kMostCells);
        row.cells.emplace_back();
        is_blank = true;
      } else if (quoted || next != '\n') {
        cell += next;
        is_blank = is_blank && ascii::kWhitespace.find(next) != std::string_view::npos;
      }
      if (quoted && i + 1 == line.size()) require_record_size((line += file_.next_line()).size(), row.place);
    }
    return row;
  }

  TextFile file_;
  char delimiter_;
};

struct TableStart {
  std::unique_ptr<RowReader> reader;
  TableRow row;
};

/// A title is much narrower than the table, so a faulty row is not taken for one.
TableStart find_start(const Path& path, const FirstRow& first_row) {
  std::vector<TableStart> tries;
  for (const char delimiter : kDelimiters) tries.push_back({std::make_unique<RowReader>(path, delimiter)});
  std::vector<std::size_t> widest_titles(tries.size());
  std::string top;
  for (int titles = 0; titles <= kMostTitleRows; ++titles) {
    for (std::size_t i = 0; i < tries.size(); ++i) {
      const TableRow& row = tries[i].row = tries[i].reader->next();
      if (top.empty()) top = row.place;
      if (top.empty()) return std::move(tries[i]);
      if (first_row.matches(row.cells) && widest_titles[i] <= std::max<std::size_t>(1, row.width() / 2))
        return std::move(tries[i]);
      widest_titles[i] = std::max(widest_titles[i], row.width());
    }
  }
  refuse("{}: the first row must {}", top, first_row.description);
}

}  // namespace

void read_table(const Path& path, const FirstRow& first_row,
                const std::function<void(const Cells&, const std::string& place)>& visit) {
  auto [reader, row] = find_start(path, first_row);
  const std::size_t width = row.width();
  for (; row.width() > 0; row = reader->next()) {
    if (row.is_unclosed) refuse("{}: a quoted cell is never closed", row.place);
    if (row.width() > width || row.cells.size() < width) {
      refuse(
          "{}: the row has {} cells and the first {}; put a text that holds a separator or a line break in "
          "double quotes",
          row.place, row.cells.size(), width);
    }
    row.cells.resize(width);
    visit(row.cells, row.place);
  }
}

}  // namespace kibble
