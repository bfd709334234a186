#include "codegen/engine/chooser.h"

#include "codegen/engine/lexicon.h"
#include "codegen/kernels/vectors.h"
#include "support/error.h"

namespace kibble::codegen {
namespace {

using ir::Number;

struct ChooserEmitter {
  const KernelContext& kernels;
  const Interface& interface;
  const Chooser& chooser;
  const Guard& guard;
  const ForwardPass& forward;
  const ConversationBlocks& conversation;
  int width;

  const Probe& probe = chooser.probe;
  const TextBlocks& text = conversation.text;
  const ir::NumberList& memory = kernels.memory;
  ir::SpriteBuilder engine = kernels.sprite;
  int cue_size = static_cast<int>(probe.cue.size());
  int labels = static_cast<int>(chooser.labels.size());

  // The places in memory of the features, and of the labels' scores.
  int features = forward.memory_size;
  int feature_count = Probe::kPools * width;
  int scores = features + feature_count;

  ir::NumberList tokens = text.prompt_tokens;
  ir::NumberVariable read = engine.number("tokens read to choose");
  ir::NumberVariable pool = engine.number("pool");
  ir::NumberVariable gain = engine.number("gain");
  ir::NumberVariable total = engine.number("total");
  ir::TextVariable choice = interface.stage.text(global::kChoice);
  ir::NumberVariable confidence = interface.stage.number(global::kConfidence);
  ir::TextVariable safety_reply = interface.stage.text(global::kSafetyReply);

  Number inverse_length(const Number& place) const {
    return 1 / sqrt(sum_of_squares(kernels, {place, width}) + Chooser::kEpsilon);
  }

  ir::Callable define_begin() const {
    return engine.define(
        "begin choosing", {"text"},
        "Turns the text into tokens, and adds a few words that make the model think about its topic.",
        [&](const Number& prompt) {
          conversation.forget_cache();
          text.encode_prompt(prompt, "", 1);
          if (text.check_message) (*text.check_message)();
          ir::repeat(tokens.length() - (probe.longest_input - cue_size),
                     [&] { tokens.erase(tokens.length() - probe.closing); });
          for (const int token : probe.cue) tokens.append(token);
          fill(kernels, {features, feature_count + labels}, 0);
          if (!chooser.lexicon.words.empty())
            define_score_words(kernels, text, chooser.lexicon, scores, labels)();
          read.set(0);
        });
  }

  ir::Callable define_step() const {
    const auto pool_size = engine.number("tokens in pool");
    const auto gather = engine.define(
        "add to pool", {"place"}, "Adds what one layer makes of this token to a running average.",
        [&](const Number& place) {
          gain.set(inverse_length(place) / pool_size);
          kernels.each(width, [&](const Number& i) {
            memory.replace(pool + i, memory[pool + i] + gain * memory[place + i]);
          });
        });
    const auto use_pool = [&](int number, const Number& size) {
      pool.set(features + number * width);
      pool_size.set(size);
    };
    return engine.define(
        "read a token to choose",
        "Lets the model read one token. There are three averages, or pools: of the text, of the added words, "
        "and of the very last token.",
        [&] {
          forward.position.set(read);
          forward.token.set(tokens[read + 1]);
          forward.prefill();
          read.change(1);
          use_pool(0, tokens.length() - (cue_size + probe.opening));
          ir::if_then(read > tokens.length() - cue_size, [&] { use_pool(1, cue_size - 1); });
          ir::if_then(read == tokens.length(), [&] { use_pool(2, 1); });
          ir::if_then(read > probe.opening, [&] {
            for (const int place : forward.kept_places) gather(place);
          });
        },
        ir::Pace::Yielding);
  }

  void standardise() const {
    const auto centre = engine.numbers("chooser centre", {chooser.centre.begin(), chooser.centre.end()});
    kernels.each(feature_count, [&](const Number& i) {
      memory.replace(features + i, memory[features + i] - centre[i] / Chooser::kFixedPoint);
    });
    pool.set(features);
    ir::repeat(Probe::kPools, [&] {
      gain.set(inverse_length(pool));
      kernels.each(width, [&](const Number& i) { memory.replace(pool + i, memory[pool + i] * gain); });
      pool.change(width);
    });
  }

  /// Adds to the scores that the words gave. Returns the number of the label with the best score, counted
  /// from 1.
  Number score_labels() const {
    const auto weights = engine.numbers("chooser weights", {chooser.weights.begin(), chooser.weights.end()});
    const auto label = engine.number("label scored");
    const auto best = engine.number("best label");
    label.set(0);
    best.set(1);
    ir::repeat(labels, [&] {
      total.set(memory[scores + 1 + label]);
      kernels.each(feature_count, [&](const Number& i) {
        total.change(memory[features + i] * weights[label * feature_count + i]);
      });
      label.change(1);
      memory.replace(scores + label, total);
      ir::if_then(total > memory[scores + best], [&] { best.set(label); });
    });
    return best;
  }

  void give_safety_reply() const {
    safety_reply.set(engine.text(engine_state::kSafetyReply, guard.safety_reply));
    ir::stop_script();
  }

  ir::Callable define_finish() const {
    return engine.define(
        "pick label",
        "Scores each label, and gives the best one if its score is high enough. Someone who may need help "
        "gets the safety reply instead.",
        [&] {
          if (text.check_message) ir::if_then(text.shows_distress, [&] { give_safety_reply(); });
          standardise();
          const Number best = score_labels();
          const auto odds = [&](const Number& score) {
            return exp((score - memory[scores + best]) * (Chooser::kSharpness / Chooser::kFixedPoint));
          };
          total.set(odds(chooser.threshold));
          kernels.each(labels, [&](const Number& i) { total.change(odds(memory[scores + i])); });
          confidence.set(round(Chooser::kConfidenceSteps / total) / Chooser::kConfidenceSteps);
          ir::if_then(memory[scores + best] > chooser.threshold,
                      [&] { choice.set(engine.texts("labels", chooser.labels)[best]); });
        });
  }
};

}  // namespace

ChooserBlocks add_chooser(const KernelContext& kernels, const Interface& interface, const Model& model,
                          const Chooser& chooser, const Guard& guard, const ModelLayout& layout,
                          const ForwardPass& forward, const ConversationBlocks& conversation) {
  if (layout.context < chooser.probe.longest_input) {
    refuse("its chooser needs a context of at least {} tokens, not {}", chooser.probe.longest_input,
           layout.context);
  }
  layout.lists.checked_length(std::ssize(chooser.weights));
  layout.lists.checked_length(std::ssize(chooser.lexicon.words));
  const ChooserEmitter emitter{
      kernels, interface, chooser, guard, forward, conversation, chooser.probe.width(model.graph)};
  const auto clear = [choice = emitter.choice, confidence = emitter.confidence,
                      safety_reply = emitter.safety_reply] {
    safety_reply.set("");
    choice.set("");
    confidence.set(0);
  };
  return {emitter.define_begin(),
          emitter.define_step(),
          emitter.read == emitter.tokens.length(),
          emitter.define_finish(),
          clear,
          emitter.scores + emitter.labels};
}

}  // namespace kibble::codegen
