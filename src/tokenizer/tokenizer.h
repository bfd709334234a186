#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kibble {

struct Token {
  enum class Kind : std::uint8_t {
    Piece,    // an ordinary piece of text, which takes part in merges
    Byte,     // SentencePiece's byte fallback, for a character that has no piece
    Added,    // matched as a whole before the text is split into words
    Special,  // never produced from text, and decodes to nothing
  };

  std::string spelling;  // raw bytes, not always UTF-8
  Kind kind = Kind::Piece;
};

/// A BPE merge rule: two adjacent tokens, and the token that replaces them.
struct Merge {
  int left;
  int right;
  int result;
  std::int64_t count = 0;  // how often the pair occurred when it was learnt; 0 if unknown
};

/// The families of BPE tokenizer that kibble supports.
enum class Scheme : std::uint8_t {
  ByteLevel,      // as in GPT-2: text is split into words, and merging starts from their bytes
  SentencePiece,  // as in Llama: a space is prepended, and merging starts from characters
  Characters,     // like SentencePiece, but all whitespace is a space and there is no byte fallback
};

/// How a byte-level tokenizer splits text into words. `split_by` describes each.
enum class WordPattern : std::uint8_t { Gpt2, LoneDigits, Qwen };

struct Vocabulary {
  Scheme scheme = Scheme::ByteLevel;
  std::vector<Token> tokens;              // indexed by id
  std::vector<Merge> merges;              // in order of priority
  WordPattern words = WordPattern::Gpt2;  // ByteLevel only
  bool composes = false;      // ByteLevel only: the text between added tokens is normalised to NFC
  bool reuses_space = false;  // SentencePiece only: no space is prepended to a leading space

  /// The special tokens that tokenizer.json tells to strip the spaces beside them, each with the name of that
  /// setting, such as "rstrip". kibble never reads a special token from text, so this matters only to a chat
  /// template.
  std::map<std::string, std::string> stripping;
};

/// The character with which SentencePiece writes a space. In input text it is read as a space.
inline constexpr std::string_view kSpaceMark = "\u2581";

inline constexpr std::string_view kUnknown = "<unk>";

inline constexpr int kNoToken = -1;

/// A byte-pair encoding (BPE) tokenizer. It is immutable, so copies are cheap and threads may share one.
class Tokenizer {
 public:
  /// An empty tokenizer, which must be assigned to before it is used.
  Tokenizer() = default;

  /// Refuses a vocabulary that could not encode every text. A ByteLevel one is the exception: it drops the
  /// bytes that it lacks, as Hugging Face's library does.
  explicit Tokenizer(Vocabulary vocabulary);

  /// Parses Hugging Face's tokenizer.json, and refuses features that kibble lacks. The caller adds the file's
  /// name to the message.
  static Tokenizer from_json(std::string_view text);
  std::string to_json() const;

  const Vocabulary& vocabulary() const;
  int size() const { return static_cast<int>(vocabulary().tokens.size()); }
  const std::string& spelling(int id) const { return vocabulary().tokens.at(id).spelling; }

  /// Tokenises the text, without adding a start token. The spelling of a special token is treated as ordinary
  /// text. Refuses text that is not UTF-8.
  std::vector<int> encode(std::string_view text) const;

  /// The inverse of `encode`. A sequence that `encode` did not produce may decode to invalid UTF-8.
  std::string decode(std::span<const int> ids) const;

  /// The bytes that a token decodes to, which are none for a special token.
  std::string_view bytes(int id) const;

  /// The token for a single byte, or kNoToken if the vocabulary lacks one and drops that byte.
  int byte_token(unsigned char byte) const;
  bool drops_bytes() const;

  /// Whether the training text had more straight quotes than curly ones, judging by the learnt merges.
  bool prefers_straight_quotes() const;

  /// The initial token for a character, before any merges. Returns nothing if the character falls back to
  /// bytes.
  std::optional<int> character_token(std::string_view character) const;

  /// These find a token of the given kind by its spelling.
  std::optional<int> piece(std::string_view spelling) const;
  std::optional<int> special(std::string_view spelling) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace kibble
