#pragma once

#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "tokenizer/alphabet.h"
#include "trainer/data/documents.h"

namespace kibble {

/// The data of a run, parted into training and validation. It holds only the validation text in memory, and
/// reads the rest again each time that it is needed.
class Corpus {
 public:
  struct Source {
    Path path;
    std::int64_t documents = 0;
    std::int64_t chats = 0;  // among the documents
    std::int64_t bytes = 0;
  };

  /// Reads everything once, so that a bad record is refused before any work is done.
  explicit Corpus(const std::vector<std::string>& paths);

  /// Takes passages from all over the data for validation: a tenth of it, or about `most_bytes`.
  void hold_out(std::int64_t most_bytes);
  void validate_on(const Path& path);

  /// Takes about `most_bytes` for validation, and holds none of them out.
  void validate_on_itself(std::int64_t most_bytes);

  const std::vector<Source>& sources() const { return sources_; }
  std::int64_t bytes() const;
  bool has_chats() const;
  std::int64_t longest_chat_bytes() const { return longest_chat_bytes_; }
  const Alphabet& alphabet() const { return alphabet_; }

  /// Changes with the text, and not with its files' names.
  std::uint64_t fingerprint() const { return fingerprint_; }

  const std::vector<Passage>& validation() const { return validation_; }

  /// No copy of a validation passage is trained on, unless that was asked for or nothing else would be left.
  bool validation_is_unseen() const { return validation_is_unseen_; }

  void read_training(const Source& source, const PassageVisitor& visit) const;

  /// Training texts from all over the data, of about `most_bytes` at most.
  std::vector<std::string> training_sample(std::int64_t most_bytes) const;

 private:
  std::size_t passage_bytes() const;

  std::vector<Source> sources_;
  Alphabet alphabet_;
  std::int64_t longest_chat_bytes_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::vector<Passage> validation_;
  std::unordered_set<std::uint64_t> withheld_;  // hashes of passages
  bool validation_is_unseen_ = true;
};

}  // namespace kibble
