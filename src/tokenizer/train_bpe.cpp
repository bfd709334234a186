#include "tokenizer/train_bpe.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "support/arithmetic.h"
#include "support/error.h"
#include "support/parallel.h"
#include "tokenizer/characters.h"
#include "tokenizer/merger.h"
#include "tokenizer/words.h"

namespace kibble {
namespace {

constexpr std::size_t kLongestToken = 64;
constexpr std::int64_t kMostBytes = 8'000'000;  // of distinct words; each byte costs about 50 bytes of memory

struct Word {
  std::string_view bytes;
  std::int64_t count = 0;
};

/// Counts distinct words, and keeps them in the order of their first appearance.
struct WordCounts {
  std::vector<Word> words;
  std::unordered_map<std::string_view, std::size_t> places;

  void add(std::string_view word, std::int64_t count) {
    const auto [place, is_new] = places.try_emplace(word, words.size());
    if (is_new) words.push_back({word});
    words[place->second].count += count;
  }

  /// A word that is too long to be a token is cut into pieces, between characters.
  void add_in_pieces(std::string_view word) {
    while (!word.empty()) {
      std::size_t length = std::min(word.size(), kLongestToken);
      while (length < word.size() && is_continuation(word[length])) --length;
      add(word.substr(0, length), 1);
      word.remove_prefix(length);
    }
  }
};

/// Each thread counts a run of documents. The runs are added up in order, so the result does not depend on
/// the number of threads.
std::vector<Word> count_words(std::span<const std::string> documents, decltype(split_words)& split) {
  std::vector<WordCounts> runs(thread_count());
  const auto start = [&](std::size_t run) { return documents.size() * run / runs.size(); };
  parallel_for(runs.size(), [&](std::size_t run) {
    for (std::size_t i = start(run); i < start(run + 1); ++i) {
      for (const std::string_view word : split(documents[i])) runs[run].add_in_pieces(word);
    }
  });
  WordCounts& total = runs.front();
  for (WordCounts& run : std::span(runs).subspan(1)) {
    for (const Word& word : run.words) total.add(word.bytes, word.count);
    run = {};
  }
  return std::move(total.words);
}

/// Subsamples rare words to limit memory, because in a language without spaces nearly every "word" is
/// distinct. The words that are kept are reweighted, so that the expected count of each pair is unchanged.
std::vector<Word> thin_out(const std::vector<Word>& words) {
  std::int64_t bytes = 1;
  for (const Word& word : words) bytes += std::ssize(word.bytes);
  const std::int64_t stride = ceil_div(bytes, kMostBytes);
  std::vector<Word> kept;
  for (std::int64_t i = 0; i < std::ssize(words); ++i) {
    if (i % stride < words[i].count) kept.push_back({words[i].bytes, std::max(words[i].count, stride)});
  }
  return kept;
}

/// Holds the words as linked lists of tokens, with an index of where each pair occurs, so that a merge only
/// visits its own occurrences.
class PairCounts {
 public:
  /// Merging starts from the tokens of `base`, which has no merges.
  PairCounts(const std::vector<Word>& words, const Tokenizer& base)
      : of_bytes_(base.vocabulary().scheme == Scheme::ByteLevel) {
    for (const Word& word : words) {
      int previous = kNone;
      for (std::string_view rest = word.bytes; !rest.empty();) {
        const int token = take_token(rest, base);
        const int place = static_cast<int>(symbols_.size());
        symbols_.push_back({word.count, token, previous, kNone});
        if (previous != kNone) symbols_[previous].next = place;
        count(previous);
        previous = place;
      }
    }
  }

  /// Merges the most frequent pair into the token `result`. Returns nothing if no pair occurs twice.
  std::optional<Merge> merge_commonest(int result) {
    for (const Pair& pair : new_pairs_) enqueue(pair);
    new_pairs_.clear();
    while (!queue_.empty()) {
      const Queued queued = queue_.top();
      queue_.pop();
      const auto& [minus_count, place, pair] = queued;
      if (queued == priority(pair)) {
        replace(pair, result);
        return Merge{pair.first, pair.second, result, -minus_count};
      }
      enqueue(pair);  // the entry is stale; a pair's priority only falls, so requeuing is enough
    }
    return std::nullopt;
  }

  /// Merges a given pair, however rare it is. Call this only before the first `merge_commonest`.
  Merge merge(int left, int right, int result) {
    const std::int64_t count = occurrences({left, right}).count;
    replace({left, right}, result);
    return {left, right, result, count};
  }

 private:
  static constexpr int kNone = -1;
  using Pair = std::pair<int, int>;
  using Queued = std::tuple<std::int64_t, int, Pair>;

  struct Symbol {
    std::int64_t weight;
    int token, previous, next;
  };

  struct Occurrences {
    std::int64_t count = 0;
    std::vector<int> places;  // may include places that later merges have changed
  };

  Occurrences& occurrences(Pair pair) { return pairs_[pair_key(pair.first, pair.second)]; }

  bool starts_pair(int place) const { return place != kNone && symbols_[place].next != kNone; }
  Pair pair_at(int place) const { return {symbols_[place].token, symbols_[symbols_[place].next].token}; }

  bool stands_at(Pair pair, int place) const { return starts_pair(place) && pair_at(place) == pair; }

  int take_token(std::string_view& text, const Tokenizer& base) const {
    if (!of_bytes_) return base.character_token(take_character(text)).value();
    return base.byte_token(std::exchange(text, text.substr(1)).front());
  }

  /// A pair's key in the queue, where the smallest comes first. Ties in frequency go to the lowest ids for
  /// bytes, and for characters to the pair that occurs first in the text, as a pupil working by hand would
  /// choose.
  Queued priority(Pair pair) {
    const auto& [count, places] = occurrences(pair);
    if (of_bytes_ || count == 0) return {-count, 0, pair};
    return {-count, *std::ranges::find_if(places, [&](int place) { return stands_at(pair, place); }), pair};
  }

  void enqueue(Pair pair) {
    if (occurrences(pair).count > 1) queue_.push(priority(pair));
  }

  void count(int place) {
    if (!starts_pair(place)) return;
    Occurrences& found = occurrences(pair_at(place));
    if (found.places.empty()) new_pairs_.push_back(pair_at(place));
    found.count += symbols_[place].weight;
    found.places.push_back(place);
  }

  void uncount(int place) {
    if (starts_pair(place)) occurrences(pair_at(place)).count -= symbols_[place].weight;
  }

  void replace(Pair pair, int result) {
    const std::vector<int> places = std::move(occurrences(pair).places);
    for (const int place : places) {
      if (!stands_at(pair, place)) continue;
      Symbol& left = symbols_[place];
      uncount(left.previous);
      uncount(place);
      uncount(left.next);
      left.token = result;
      left.next = std::exchange(symbols_[left.next].next, kNone);
      if (left.next != kNone) symbols_[left.next].previous = place;
      count(left.previous);
      count(place);
    }
  }

  bool of_bytes_;
  std::vector<Symbol> symbols_;
  std::unordered_map<std::uint64_t, Occurrences> pairs_;
  std::vector<Pair> new_pairs_;
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
};

/// The distinct characters of the documents, the most frequent first.
std::vector<std::string_view> characters_of(std::span<const std::string> documents) {
  std::map<std::string_view, std::int64_t> counts;
  for (std::string_view text : documents) {
    require_utf8(text);
    while (!text.empty()) ++counts[take_character(text)];
  }
  std::vector<std::string_view> characters;
  for (const auto& [character, count] : counts) characters.push_back(character);
  std::ranges::sort(characters, {},
                    [&](std::string_view character) { return std::pair(-counts[character], character); });
  return characters;
}

/// Adds the merges that join each character's bytes from left to right, so characters with the same leading
/// bytes share a merge.
void join_characters(std::span<const std::string> documents, int most_tokens, Vocabulary& vocabulary,
                     PairCounts& counts) {
  const Tokenizer bytes(vocabulary);
  std::map<std::string_view, int> joined;
  for (const std::string_view character : characters_of(documents)) {
    int left = bytes.byte_token(character.front());
    for (std::size_t i = 1; i < character.size(); ++i) {
      const int id = static_cast<int>(vocabulary.tokens.size());
      if (id >= most_tokens) return;
      const auto [start, is_new] = joined.try_emplace(character.substr(0, i + 1), id);
      if (is_new) add_merge(vocabulary, counts.merge(left, bytes.byte_token(character[i]), id));
      left = start->second;
    }
  }
}

}  // namespace

void add_merge(Vocabulary& vocabulary, const Merge& merge) {
  std::vector<Token>& tokens = vocabulary.tokens;
  tokens.push_back({tokens[merge.left].spelling + tokens[merge.right].spelling});
  vocabulary.merges.push_back(merge);
}

Vocabulary base_vocabulary(int vocabulary_size) {
  Vocabulary vocabulary;
  for (const char* special :
       {"<bos>", "<eos>", "<pad>", "<|system|>", "<|user|>", "<|assistant|>", "<|eot|>"}) {
    vocabulary.tokens.push_back({special, Token::Kind::Special});
  }
  for (int byte = 0; byte < 256; ++byte)
    vocabulary.tokens.push_back({std::string(1, static_cast<char>(byte))});
  if (vocabulary_size < std::ssize(vocabulary.tokens)) {
    refuse("a vocabulary of {} is too small; the special tokens and the bytes need {}", vocabulary_size,
           vocabulary.tokens.size());
  }
  return vocabulary;
}

Vocabulary character_vocabulary(std::span<const std::string> documents, int vocabulary_size) {
  Vocabulary vocabulary{Scheme::Characters, {{std::string(kUnknown), Token::Kind::Special}, {" "}}};
  const std::ptrdiff_t room = vocabulary_size - std::ssize(vocabulary.tokens);
  if (room < 1)
    refuse("a vocabulary of {} has no room for a character beside {} and the space", vocabulary_size,
           kUnknown);
  std::vector<std::string_view> characters = characters_of(documents);
  std::erase_if(characters, separates_words);
  characters.resize(std::min(room, std::ssize(characters)));
  std::ranges::sort(characters);
  for (const std::string_view character : characters) vocabulary.tokens.push_back({std::string(character)});
  return vocabulary;
}

Tokenizer train_bpe(std::span<const std::string> documents, int vocabulary_size, Scheme scheme,
                    int character_merges) {
  const bool of_bytes = scheme == Scheme::ByteLevel;
  ensure(of_bytes || scheme == Scheme::Characters, "kibble learns no tokenizer of this scheme");
  // If characters were left out, the vocabulary is already full, so no merge ever involves the unknown token.
  Vocabulary vocabulary =
      of_bytes ? base_vocabulary(vocabulary_size) : character_vocabulary(documents, vocabulary_size);
  const std::vector<Token>& tokens = vocabulary.tokens;
  std::vector<std::string> marked;
  if (!of_bytes) std::ranges::transform(documents, std::back_inserter(marked), with_word_marks);
  PairCounts counts(
      thin_out(of_bytes ? count_words(documents, split_words) : count_words(marked, split_marked_words)),
      Tokenizer(vocabulary));
  if (of_bytes && character_merges > 0) {
    join_characters(documents, std::min(static_cast<int>(tokens.size()) + character_merges, vocabulary_size),
                    vocabulary, counts);
  }
  for (int id = static_cast<int>(tokens.size()); id < vocabulary_size; ++id) {
    const std::optional<Merge> merge = counts.merge_commonest(id);
    if (!merge) break;
    add_merge(vocabulary, *merge);
  }
  return Tokenizer(std::move(vocabulary));
}

int merges_to_join(const Alphabet& alphabet) {
  std::set<std::string_view> starts;
  for (const std::string_view character : alphabet.characters()) {
    if (character == kReplacement) continue;  // which every alphabet has
    for (std::size_t length = 2; length <= character.size(); ++length)
      starts.insert(character.substr(0, length));
  }
  return static_cast<int>(starts.size());
}

}  // namespace kibble
