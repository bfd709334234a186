#include "codegen/text/text_blocks.h"

#include <optional>

#include "codegen/text/cleaner_blocks.h"
#include "codegen/text/decoder_blocks.h"
#include "codegen/text/encoder_blocks.h"
#include "codegen/text/filter_blocks.h"
#include "codegen/text/stop_blocks.h"

namespace kibble::codegen {
namespace {

using namespace ir;

void add_chat_turns(const Language& language, const CleanerBlocks& cleaner, const EncoderBlocks& encoder,
                    const NumberList& tokens, const NumberVariable& opening, const Text& prompt,
                    const Text& system, const Number& first_turn) {
  const ChatTemplate& chat = language.chat.value();
  const auto append = [&](const std::vector<int>& ids) {
    for (const int id : ids) tokens.append(id);
  };
  const auto add_turn = [&](const ChatTemplate::Role& role) {
    tokens.append(language.special_token(role.token));
    encoder.encode(role.heading, cleaner.cleaned);
    append(language.turn_closing());
  };
  if_else(
      first_turn == 0, [&] { append(language.turn_closing()); },
      [&] {
        cleaner.clean(system);
        if_else(
            length(cleaner.cleaned) > 0 && !is_like(quoted(cleaner.cleaned), "'0"),
            [&] {
              append(language.chat_preamble(true));
              add_turn(chat.system);
            },
            [&] { append(language.chat_preamble(false)); });
        opening.set(tokens.length());
      });
  cleaner.clean(prompt);
  add_turn(chat.user);
  append(language.turn_opening(chat.assistant));
}

/// The distress phrases are most of the guard's size, and only a chat or a chooser uses them.
Guard without_distress(Guard guard) {
  for (const std::int64_t hash : guard.distress_hashes) guard.hashes.erase(hash);
  return guard;
}

}  // namespace

TextBlocks add_text_blocks(SpriteBuilder engine, const Language& language, const Guard& guard,
                           const TextVariable& reply, const std::string& stop, bool has_chooser) {
  const auto tokens = engine.numbers("prompt tokens");
  const auto opening = engine.number("opening tokens", 1);
  const AlphabetBlocks alphabet = add_alphabet_blocks(engine, language.alphabet);
  const EncoderBlocks encoder(engine, language.tokenizer, alphabet, tokens);
  const CleanerBlocks cleaner = add_cleaner_blocks(engine, language, alphabet);
  std::optional<GuardBlocks> guard_blocks;
  if (guard.is_on())
    guard_blocks.emplace(engine, language.is_chat() || has_chooser ? guard : without_distress(guard),
                         alphabet);
  const auto ended = engine.number("reply ended");
  FilterBlocks filter = add_filter_blocks(engine, guard_blocks, alphabet, reply);
  if (!stop.empty()) filter = add_stop_blocks(engine, stop, alphabet, filter, ended);
  const DecoderBlocks decoder = add_decoder_blocks(engine, language, alphabet, tokens, filter.push);

  const auto distress = engine.number("message shows distress");
  const auto encode_prompt =
      engine.define("encode prompt", {"prompt", "system", "first turn"},
                    "Turns the prompt into the tokens that the model reads.",
                    [&](const Number& prompt, const Number& system, const Number& first_turn) {
                      tokens.clear();
                      if (language.is_chat()) {
                        add_chat_turns(language, cleaner, encoder, tokens, opening, as_text(prompt),
                                       as_text(system), first_turn);
                      } else {
                        cleaner.clean(prompt);
                        const auto start = [&] { tokens.append(language.start_token()); };
                        language.opens_prompts() ? start() : if_then(length(cleaner.cleaned) == 0, start);
                        encoder.encode("", cleaner.cleaned);
                      }
                    });
  const auto find_distress = [&] {
    const GuardBlocks& blocks = guard_blocks.value();
    blocks.look_for_distress(cleaner.cleaned);
    if_then(blocks.found == 0 && length(cleaner.spaced) > length(cleaner.cleaned),
            [&] { blocks.look_for_distress(cleaner.spaced); });
    distress.set(blocks.found);
  };
  std::optional<Callable> check_message;
  if (guard_blocks && has_chooser)
    check_message =
        engine.define("check message", "Finds out whether the prompt needs the safety reply.", find_distress);
  const auto begin_reply = engine.define("begin reply", "Empties the reply, ready for a new one.", [&] {
    if (guard_blocks && language.is_chat()) check_message ? (*check_message)() : find_distress();
    reply.set("");
    decoder.begin();
    filter.begin(language.is_chat() ? Text("") : Text(cleaner.cleaned));
  });
  return {.encode_prompt = encode_prompt,
          .prompt_tokens = tokens,
          .opening = opening,
          .begin_reply = begin_reply,
          .shows_distress = distress == 1,
          .decode_token = decoder.decode_token,
          .ended = ended,
          .finish_reply = filter.finish,
          .check_message = check_message,
          .cleaned_prompt = cleaner.cleaned,
          .alphabet = alphabet};
}

}  // namespace kibble::codegen
