#include "trainer/data/documents.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/ascii.h"
#include "support/error.h"
#include "tokenizer/characters.h"
#include "trainer/data/columns.h"
#include "trainer/data/data_files.h"
#include "trainer/data/record_text.h"
#include "trainer/data/table.h"
#include "trainer/data/text_file.h"

namespace kibble {
namespace {

constexpr std::string_view kSeparator = "<|endoftext|>";

/// Takes a document's text as it comes, and hands it on in pieces.
class Cutter {
 public:
  Cutter(std::size_t passage_bytes, const PassageVisitor& visit) : size_(passage_bytes), visit_(visit) {}

  bool is_empty() const { return pending_.empty(); }

  void add(std::string_view text) {
    pending_ += text;
    if (ascii::trimmed(text).empty()) return;
    std::string_view rest =
        std::string_view(pending_).substr(0, pending_.find_last_not_of(ascii::kWhitespace) + 1);
    std::size_t taken = 0;
    while (rest.size() / 2 > size_) {
      const std::size_t length = cut(rest);
      visit_({std::string(rest.substr(0, length)), {}, std::exchange(opens_, false), false});
      rest.remove_prefix(length);
      taken += length;
    }
    pending_.erase(0, taken);
  }

  void trim_end() { pending_.erase(pending_.find_last_not_of(ascii::kWhitespace) + 1); }

  void close() {
    if (!ascii::trimmed(pending_).empty()) visit_({pending_, {}, opens_, true});
    pending_.clear();
    opens_ = true;
  }

 private:
  /// Before the whitespace that ends a line, or else a word, where a tokenizer would part the text anyway.
  std::size_t cut(std::string_view text) const {
    const std::string_view reach = text.substr(0, 2 * size_);
    for (const char mark : {'\n', ' '}) {
      const std::size_t found = reach.find(mark, size_);
      if (found == std::string_view::npos) continue;
      if (const std::size_t length = reach.find_last_not_of(ascii::kWhitespace, found) + 1; length > 0)
        return length;
    }
    std::size_t length = size_;
    while (is_continuation(text[length])) ++length;
    return length;
  }

  std::size_t size_;
  const PassageVisitor& visit_;
  std::string pending_;
  bool opens_ = true;
};

void read_text(const Path& path, Cutter& cutter) {
  TextFile file(path);
  const auto add = [&](std::string_view text) {
    if (cutter.is_empty())
      text.remove_prefix(std::min(text.find_first_not_of(ascii::kWhitespace), text.size()));
    cutter.add(text);
  };
  const auto close = [&] {
    cutter.trim_end();
    cutter.close();
  };
  std::string unread;  // what may be the start of a separator, at the end of a long line's piece
  for (std::string_view piece; !(piece = file.next_piece()).empty();) {
    std::string_view rest = unread += piece;
    for (std::size_t found = 0; (found = rest.find(kSeparator)) != std::string_view::npos;) {
      add(rest.substr(0, found));
      close();
      rest.remove_prefix(found + kSeparator.size());
    }
    const std::string_view tail = rest.substr(std::min(rest.rfind(kSeparator.front()), rest.size()));
    const std::size_t held = kSeparator.starts_with(tail) ? tail.size() : 0;
    add(rest.substr(0, rest.size() - held));
    unread.erase(0, unread.size() - held);
  }
  add(unread);
  close();
}

Record record_of(const Cells& header, const Cells& cells) {
  Record record = Record::object();
  for (std::size_t i = 0; i < header.size(); ++i) record.emplace(header[i], ascii::trimmed(cells[i]));
  return record;
}

void read_csv(const Path& path, const RecordVisitor& visit) {
  const FirstRow naming{
      names_columns,
      R"(name the columns: rename the one with the text to "text", or two to "question" and "answer")"};
  Cells header;
  Cells fields;
  read_table(path, naming, [&](const Cells& cells, const std::string& place) {
    if (header.empty()) fields = field_names(header = cells);
    // Files that were joined end to end repeat it.
    if (cells != header) visit(record_of(fields, cells), place);
  });
}

void read_file_passages(const Path& path, std::size_t passage_bytes, const PassageVisitor& visit) {
  Cutter cutter(passage_bytes, visit);
  const PassageVisitor take_passage = [&](Passage passage) {
    if (passage.turns.empty()) {
      cutter.add(passage.text);
      cutter.close();
    } else if (!ascii::trimmed(passage.text).empty()) {
      visit(std::move(passage));
    }
  };
  MessageGatherer messages(take_passage);
  const auto take_record = [&](const Record& record, const std::string& place) {
    if (!messages.take(record, place)) take_passage(in_file(place, [&] { return passage_of(record); }));
  };
  switch (data_format(path).value_or(DataFormat::Text)) {
    case DataFormat::Text:
      return read_text(path, cutter);
    case DataFormat::Json:
      read_json(path, take_record);
      break;
    case DataFormat::Csv:
      read_csv(path, take_record);
      break;
  }
  messages.close();
}

}  // namespace

void read_passages(const Path& path, std::size_t passage_bytes, const PassageVisitor& visit) {
  ensure(passage_bytes >= 4, "a passage must have room for a character");
  bool any = false;
  for (const Path& file : data_files(path)) {
    read_file_passages(file, passage_bytes, [&](Passage passage) {
      any = true;
      visit(std::move(passage));
    });
  }
  if (!any) refuse("{}: it is empty, or holds no text", path.string());
}

std::vector<std::string> read_documents(const Path& path) {
  std::vector<std::string> documents;
  read_passages(path, kWholeDocuments,
                [&](Passage passage) { documents.push_back(std::move(passage.text)); });
  return documents;
}

}  // namespace kibble
