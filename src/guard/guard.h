#pragma once

// The guard hides obscene words in replies, and answers a plain statement of distress with a fixed reply. It
// is no part of the model, so no fine-tune can erase it. docs/safety.md describes it for users.

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace kibble {

/// A phrase's hash starts from the number of its list, so that one table can hold all four.
enum class PhraseList : std::uint8_t { BlockedWords = 1, AllowedWords, Distress, AllowedDistress };

/// Text is matched as a sequence of keys: a letter's is its code point in lower case, without accents.
namespace key {
inline constexpr int kSkipped = -1;  // matching passes over it
inline constexpr int kGap = 0;       // anything between words
inline constexpr int kAllowed = 1;   // a letter that is known to be innocent
inline constexpr int kMatched = 2;   // a letter of a listed phrase
}  // namespace key

/// A phrase does not reach across more spaces and signs than this.
inline constexpr int kLongestGap = 8;

/// A polynomial hash whose products stay exact in Scratch's doubles.
namespace phrase_hash {
inline constexpr std::int64_t kBase = 65'521;
inline constexpr std::int64_t kModulus = (std::int64_t{1} << 37) - 25;

template <class Number>
Number next(const Number& hash, const Number& key) {
  return (hash * kBase + key) % kModulus;
}

/// What the table holds for the first words of a longer phrase.
template <class Number>
Number unfinished(const Number& hash) {
  return hash + kModulus;
}
}  // namespace phrase_hash

/// The lists, as hashes only: a project with a readable list of swear words gets reported. A guard without
/// hashes is switched off.
struct Guard {
  std::unordered_set<std::int64_t> hashes;
  std::unordered_set<std::int64_t> distress_hashes;  // those of `hashes` that only a chat needs
  int longest_phrase = 0;                            // in keys

  /// While all phrases are in Latin letters, other scripts count as gaps. A reply in a script without spaces
  /// is then not held back until the end of its sentence.
  bool reads_any_script = false;

  std::string safety_reply;

  bool is_on() const { return !hashes.empty(); }

  int key_of(std::string_view character) const;

  /// Whether a message holds one of the distress phrases.
  bool shows_distress(std::string_view message) const;

  struct Search {
    bool found = false;
    bool unfinished = false;  // The keys end with the first words of a phrase.
  };

  /// Finds the list's phrases among keys that start and end with a gap, and overwrites every letter of the
  /// words that they touch with `mark`.
  Search mark_phrases(std::vector<int>& keys, PhraseList list, int mark) const;
};

}  // namespace kibble
