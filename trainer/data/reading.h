#pragma once

// How data is to be read, and what was done to it on the way.

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace kibble {

/// By default the text is passed on exactly as the files have it, which is what scoring needs.
struct ReadingOptions {
  /// The columns or JSON fields that hold the text, spelled as `NamedField` describes. Without any, fields
  /// are recognised by their usual names.
  std::vector<std::string> fields;

  bool composes_unicode = false;  // whether the text is converted to the normalisation form NFC
  bool joins_lines = false;       // whether the lines of hard-wrapped prose are joined
  bool masks_contacts = false;    // whether e-mail addresses and phone numbers are replaced

  /// Whether to give exactly the text that version 0.1.0 gave, so that a run that it started can be resumed.
  /// That version took markup and ambiguous records as they came, and learnt every reply of a chat.
  bool reads_as_first_release = false;

  static ReadingOptions for_training() {
    return {.composes_unicode = true, .joins_lines = true, .masks_contacts = true};
  }
};

/// Is told what fraction of some work is done, on the thread that asked for the work.
using ProgressVisitor = std::function<void(double)>;

/// Counts what was changed or left out, so that the user can be told.
struct ReadingSummary {
  std::int64_t email_addresses = 0;
  std::int64_t phone_numbers = 0;
  std::int64_t joined_lines = 0;
  std::int64_t empty_replies = 0;
  std::int64_t chats_with_tools = 0;
  std::int64_t unscored_chats = 0;          // chats in which no reply is to be learnt
  std::int64_t links = 0;                   // texts that are only a link
  std::int64_t records_without_fields = 0;  // records that have none of the named fields
  std::set<std::string> fields_found;       // those of the named fields that some record has
  std::set<std::string> fields_left_out;    // fields with prose that were not read, if none were named

  void add(const ReadingSummary& other);

  std::int64_t masked_contacts() const { return email_addresses + phone_numbers; }

  /// Lists the records that were left out, such as "2 exchanges with an empty reply". It may be empty.
  std::string skipped() const;
};

/// Refuses a named field that is in none of the data, since its name is probably misspelt.
void require_fields_found(const ReadingOptions& options, const std::set<std::string>& found);

/// Runs `read`. If a file needs other fields, the error's suggestion also keeps those that earlier files
/// have, so that the next attempt does not fail on one of them.
void keeping_fields(const ReadingOptions& options, const std::set<std::string>& found,
                    const std::function<void()>& read);

}  // namespace kibble
