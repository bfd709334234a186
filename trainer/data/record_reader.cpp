#include "trainer/data/record_reader.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "support/ascii.h"
#include "support/error.h"
#include "trainer/data/fields.h"
#include "trainer/data/named_fields.h"

namespace kibble {
namespace {

/// Removes each empty reply together with the user's turns that it answers, and returns their number.
std::int64_t drop_empty_replies(std::vector<Turn>& turns) {
  std::vector<Turn> kept;
  std::int64_t dropped = 0;
  for (Turn& turn : turns) {
    if (turn.speaker != Turn::Speaker::Assistant || !ascii::trimmed(turn.text).empty()) {
      kept.push_back(std::move(turn));
    } else if (&turn == &turns.back() || (&turn + 1)->speaker != Turn::Speaker::Assistant) {
      ++dropped;
      while (!kept.empty() && kept.back().speaker == Turn::Speaker::User) kept.pop_back();
    }
  }
  turns = std::move(kept);
  return dropped;
}

}  // namespace

RecordReader::RecordReader(const ReadingOptions& options, ReadingSummary& summary, std::size_t chunk_bytes,
                           ChunkVisitor visit)
    : options_(options), summary_(summary), chunk_bytes_(chunk_bytes), visit_(std::move(visit)) {}

void RecordReader::set_columns(const Cells& headings, std::optional<std::string> text_column) {
  survey_.set_columns(headings);
  text_column_ = std::move(text_column);
}

void RecordReader::take(const Record& record, const std::string& place) {
  using enum FieldSurvey::Reading;
  if (!options_.fields.empty() && in_file(place, [&] { return take_named_fields(record); })) return;
  const bool is_surveyed = options_.fields.empty() && !options_.reads_as_first_release;
  if (messages_.take(record, place)) {
    if (is_surveyed) survey_.add(record, Messages, messages_.last_text());
    return;
  }
  TextChunk chunk = in_file(place, [&] {
    return text_column_
               ? TextChunk{record.at(*text_column_).get<std::string>()}
               : chunk_of(record, options_.reads_as_first_release ? Synonyms::First : Synonyms::FirstFilled);
  });
  if (is_surveyed)
    survey_.add(record, has_messages(record) ? Messages : (is_instruction(record) ? Instruction : Document),
                chunk.text);
  if (chunk.turns.empty() && !options_.reads_as_first_release && is_link(chunk.text)) {
    ++summary_.links;
    return;
  }
  pass_on(std::move(chunk));
}

/// Returns false for a chat or a bare string without those fields, which is then read in the usual way.
bool RecordReader::take_named_fields(const Record& record) {
  if (auto chunks = chunks_of_named_fields(record, options_.fields, summary_)) {
    has_named_fields_ = true;
    messages_.close();
    for (TextChunk& chunk : *chunks) pass_on(std::move(chunk));
    return true;
  }
  if (record.is_string() || is_chat(record)) return false;
  ++summary_.records_without_fields;
  lacks_named_fields_ = true;
  if (!has_named_fields_) survey_.add(record);
  return true;
}

void RecordReader::pass_on(TextChunk chunk) {
  std::vector<Turn>& turns = chunk.turns;
  if (turns.empty()) return clean_and_visit(std::move(chunk));
  if (std::ranges::count(turns, Turn::Speaker::Tool, &Turn::speaker) > 0) {
    ++summary_.chats_with_tools;
    return;
  }
  if (options_.reads_as_first_release) {
    for (Turn& turn : turns) turn.is_scored = true;
    return clean_and_visit(std::move(chunk));
  }
  const std::int64_t dropped = drop_empty_replies(turns);
  summary_.empty_replies += dropped;
  const auto teaches = [](const Turn& turn) {
    return turn.speaker == Turn::Speaker::Assistant && turn.is_scored;
  };
  if (std::ranges::none_of(turns, teaches)) {
    summary_.unscored_chats += dropped == 0 ? 1 : 0;
    return;
  }
  if (dropped > 0) chunk.text = joined_text(turns);
  clean_and_visit(std::move(chunk));
}

void RecordReader::clean_and_visit(TextChunk chunk) {
  if (chunk.turns.empty()) {
    chunker_.add(cleaner_.add(chunk.text));
    chunker_.add(cleaner_.finish());
    chunker_.close();
  } else if (!ascii::trimmed(chunk.text).empty()) {
    clean_chat(chunk, options_, summary_);
    visit_(std::move(chunk));
  }
}

void RecordReader::continue_with(const RecordReader& later, std::vector<TextChunk> chunks) {
  summary_.add(later.summary_);
  survey_.add(later.survey_);
  has_named_fields_ = has_named_fields_ || later.has_named_fields_;
  lacks_named_fields_ = lacks_named_fields_ || later.lacks_named_fields_;
  for (TextChunk& chunk : chunks) visit_(std::move(chunk));
}

void RecordReader::finish(const std::string& name) {
  messages_.close();
  in_file(name, [&] {
    if (options_.fields.empty()) {
      summary_.fields_left_out.merge(survey_.fields_left_out());
    } else if (lacks_named_fields_ && !has_named_fields_) {
      survey_.refuse_with_fields("it has none of the fields that were named");
    }
  });
}

}  // namespace kibble
