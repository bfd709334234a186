#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/alphabet.h"
#include "tokenizer/chat_template.h"
#include "tokenizer/tokenizer.h"

namespace kibble {

/// All that stands between a model's token ids and text.
struct Language {
  Tokenizer tokenizer;
  Alphabet alphabet;
  std::optional<ChatTemplate> chat;  // none for a story model
  std::vector<std::string> marks;    // the start token, then the end tokens; none if their names tell

  bool is_chat() const { return chat.has_value(); }

  /// False for a vocabulary of characters, whose prompts are their text alone.
  bool opens_prompts() const { return tokenizer.vocabulary().scheme != Scheme::Characters; }

  /// The tokens before and after a document. A vocabulary of characters uses its unknown token for both, and
  /// for an empty prompt.
  int start_token() const;
  int end_token() const;

  /// The start token, as some models part documents with it alone, the end tokens, and a chat's end of turn.
  std::vector<int> reply_ends() const;
  bool ends_reply(int token) const;

  /// Typed text as the model reads it: see TextCleaner.
  std::string clean(std::string_view typed) const;

  /// What is fed to the model for a prompt, which is cleaned first.
  /// A story model gets the start token and the prompt. A chat model gets turns up to where its reply begins:
  /// first its opening, later the end of the previous reply.
  std::vector<int> prompt_tokens(std::string_view prompt, std::string_view system = {},
                                 bool first_turn = true) const;

  /// All before a chat's first user turn. A system text that is empty or "0" is none.
  std::vector<int> chat_opening(std::string_view system) const;

  /// What the template puts before the turns that it is given: a start token, a default system turn.
  std::vector<int> chat_preamble(bool has_system_turn) const;

  /// The parts of a chat model's turn, with nothing substituted. A reply is tokenised apart from its opening,
  /// as it is generated: turn_opening(chat->assistant), the reply, turn_closing().
  std::vector<int> turn_opening(const ChatTemplate::Role& role, std::string_view text = {}) const;
  std::vector<int> turn_closing() const;
  std::vector<int> turn(const ChatTemplate::Role& role, std::string_view text) const;

  /// Refuses a spelling that the tokenizer has no special token for.
  int special_token(std::string_view spelling) const;

  /// The keys "tokenizer", "alphabet", "chat_template" and "marks" of a model file.
  std::map<std::string, std::string> to_metadata() const;
  static Language from_metadata(const std::map<std::string, std::string>& metadata);
};

/// A story model's; assign `ChatTemplate{}` to `chat` for a chat model.
/// A small text gives fewer tokens than `vocabulary_size`. The last argument is `train_bpe`'s.
Language learn_language(std::span<const std::string> documents, int vocabulary_size,
                        Scheme scheme = Scheme::ByteLevel, int character_merges = 0);

/// For a tokenizer that was trained elsewhere: the alphabet is the vocabulary's.
Language adopt_language(Tokenizer tokenizer, std::vector<std::string> marks = {});

/// Made-up pieces that fill the vocabulary, for a model that is only sized and timed.
Language placeholder_language(int vocabulary_size, Scheme scheme = Scheme::ByteLevel);

}  // namespace kibble
