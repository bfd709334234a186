#include "trainer/data/record_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/ascii.h"
#include "support/error.h"

namespace kibble {
namespace {

using Speaker = Turn::Speaker;

const Names kText{"text", "content", "story", "body"};
const Names kTurns{"messages", "conversations", "conversation"};
const Names kQuestion{"instruction", "prompt", "question"};
const Names kQuestionDetail{"input", "context"};
const Names kAnswer{"output", "response", "completion", "answer"};
constexpr std::string_view kWanted = R"("text", "messages", or "instruction" and "output")";

/// A string, or a list of parts as chat APIs write it.
std::string content_of(const Record& message) {
  const Names names{"content", "value", "text"};
  const Record* content = find_field(message, names);
  if (content == nullptr) refuse(R"(a message needs a "content")");
  if (!content->is_array()) return text_field(message, names);
  std::string text;
  for (const Record& part : *content) {
    if (find_field(part, {"text"}) == nullptr) refuse("a part of a message is not text");
    text += (text.empty() ? "" : "\n") + text_field(part, {"text"});
  }
  return text;
}

Turn turn_of(const Record& message) {
  const std::string role = text_field(message, {"role", "from"});
  if (role.empty()) refuse(R"(a message needs a "role")");
  if (is_one_of(role, {"system", "developer"})) return {Speaker::System, content_of(message)};
  if (is_one_of(role, {"user", "human"})) return {Speaker::User, content_of(message)};
  if (is_one_of(role, {"assistant", "gpt", "chatgpt", "bing", "bard", "model", "bot"})) {
    return {Speaker::Assistant, content_of(message)};
  }
  refuse("unknown role \"{:.40}\"; use system, user or assistant", role);
}

Passage chat_of(const Record& record, std::vector<Turn> turns) {
  if (turns.empty()) return {};
  turns.insert(turns.begin(), {Speaker::System, text_field(record, {"system"})});
  std::erase_if(turns, [](const Turn& turn) { return turn.speaker == Speaker::System && turn.text.empty(); });
  if (std::ranges::count(turns, Speaker::Assistant, &Turn::speaker) == 0) {
    refuse("the chat has no assistant's turn to learn from");
  }
  std::string text;
  for (const Turn& turn : turns) text += (text.empty() ? "" : "\n") + turn.text;
  return {std::move(text), std::move(turns)};
}

bool is_instruction(const Record& record) {
  return find_field(record, kAnswer) != nullptr &&
         (find_field(record, kQuestion) != nullptr || find_field(record, kQuestionDetail) != nullptr);
}

}  // namespace

bool has_text_fields(const Record& record) {
  return find_field(record, kText) != nullptr || is_instruction(record);
}

Passage passage_of(const Record& record) {
  if (record.is_string()) return {record.get<std::string>()};
  if (const Record* messages = record.is_array() ? &record : find_field(record, kTurns)) {
    if (!messages->is_array()) refuse("\"messages\" must be a list, not {}", messages->type_name());
    std::vector<Turn> turns;
    for (const Record& message : *messages) turns.push_back(turn_of(message));
    return chat_of(record, std::move(turns));
  }
  if (is_instruction(record)) {
    std::string question = text_field(record, kQuestion);
    const std::string detail = text_field(record, kQuestionDetail);
    question += (question.empty() || detail.empty() ? "" : "\n\n") + detail;
    if (ascii::trimmed(question).empty()) refuse(R"(the record has no "instruction" to answer)");
    return chat_of(record, {{Speaker::User, question}, {Speaker::Assistant, text_field(record, kAnswer)}});
  }
  if (find_field(record, kText) == nullptr) refuse("a record needs the field {}", kWanted);
  return {text_field(record, kText)};
}

}  // namespace kibble
