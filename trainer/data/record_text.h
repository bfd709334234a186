#pragma once

// What a record of training data holds: a text or a chat.

#include "trainer/data/documents.h"
#include "trainer/data/records.h"

namespace kibble {

/// Whether it has the fields of a text or of an instruction.
bool has_text_fields(const Record& record);

/// Refuses a record that is neither.
Passage passage_of(const Record& record);

/// Makes chats of records that are one message each.
class MessageGatherer {
 public:
  explicit MessageGatherer(const PassageVisitor& visit) : visit_(visit) {}

  /// False for a record that is no message, which closes the chat before it.
  bool take(const Record& record, const std::string& place);

  /// Hands on the chat so far.
  void close();

 private:
  const PassageVisitor& visit_;
  std::vector<Turn> turns_;
  std::size_t bytes_ = 0;
  std::string id_;
  std::string odd_role_;    // and its place, if the last record was taken for a document because of it
  std::string place_;       // of the chat's first message
  bool continues_ = false;  // a chat that grew too long
};

}  // namespace kibble
