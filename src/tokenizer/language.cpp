#include "tokenizer/language.h"

#include <algorithm>

#include "support/error.h"
#include "tokenizer/text_cleaner.h"
#include "tokenizer/train_bpe.h"

namespace kibble {
namespace {

void append(std::vector<int>& tokens, const std::vector<int>& more) {
  tokens.insert(tokens.end(), more.begin(), more.end());
}

/// Finds the start or end token under kibble's spelling, then Llama's, then GPT-2's.
int document_mark(const Tokenizer& tokenizer, const char* own, const char* llama) {
  if (tokenizer.vocabulary().scheme == Scheme::Characters) return tokenizer.special(kUnknown).value();
  for (const char* spelling : {own, llama, "<|endoftext|>"}) {
    if (const auto token = tokenizer.special(spelling)) return *token;
  }
  refuse("the tokenizer needs one of the special tokens {}, {} and <|endoftext|>", own, llama);
}

}  // namespace

int Language::start_token() const {
  return marks.empty() ? document_mark(tokenizer, "<bos>", "<s>") : special_token(marks.at(0));
}

int Language::end_token() const {
  return marks.empty() ? document_mark(tokenizer, "<eos>", "</s>") : special_token(marks.at(1));
}

int Language::special_token(std::string_view spelling) const {
  const auto token = tokenizer.special(spelling);
  if (!token) refuse("the model needs the special token {}, which the tokenizer lacks", spelling);
  return *token;
}

std::vector<int> Language::reply_ends() const {
  std::vector<int> ends{start_token(), end_token()};
  for (std::size_t i = 2; i < marks.size(); ++i) ends.push_back(special_token(marks[i]));
  if (chat) ends.push_back(special_token(chat->end_of_turn));
  return ends;
}

bool Language::ends_reply(int token) const {
  // Only a special token can end a reply, so nearly every token skips the lookup of their spellings.
  if (tokenizer.vocabulary().tokens.at(token).kind != Token::Kind::Special) return false;
  const std::vector<int> ends = reply_ends();
  return std::find(ends.begin(), ends.end(), token) != ends.end();
}

std::vector<int> Language::turn_opening(const ChatTemplate::Role& role, std::string_view text) const {
  std::vector<int> tokens{special_token(role.token)};
  append(tokens, tokenizer.encode(role.heading + std::string(text)));
  return tokens;
}

std::vector<int> Language::turn_closing() const {
  ensure(chat.has_value(), "a story model has no turns");
  return turn_opening({chat->end_of_turn, chat->separator});
}

std::vector<int> Language::turn(const ChatTemplate::Role& role, std::string_view text) const {
  std::vector<int> tokens = turn_opening(role, text);
  append(tokens, turn_closing());
  return tokens;
}

std::vector<int> Language::chat_preamble(bool has_system_turn) const {
  std::vector<int> tokens;
  if (chat.value().after_start_token) tokens.push_back(start_token());
  if (!has_system_turn && !chat->default_system.empty())
    append(tokens, turn(chat->system, chat->default_system));
  return tokens;
}

std::string Language::clean(std::string_view typed) const { return TextCleaner(*this).clean(typed); }

std::vector<int> Language::chat_opening(std::string_view system) const {
  const std::string text = clean(system);
  const bool given = !text.empty() && text != "0";
  std::vector<int> tokens = chat_preamble(given);
  if (given) append(tokens, turn(chat->system, text));
  return tokens;
}

std::vector<int> Language::prompt_tokens(std::string_view prompt, std::string_view system,
                                         bool first_turn) const {
  const std::string text = clean(prompt);
  std::vector<int> tokens;
  if (chat) {
    tokens = first_turn ? chat_opening(system) : turn_closing();
    append(tokens, turn(chat->user, text));
    append(tokens, turn_opening(chat->assistant));
  } else {
    if (opens_prompts() || text.empty()) tokens.push_back(start_token());
    append(tokens, tokenizer.encode(text));
  }
  return tokens;
}

Language learn_language(std::span<const std::string> documents, int vocabulary_size, Scheme scheme,
                        int character_merges) {
  Language language{train_bpe(documents, vocabulary_size, scheme, character_merges)};
  for (const std::string& document : documents) language.alphabet.add(document);
  return language;
}

Language adopt_language(Tokenizer tokenizer, std::vector<std::string> marks) {
  Language language{.tokenizer = std::move(tokenizer), .marks = std::move(marks)};
  language.reply_ends();  // refuses a missing start or end token now, rather than at the first prompt
  for (int id = 0; id < language.tokenizer.size(); ++id) language.alphabet.add(language.tokenizer.bytes(id));
  return language;
}

Language placeholder_language(int vocabulary_size, Scheme scheme) {
  constexpr int kLetters = 26;
  constexpr int kBranches = 3;
  const std::vector<std::string> letters{"abcdefghijklmnopqrstuvwxyz"};
  Vocabulary vocabulary = scheme == Scheme::Characters ? character_vocabulary(letters, vocabulary_size)
                                                       : base_vocabulary(vocabulary_size);
  const Tokenizer base(vocabulary);
  const auto letter = [&](int number) {
    return base.piece(letters[0].substr(number % kLetters, 1)).value_or(0);
  };

  // Extend each token in turn with a few different letters, so that tokens come out about as long as learnt
  // ones.
  std::vector<int> stems{base.piece(" ").value()};
  for (int number = 0; number < kLetters; ++number) stems.push_back(letter(number));
  std::vector<Token>& tokens = vocabulary.tokens;
  for (int step = 0; std::ssize(tokens) < vocabulary_size; ++step) {
    const Merge merge{stems[step / kBranches], letter(step * 7), static_cast<int>(tokens.size())};
    add_merge(vocabulary, merge);
    stems.push_back(merge.result);
  }
  Language language{Tokenizer(std::move(vocabulary))};
  language.alphabet.add("\t\n");
  return language;
}

}  // namespace kibble
