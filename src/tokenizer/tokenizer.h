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
    Piece,    // of text, which merges make and use
    Byte,     // for a character that has no piece (SentencePiece only)
    Added,    // taken whole wherever it is spelled, before anything else
    Special,  // never made from text, and gives none
  };

  std::string spelling;  // raw bytes, not always UTF-8
  Kind kind = Kind::Piece;
};

/// Two neighbouring tokens, and the one that replaces them.
struct Merge {
  int left;
  int right;
  int result;
  std::int64_t count = 0;  // of the pair when it was learnt; 0 if that is not known
};

enum class Scheme : std::uint8_t {
  ByteLevel,      // GPT-2's: text is cut into words, and merging starts from their bytes
  SentencePiece,  // Llama's: text gets a space in front, and merging starts from its characters
  Characters,     // the same, but any whitespace is a space, and a character without a piece is kUnknown
};

struct Vocabulary {
  Scheme scheme = Scheme::ByteLevel;
  std::vector<Token> tokens;  // by id
  std::vector<Merge> merges;  // the first is tried first
  bool lone_digits = false;   // ByteLevel: each digit is a word, and takes no space with it
  bool reuses_space = false;  // SentencePiece: a text that starts with a space gets no second one

  /// Special tokens that a file told to swallow the space beside them, with that setting, such as "rstrip".
  /// kibble never reads one from text, so this matters only to a chat template.
  std::map<std::string, std::string> stripping;
};

/// SentencePiece's spelling of a space. Typed, it is read as one.
inline constexpr std::string_view kSpaceMark = "\u2581";

inline constexpr std::string_view kUnknown = "<unk>";

inline constexpr int kNoToken = -1;

/// Byte-pair encoding. It is immutable, so copies are cheap and threads may share one.
class Tokenizer {
 public:
  /// Holds nothing, until another is assigned to it.
  Tokenizer() = default;

  /// Refuses a vocabulary that has no token for some text, except a ByteLevel one: that drops the bytes that
  /// it lacks, as Hugging Face's library does.
  explicit Tokenizer(Vocabulary vocabulary);

  /// Hugging Face's tokenizer.json. Refuses what it cannot represent; the caller adds the file's name.
  static Tokenizer from_json(std::string_view text);
  std::string to_json() const;

  const Vocabulary& vocabulary() const;
  int size() const { return static_cast<int>(vocabulary().tokens.size()); }

  /// Adds no start token, and a special token's spelling is plain text. Refuses text that is not UTF-8.
  std::vector<int> encode(std::string_view text) const;

  /// The inverse of `encode`. Other ids may give bytes that are not UTF-8.
  std::string decode(std::span<const int> ids) const;

  /// What a token adds to a text: nothing, for a special one.
  std::string_view bytes(int id) const;

  /// kNoToken for a byte that is dropped.
  int byte_token(unsigned char byte) const;
  bool drops_bytes() const;

  /// The token that merging starts from, unless it starts from the character's bytes.
  std::optional<int> character_token(std::string_view character) const;

  std::optional<int> piece(std::string_view spelling) const;
  std::optional<int> special(std::string_view spelling) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace kibble
