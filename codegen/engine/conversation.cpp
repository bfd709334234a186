#include "codegen/engine/conversation.h"

#include <algorithm>
#include <optional>

#include "codegen/engine/stored_chats.h"
#include "codegen/text/text_blocks.h"
#include "generation/conversation.h"
#include "model/thinking.h"

namespace kibble::codegen {

using ir::Number;

namespace {

/// Practice goes through this many positions, so that attention meets both whole and partial strips.
constexpr int kPractisedPositions = 80;

/// A KV cache can be wound back to any token, but a recurrent state cannot.
bool can_rewind(const Graph& graph) {
  return std::ranges::none_of(graph.nodes(),
                              [](const Node& node) { return state_kind(node.op) == StateKind::Recurrent; });
}

ir::Text system_prompt(ir::SpriteBuilder engine, const Interface& interface, const Character& character) {
  if (character.facts.empty()) return interface.system;
  const auto facts = engine.text("facts");
  facts.set(interface.system);
  ir::if_then(length(facts) == 0 || is_like(quoted(facts), "'0"),
              [&] { facts.set(engine.text(engine_state::kFacts, character.facts)); });
  return facts;
}

/// The thinking phase of Dialogue as blocks.
struct ThinkingBlocks {
  ir::SpriteBuilder engine;
  Thinking thinking;
  ir::NumberVariable is_thinking = engine.number("is thinking");
  ir::NumberVariable thoughts = engine.number("tokens of thought");  // with the token that ends them

  ir::Callable define_think(const KernelContext& kernels, const Language& language, int logits,
                            const SamplerBlocks& sampler, const TextBlocks& text,
                            const ir::Callable& add) const {
    return engine.define(
        "write thought", "Chooses the next token of the thoughts that come before the answer.", [&] {
          const std::vector<int> ids = thinking.stops(language);
          const auto stops = engine.numbers("end of thought tokens", {ids.begin(), ids.end()});
          if (!thinking.ends_early) {
            for (const int id : ids) kernels.memory.replace(logits + id + 1, Thinking::kBarred);
          }
          sampler.choose();
          ir::if_else(
              thoughts < thinking.budget && stops.find(sampler.chosen) == 0,
              [&] {
                add(sampler.chosen);
                if (thinking.visible) text.decode_token(sampler.chosen);
              },
              [&] {
                add(thinking.end_token);
                if (thinking.visible)
                  ir::if_then(thoughts > 0, [&] { text.decode_token(language.tokenizer.byte_token('\n')); });
                is_thinking.set(0);
              });
          thoughts.change(1);
        });
  }
};

}  // namespace

ConversationBlocks add_conversation(const KernelContext& kernels, const Interface& interface,
                                    const Model& model, const Guard& guard, const Character& character,
                                    const ForwardPass& forward, const SamplerBlocks& sampler, int context) {
  const ir::SpriteBuilder engine = kernels.sprite;
  const Language& language = model.language;
  const auto prompt = engine.text(engine_state::kOwnPrompt);
  const auto reply = engine.text(engine_state::kOwnReply);
  const TextBlocks text =
      add_text_blocks(engine, language, guard, reply, character.stop, character.chooser.has_value());
  const auto tokens = engine.numbers(engine_state::kContext);
  const auto read = engine.number("tokens read");
  const auto choices = engine.number(engine_state::kChoices);
  const ir::NumberVariable& ended = text.ended;
  const auto ignore_end = engine.number(engine_state::kIgnoreEnd);
  const auto context_size = engine.number(engine_state::kContextSize, context);

  const ir::NumberVariable& opening = text.opening;

  // A chat keeps as much of its KV cache as is still right, which is at least the system prompt.
  std::optional<ir::NumberList> cached;
  if (language.is_chat() && can_rewind(model.graph)) cached = engine.numbers("tokens in the cache");
  std::optional<StoredChats> stored;
  if (language.is_chat()) stored.emplace(kernels, tokens);

  std::optional<ThinkingBlocks> thinking;
  if (const auto settings = Thinking::of(model.spec, language))
    thinking.emplace(ThinkingBlocks{engine, *settings});

  const auto rewind = [=] { read.set(0); };
  const auto forget_cache = [=] {
    rewind();
    if (cached) cached->clear();
  };
  const auto forget = [=] {
    rewind();
    tokens.clear();
    if (stored) stored->clear();
  };

  const auto add =
      engine.define("add token", {"token"},
                    "Adds a token to the context. When the context is full, its older half is dropped, "
                    "except for the start token and the system text.",
                    [&](const Number& token) {
                      ir::repeat_until(tokens.length() < context_size, [&] {
                        rewind();
                        ir::repeat(ceil((context_size - opening) / 2), [&] { tokens.erase(opening + 1); });
                      });
                      tokens.append(token);
                    });

  const auto give_safety_reply = [&] {
    engine.define("give safety reply", "Someone may need help, so this reply is not left to the model.", [&] {
      const std::vector<int> ids = safety_reply_tokens(guard, model);
      const auto reply_tokens = engine.numbers("safety reply tokens", {ids.begin(), ids.end()});
      kernels.each(reply_tokens.length(), [&](const Number& i) { add(reply_tokens[i]); });
      reply.set(engine.text(engine_state::kSafetyReply, guard.safety_reply));
      ended.set(1);
    })();
  };

  const auto begin = engine.define("begin turn", "Turns the prompt into tokens.", [&] {
    choices.set(0);
    if (thinking) {
      thinking->thoughts.set(0);
      thinking->is_thinking.set(1 - ignore_end);  // A benchmark needs an exact number of tokens.
    }
    const ir::Text system = system_prompt(engine, interface, character);
    if (stored) {
      text.encode_prompt("", system, 1);
      stored->switch_to(text.prompt_tokens, opening, rewind);
    } else {
      forget();
    }
    text.encode_prompt(prompt, system, floor(as_number(tokens.length() == 0)));
    if (language.is_chat()) {
      ir::if_then(opening > longest_opening(context), [&] { opening.set(longest_opening(context)); });
    }
    kernels.each(text.prompt_tokens.length(), [&](const Number& i) { add(text.prompt_tokens[i]); });
    text.begin_reply();
    sampler.begin();
    ended.set(0);
    if (guard.is_on() && language.is_chat()) ir::if_then(text.shows_distress, give_safety_reply);
  });

  const auto write = engine.define(
      "write token", "Chooses the next token, and adds it to the reply.",
      [&] {
        forward.decode();
        if (thinking) {
          ir::if_then(thinking->is_thinking == 1, [&] {
            thinking->define_think(kernels, language, forward.logits, sampler, text, add)();
            choices.change(1);
            ir::stop_script();
          });
        }
        sampler.choose();
        choices.change(1);
        const std::vector<int> ends = language.reply_ends();
        const auto end_tokens = engine.numbers("end tokens", {ends.begin(), ends.end()});
        ir::if_else(
            end_tokens.find(sampler.chosen) > 0 && ignore_end == 0, [&] { ended.set(1); },
            [&] {
              add(sampler.chosen);
              text.decode_token(sampler.chosen);
            });
      },
      ir::Pace::Yielding);

  const auto step = engine.define(
      "think a little", "Lets the model read one more token. Once it has read them all, it writes a new one.",
      [&] {
        if (cached) {
          engine.define(
              "skip known tokens", "Tokens that are already in the cache need not be read again.", [&] {
                cached->append(-1);  // No token matches this, so the search ends within the list.
                ir::repeat_until(!((*cached)[read + 1] == tokens[read + 1] && read + 1 < tokens.length()),
                                 [&] { read.change(1); });
                ir::repeat(cached->length() - read, [&] { cached->erase(read + 1); });
                cached->append(tokens[read + 1]);
              })();
        }
        forward.position.set(read);
        forward.token.set(tokens[read + 1]);
        forward.prefill();
        read.change(1);
        ir::if_then(read == tokens.length(), [&] { write(); });
      },
      ir::Pace::Yielding);

  const auto publish = engine.define("show reply", "Lets the other sprites see the reply so far.", [&] {
    interface.reply.set(reply);
    interface.tokens.clear();
    kernels.each(tokens.length(), [&](const Number& i) { interface.tokens.append(tokens[i]); });
  });

  const auto practise = engine.define("practise", {"count"}, "Runs a made-up token through the model.",
                                      [&](const Number& count) {
                                        forward.position.set(count % std::min(context, kPractisedPositions));
                                        forward.token.set(count % language.tokenizer.size());
                                        forward.prefill();
                                        forward.decode();
                                        sampler.begin();
                                        sampler.choose();
                                      });

  return {begin,
          step,
          ended == 1 || !((thinking ? choices - thinking->thoughts : Number(choices)) < sampler.max_tokens),
          text.finish_reply,
          publish,
          forget_cache,
          forget,
          practise,
          length(prompt) > kLongestPrompt || length(interface.system) > kLongestPrompt,
          text};
}

}  // namespace kibble::codegen
