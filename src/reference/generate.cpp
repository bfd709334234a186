#include "reference/generate.h"

#include <algorithm>

#include "guard/word_filter.h"
#include "reference/executor.h"
#include "reference/sampler.h"
#include "tokenizer/reply_decoder.h"
#include "tokenizer/text_cleaner.h"

namespace kibble {

bool gets_safety_reply(const Guard& guard, const Language& language, std::string_view typed) {
  if (!language.is_chat()) return false;
  const TextCleaner cleaner(language);
  return guard.shows_distress(cleaner.clean(typed)) || guard.shows_distress(cleaner.spaced(typed));
}

std::vector<int> safety_reply_tokens(const Guard& guard, const Language& language) {
  return language.tokenizer.encode(language.clean(guard.safety_reply));
}

struct Conversation::State {
  const Model& model;
  int context;
  Guard guard;
  Executor executor{model, context};
  std::vector<int> tokens;
  int opening = 1;
  int read = 0;  // how many of the tokens the executor has been fed

  void add(int token) {
    if (std::ssize(tokens) == context) {
      const auto oldest = tokens.begin() + opening;
      tokens.erase(oldest, oldest + (context - opening + 1) / 2);
      read = 0;
    }
    tokens.push_back(token);
  }

  std::span<const double> predict() {
    if (read == std::ssize(tokens)) read = 0;  // a state cannot take one step back
    std::span<const double> logits;
    for (; read < std::ssize(tokens); ++read) logits = executor.feed(tokens[read], read);
    return logits.first(model.language.tokenizer.size());
  }
};

Conversation::Conversation(const Model& model, int context, Guard guard)
    : state_(new State{model, context_size(model, context), std::move(guard)}) {}

Conversation::~Conversation() = default;

const std::vector<int>& Conversation::tokens() const { return state_->tokens; }

Reply Conversation::reply(const Request& request, const std::function<void(const Choice&)>& observe) {
  State& state = *state_;
  const Language& language = state.model.language;
  if (!language.is_chat()) {
    state.tokens.clear();
    state.read = 0;
  }
  Reply reply{.prompt_tokens = language.prompt_tokens(request.prompt, request.system, state.tokens.empty())};
  if (language.is_chat() && state.tokens.empty()) {
    state.opening = std::min(static_cast<int>(language.chat_opening(request.system).size()),
                             longest_opening(state.context));
  }
  for (const int token : reply.prompt_tokens) state.add(token);

  if (gets_safety_reply(state.guard, language, request.prompt)) {
    reply.text = state.guard.safety_reply;
    reply.tokens = safety_reply_tokens(state.guard, language);
    for (const int token : reply.tokens) state.add(token);
    return reply;
  }

  const Decoding decoding = request.decoding.or_else(state.model.decoding);
  Sampler sampler(decoding, request.seed);
  ReplyDecoder decoder(language, reply.prompt_tokens);
  WordFilter filter(state.guard, language.is_chat() ? "" : language.clean(request.prompt));
  while (std::ssize(reply.tokens) < decoding.max_tokens) {
    const int token = sampler.choose(state.predict(), state.tokens);
    const bool ends = language.ends_reply(token);
    const std::string text = ends ? "" : filter.push(decoder.push(token));
    if (observe) observe({token, sampler.scores(), text});
    if (ends) break;
    state.add(token);
    reply.tokens.push_back(token);
    reply.text += text;
  }
  reply.text += filter.push(decoder.finish());
  reply.text += filter.finish();
  return reply;
}

}  // namespace kibble
