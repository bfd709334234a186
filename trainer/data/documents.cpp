#include "trainer/data/documents.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "support/ascii.h"
#include "support/error.h"
#include "trainer/data/chunker.h"
#include "trainer/data/cleaning.h"
#include "trainer/data/columns.h"
#include "trainer/data/data_files.h"
#include "trainer/data/field_survey.h"
#include "trainer/data/fields.h"
#include "trainer/data/json_lines.h"
#include "trainer/data/named_fields.h"
#include "trainer/data/other_formats.h"
#include "trainer/data/record_reader.h"
#include "trainer/data/table.h"
#include "trainer/data/text_file.h"
#include "trainer/data/word_document.h"

namespace kibble {
namespace {

constexpr std::string_view kSeparator = "<|endoftext|>";

void read_text(const DataFile& source, bool is_markdown, DocumentCleaner& cleaner, Chunker& chunker) {
  TextFile file(source);
  const auto add_cleaned = [&](std::string_view text) {
    if (chunker.is_empty())
      text.remove_prefix(std::min(text.find_first_not_of(ascii::kWhitespace), text.size()));
    chunker.add(text);
  };
  const auto add = [&](std::string_view text) { add_cleaned(cleaner.add(text)); };
  const auto close = [&] {
    add_cleaned(cleaner.finish());
    chunker.trim_end();
    chunker.close();
  };
  // A long line comes in pieces, and the end of one piece may be the start of a separator.
  std::string unread;
  for (std::string_view piece; !(piece = file.next_piece()).empty();) {
    if (is_markdown) refuse_embedded_picture(file, piece);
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

/// A column whose heading is blank or is used twice gets its number added, so that it is not lost.
Cells distinct_headings(Cells header) {
  std::set<std::string> used{""};
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (!used.insert(header[i]).second) header[i] += fmt::format(" (column {})", i + 1);
  }
  return header;
}

Record record_of(const Cells& headings, const Cells& cells) {
  Record record = Record::object();
  for (std::size_t i = 0; i < std::min(headings.size(), cells.size()); ++i)
    record.emplace(headings[i], ascii::trimmed(cells[i]));
  return record;
}

[[noreturn]] void refuse_with_columns(const std::string& problem, const Cells& header,
                                      const std::vector<Cells>& rows) {
  const Cells headings = distinct_headings(header);
  FieldSurvey survey;
  survey.set_columns(headings);
  for (const Cells& row : rows) survey.add(record_of(headings, row));
  survey.refuse_with_fields(problem);
}

void read_csv(const DataFile& source, const ReadingOptions& options, RecordReader& records) {
  const auto is_named = [&](const std::string& heading) {
    return std::ranges::any_of(options.fields, [&](const std::string& spelling) {
      return is_same_name(heading, NamedField::parse(spelling).name);
    });
  };
  const FirstRow naming{
      [&](const Cells& row) {
        return std::ranges::any_of(distinct_headings(row), is_named) || names_columns(row);
      },
      options.fields.empty()
          ? R"(name the columns, and none of them is called "text", or "question" and "answer")"
          : "name the columns, and none of them is a field that was named",
      refuse_with_columns};
  Cells header;
  Cells headings;
  const auto take_row = [&](const Cells& cells, const std::string& place) {
    if (header.empty()) {
      header = cells;
      headings = distinct_headings(header);
      records.set_columns(headings, assumed_text_column(header));
    }
    // Files that were concatenated repeat the header.
    if (cells != header) records.take(record_of(headings, cells), place);
  };
  read_table(source, naming, take_row,
             options.reads_as_first_release ? StrayQuotes::Drop : StrayQuotes::Keep);
}

void read_file_chunks(const DataFile& source, std::size_t chunk_bytes, const ChunkVisitor& visit,
                      const ReadingOptions& options, ReadingSummary& summary) {
  const Path& path = source.path;
  const bool is_word = !options.reads_as_first_release && is_word_document(path);
  const DataFormat format = data_format(path).value_or(DataFormat::Text);
  if (!options.reads_as_first_release) {
    TextFile file(source);
    refuse_binary_format(path, file.head());
    if (format == DataFormat::Text && !is_word) refuse_markup(path, file.head());
  }
  if (format == DataFormat::Text) {
    Chunker chunker(chunk_bytes, visit);
    DocumentCleaner cleaner(options, summary);
    const bool is_markdown = !options.reads_as_first_release && plain_name(path).extension() == ".md";
    return read_text(is_word ? word_document_text(source) : source, is_markdown, cleaner, chunker);
  }
  RecordReader records(options, summary, chunk_bytes, visit);
  if (format == DataFormat::Csv) {
    read_csv(source, options, records);
  } else {
    read_json_records(source, records);
  }
  records.finish(path.string());
}

}  // namespace

std::string joined_text(const std::vector<Turn>& turns) {
  std::string text;
  for (const Turn& turn : turns) text.append(text.empty() ? "" : "\n").append(turn.text);
  return text;
}

ReadingSummary read_chunks(const Path& path, std::size_t chunk_bytes, const ChunkVisitor& visit,
                           const ReadingOptions& options, const ProgressVisitor& progress) {
  ensure(chunk_bytes >= 4, "a chunk must have room for a character");
  ReadingSummary summary;
  bool any = false;
  const ChunkVisitor pass_on = [&](TextChunk chunk) {
    any = true;
    visit(std::move(chunk));
  };
  keeping_fields(options, summary.fields_found, [&] {
    for_each_data_file(
        path,
        [&](const DataFile& file) {
          // The first version skipped the Word documents in a folder.
          if (!options.reads_as_first_release || file.path == path || !is_word_document(file.path))
            read_file_chunks(file, chunk_bytes, pass_on, options, summary);
        },
        progress);
  });
  if (any) return summary;
  if (const std::string skipped = summary.skipped(); !skipped.empty())
    refuse("{}: nothing is left after skipping {}", path.string(), skipped);
  refuse("{}: it is empty, or holds no text", path.string());
}

}  // namespace kibble
