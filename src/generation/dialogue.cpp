#include "generation/dialogue.h"

#include <algorithm>

#include "generation/sampler.h"
#include "generation/stop_text.h"
#include "guard/word_filter.h"
#include "model/thinking.h"
#include "tokenizer/reply_decoder.h"
#include "tokenizer/text_cleaner.h"

namespace kibble {

bool states_distress(const Guard& guard, const Language& language, std::string_view typed) {
  const TextCleaner cleaner(language);
  return guard.shows_distress(cleaner.clean(typed)) || guard.shows_distress(cleaner.spaced(typed));
}

bool gets_safety_reply(const Guard& guard, const Language& language, std::string_view typed) {
  return language.is_chat() && states_distress(guard, language, typed);
}

std::vector<int> safety_reply_tokens(const Guard& guard, const Model& model) {
  return reply_tokens(model.spec, model.language, model.language.clean(guard.safety_reply));
}

/// Turns logits into the tokens and the text of one reply.
struct Dialogue::Decoder {
  int max_tokens;
  Sampler sampler;
  ReplyDecoder text;
  StopText stop;
  WordFilter filter;
  std::optional<Thinking> thinking;  // while the model thinks
  int answered = 0;                  // in tokens
  bool has_ended = false;
};

Dialogue::Dialogue(const Model& model, int context, const Guard& guard)
    : model_(model), context_(context_size(model, context)), guard_(guard) {}

Dialogue::~Dialogue() = default;

void Dialogue::add(int token) {
  if (std::ssize(tokens_) == context_) {
    const auto oldest = tokens_.begin() + opening_;
    tokens_.erase(oldest, oldest + (context_ - opening_ + 1) / 2);
    read_ = 0;
  }
  tokens_.push_back(token);
}

void Dialogue::add_to_prompt(const std::vector<int>& tokens) {
  for (const int token : tokens) {
    add(token);
    reply_.prompt_tokens.push_back(token);
  }
}

void Dialogue::begin_reply(const Request& request) {
  const Language& language = model_.language;
  reply_ = {};
  decoder_.reset();
  if (!language.is_chat()) {
    tokens_.clear();
    read_ = 0;
  } else {
    if (tokens_.empty())
      opening_ =
          std::min(static_cast<int>(language.chat_opening(request.system).size()), longest_opening(context_));
    for (const Exchange& exchange : request.history) {
      add_to_prompt(language.prompt_tokens(exchange.prompt, request.system, tokens_.empty()));
      add_to_prompt(reply_tokens(model_.spec, language, language.clean(exchange.reply)));
    }
  }
  add_to_prompt(language.prompt_tokens(request.prompt, request.system, tokens_.empty()));

  if (gets_safety_reply(guard_, language, request.prompt)) {
    reply_.text = guard_.safety_reply;
    reply_.tokens = safety_reply_tokens(guard_, model_);
    for (const int token : reply_.tokens) add(token);
    return;
  }
  const Decoding decoding = request.decoding.or_else(model_.decoding);
  decoder_ = std::make_unique<Decoder>(Decoder{
      decoding.max_tokens, Sampler(decoding, request.seed), ReplyDecoder(language, reply_.prompt_tokens),
      StopText(request.stop), WordFilter(guard_, language.is_chat() ? "" : language.clean(request.prompt)),
      Thinking::of(model_.spec, language)});
}

bool Dialogue::is_replying() const {
  return decoder_ && !decoder_->has_ended && decoder_->answered < decoder_->max_tokens;
}

int Dialogue::most_tokens() const {
  std::int64_t to_come = decoder_ ? decoder_->max_tokens - decoder_->answered : 0;
  if (decoder_ && decoder_->thinking) to_come += decoder_->thinking->budget + 1 - std::ssize(reply_.tokens);
  return static_cast<int>(std::min<std::int64_t>(context_, std::ssize(tokens_) + to_come));
}

void Dialogue::show(int token) {
  reply_.text += decoder_->filter.push(decoder_->stop.push(decoder_->text.push(token)));
  decoder_->has_ended = decoder_->stop.is_found();
}

int Dialogue::choose_thought(std::span<const double> logits) {
  const Thinking& thinking = decoder_->thinking.value();
  const std::vector<int> stops = thinking.stops(model_.language);
  std::vector<double> allowed(logits.begin(), logits.end());
  if (!thinking.ends_early) {
    for (const int stop : stops) allowed[stop] = Thinking::kBarred;
  }
  const int token = decoder_->sampler.choose(allowed, tokens_);
  if (std::ssize(reply_.tokens) < thinking.budget && std::ranges::count(stops, token) == 0) {
    if (thinking.visible) show(token);
    return token;
  }
  if (thinking.visible && !reply_.tokens.empty()) show(model_.language.tokenizer.byte_token('\n'));
  const int end_token = thinking.end_token;
  decoder_->thinking.reset();
  return end_token;
}

Choice Dialogue::choose(std::span<const double> logits) {
  logits = logits.first(model_.language.tokenizer.size());
  const std::size_t shown = reply_.text.size();
  const bool thinks = decoder_->thinking.has_value();
  const int token = thinks ? choose_thought(logits) : decoder_->sampler.choose(logits, tokens_);
  if (model_.language.ends_reply(token)) {
    decoder_->has_ended = true;
  } else {
    add(token);
    reply_.tokens.push_back(token);
    if (!thinks) {
      ++decoder_->answered;
      show(token);
    }
  }
  return {token, decoder_->sampler.scores(), std::string_view(reply_.text).substr(shown)};
}

Reply Dialogue::finish_reply() {
  if (decoder_) {
    reply_.text += decoder_->filter.push(decoder_->stop.finish());
    reply_.text += decoder_->filter.finish();
    decoder_.reset();
  }
  return std::move(reply_);
}

}  // namespace kibble
