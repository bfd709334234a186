#include "guard/word_filter.h"

#include "tokenizer/characters.h"

namespace kibble {
namespace {

/// Whether the key at `place` is a letter with no letter before it.
bool starts_word(const std::vector<int>& keys, std::size_t place) {
  return keys[place] > key::kGap && keys[place - 1] <= key::kGap;
}

/// Makes one word of letters that are spelled out, as in "C-A-T".
void join_single_letters(std::vector<int>& keys) {
  for (std::size_t i = 2; i + 2 < keys.size(); ++i) {
    if (keys[i] == key::kGap && starts_word(keys, i - 1) && keys[i + 1] > key::kGap &&
        keys[i + 2] <= key::kGap)
      keys[i] = key::kSkipped;
  }
}

}  // namespace

WordFilter::WordFilter(const Guard& guard, std::string_view prompt) : guard_(&guard) {
  if (prompt.empty() || !guard.is_on()) return;
  push(prompt);
  prompt_end_ = keys_.size();
  characters_.emplace_back();
  keys_.push_back(key::kSkipped);
}

std::string WordFilter::push(std::string_view text) {
  if (!guard_->is_on()) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    characters_.emplace_back(take_character(text));
    keys_.push_back(guard_->key_of(characters_.back()));
    if (keys_.back() != key::kGap || starts_word(keys_, keys_.size() - 2)) continue;
    if (!mark_blocked_words()) shown += release();
  }
  return shown;
}

std::string WordFilter::finish() {
  // No phrase is unfinished after a second gap.
  characters_.resize(characters_.size() + 2);
  keys_.resize(keys_.size() + 2, key::kGap);
  mark_blocked_words();
  return release();
}

bool WordFilter::mark_blocked_words() {
  const auto mark = [&] {
    return guard_->mark_phrases(keys_, PhraseList::AllowedWords, key::kAllowed).unfinished ||
           guard_->mark_phrases(keys_, PhraseList::BlockedWords, key::kMatched).unfinished;
  };
  join_single_letters(keys_);
  if (mark()) return true;
  if (prompt_end_ == 0) return false;
  // A game may show the reply without the prompt, so its first word must pass by itself too.
  keys_[prompt_end_] = key::kGap;
  return mark();
}

std::string WordFilter::release() {
  std::string shown;
  for (std::size_t i = prompt_end_; i < keys_.size(); ++i)
    shown += keys_[i] == key::kMatched ? "*" : characters_[i];
  characters_.resize(1);
  keys_.resize(1);
  prompt_end_ = 0;
  return shown;
}

}  // namespace kibble
