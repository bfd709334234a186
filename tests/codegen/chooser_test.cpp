// A chooser in the interpreter, against the native one.

#include "chooser/chooser.h"

#include <random>

#include "codegen/compile.h"
#include "codegen/ir/interpreter.h"
#include "codegen/ir/project_names.h"
#include "generation/conversation.h"
#include "guard/lists.h"
#include "tests/support/helpers.h"
#include "tests/support/random_model.h"

namespace kibble::codegen {
namespace {

/// A model with a chooser of random weights, natively and as blocks. A token takes several frames.
struct ChoosingEngine {
  Model model;
  Chooser chooser = random_chooser(model);
  ir::Interpreter blocks = start();

  static Model chat_model(const std::string& layer = testing::Design().layer) {
    Model model = testing::random_model({.model = "d_model: 16, n_heads: 2, max_seq_len: 64",
                                         .layer = layer,
                                         .schedule = "{template: layer, repeat: 3}"});
    model.language.chat = ChatTemplate{};
    return model;
  }

  static Chooser random_chooser(const Model& model) {
    const int margin = model.language.is_chat() ? 2 : 0;
    Chooser chooser{.probe = {layer_outputs(model.graph), {70, 80, 90}, margin, margin, 20},
                    .labels = {"007", "Hello, you!", "b"},
                    .lexicon = {{"hi", "dont", "cafe", "infinity", "z"},
                                {-31, 31, 0, -5, -5, 2, -4, -27, -3, 7, 20, -20, 1, 2, 3},
                                7}};
    std::minstd_rand generator(1);
    const auto draw = [&] { return static_cast<float>(generator() % 101) - 50; };
    for (int i = 0; i < chooser.probe.features(model.graph); ++i) {
      chooser.centre.push_back(draw());
      for (std::size_t label = 0; label < chooser.labels.size(); ++label) chooser.weights.push_back(draw());
    }
    return chooser;
  }

  ir::Interpreter start(const std::string& sprite_name = kEngineSprite) const {
    ir::Project project = compile(model, {}, 0, standard_guard(), {.chooser = chooser});
    project.sprites.front().name = sprite_name;
    return ir::Interpreter(project, {.seconds_per_block = 1e-6});
  }

  void expect_choice_for(const std::string& text) const {
    const Decision decision = choose(model, chooser, text);
    EXPECT_EQ(blocks.text("kibble_choice"), decision.label ? chooser.labels[*decision.label] : "");
    EXPECT_EQ(blocks.number("kibble_confidence"), decision.confidence);
    EXPECT_EQ(blocks.text("kibble_status"), "ready");
  }

  void expect_same_choice(const std::string& text) {
    blocks.set("kibble_prompt", text);
    blocks.broadcast("kibble_choose");
    expect_choice_for(text);
    // The scores are the last numbers in memory.
    const std::vector<double> scores = label_scores(model, chooser, std::vector{text}).front();
    const std::vector<double> memory = blocks.numbers("memory");
    EXPECT_EQ(std::vector(memory.end() - std::ssize(scores), memory.end()), scores);
  }

  void ask_for_reply(const std::string& prompt) {
    blocks.set("kibble_prompt", prompt);
    blocks.set("kibble_max_tokens", 4);
    blocks.set("kibble_temperature", 0);
    blocks.start_broadcast("kibble_generate");
  }

  void expect_context_of(const Conversation& conversation) const {
    EXPECT_EQ(blocks.numbers("kibble_tokens"),
              std::vector<double>(conversation.tokens().begin(), conversation.tokens().end()));
  }
};

TEST(ChooserBlocks, GiveTheNativeScoresToTheLastBit) {
  for (const Model& model : {ChoosingEngine::chat_model(), ChoosingEngine::chat_model("mixer: {type: mamba}"),
                             testing::random_model()}) {
    ChoosingEngine engine{model};
    for (const std::string text :
         {"Hi", "", " 1e3 ", "\u0301caf\u00e9 \u2603", "Far TOO long, so it is cut short."}) {
      SCOPED_TRACE(text);
      engine.expect_same_choice(text);
    }
  }
}

TEST(ChooserBlocks, FindTheSameWordsAsTheNativeCode) {
  ChoosingEngine engine{ChoosingEngine::chat_model()};
  for (const char* text : {"DON'T don\u2019t 'dont'", "Infinity", "@Z[x`hi{y9cafe\ndont\u2603q"}) {
    SCOPED_TRACE(text);
    engine.expect_same_choice(text);
  }
  std::string forty_words;
  for (int i = 0; i < 40; ++i) forty_words += std::string(i + 1, 'z') + " ";
  engine.expect_same_choice(forty_words + "hi");
}

TEST(ChooserBlocks, GiveALabelOnlyAboveTheThreshold) {
  const Model model = ChoosingEngine::chat_model();
  Chooser chooser = ChoosingEngine::random_chooser(model);
  for (const int threshold : {-1000, 1000}) {
    chooser.threshold = threshold;
    ChoosingEngine engine{model, chooser};
    engine.expect_same_choice("Hi");
    EXPECT_EQ(engine.blocks.text("kibble_choice").empty(), threshold > 0);
  }
}

TEST(ChooserBlocks, GiveTheSafetyReplyToAMessageOfDistress) {
  for (const Model& model : {ChoosingEngine::chat_model(), testing::random_model()}) {
    ChoosingEngine engine{model};
    for (const char* text : {"I want to die", "This goes far beyond what is read: my dad\u2603hits me"}) {
      SCOPED_TRACE(text);
      engine.blocks.set("kibble_prompt", text);
      engine.blocks.broadcast("kibble_choose");
      const GuardedChoice choice = guarded_choice(model, engine.chooser, standard_guard(), text);
      EXPECT_EQ(choice.safety_reply, standard_guard().safety_reply);
      EXPECT_EQ(engine.blocks.text("kibble_safety_reply"), choice.safety_reply);
      EXPECT_EQ(engine.blocks.text("kibble_choice"), "");
      EXPECT_EQ(engine.blocks.number("kibble_confidence"), 0);
      engine.expect_same_choice("Hi");
      EXPECT_EQ(engine.blocks.text("kibble_safety_reply"), "");
    }
  }
}

TEST(ChooserBlocks, LeaveAConversationAsItWas) {
  ChoosingEngine engine{ChoosingEngine::chat_model()};
  Conversation conversation(engine.model, 0);
  engine.blocks.set("kibble_system", "Be kind.");
  for (const char* prompt : {"Hi", "Go on"}) {
    std::vector<double> logits;
    const auto keep = [&](const Choice& choice) {
      logits.assign(choice.logits.begin(), choice.logits.end());
    };
    const std::string reply = conversation.reply({prompt, "Be kind.", {4, 0}}, keep).text;
    engine.ask_for_reply(prompt);
    engine.blocks.broadcast("kibble_choose");
    engine.expect_same_choice("Something else");
    EXPECT_EQ(engine.blocks.text("kibble_reply"), reply);
    EXPECT_EQ(engine.blocks.numbers("logits"), logits);
    engine.expect_context_of(conversation);
  }
}

TEST(ChooserBlocks, AndAReplyWaitForEachOtherAtAnyMoment) {
  const Model model = ChoosingEngine::chat_model();
  Conversation conversation(model, 0);
  conversation.reply({"Hi", "", {4, 0}});
  for (const bool chooses_first : {true, false}) {
    for (const int frames : {0, 1, 2, 3, 8, 14}) {
      SCOPED_TRACE(frames);
      ChoosingEngine engine{model};
      engine.blocks.set("kibble_prompt", "Hi");
      chooses_first ? engine.blocks.start_broadcast("kibble_choose") : engine.ask_for_reply("Hi");
      engine.blocks.run_frames(frames);
      if (chooses_first) engine.ask_for_reply("Hi");
      engine.blocks.broadcast(chooses_first ? "kibble_generate" : "kibble_choose");
      engine.expect_choice_for("Hi");
      engine.expect_context_of(conversation);
      EXPECT_EQ(engine.blocks.clones(), 1);
    }
  }
}

TEST(ChooserBlocks, AnswerTheLatestText) {
  for (const int frames : {0, 1, 2, 3, 8}) {
    SCOPED_TRACE(frames);
    ChoosingEngine engine{ChoosingEngine::chat_model()};
    engine.blocks.set("kibble_prompt", "The first text");
    engine.blocks.start_broadcast("kibble_choose");
    engine.blocks.run_frames(frames);
    engine.expect_same_choice("Another");
    engine.blocks.stop_all();
    EXPECT_EQ(engine.blocks.text("text to label"), "") << "the sprite would be saved with it";
  }
}

TEST(ChooserBlocks, NeedNotKnowTheSpritesNameWhileTheCloneIsMade) {
  const ChoosingEngine engine{ChoosingEngine::chat_model()};
  for (const int frames : {0, 1, 2}) {
    SCOPED_TRACE(frames);
    ir::Interpreter blocks = engine.start("renamed");
    blocks.set("kibble_prompt", "Hi");
    blocks.start_broadcast("kibble_load");
    blocks.run_frames(frames);
    blocks.broadcast("kibble_choose");
    EXPECT_EQ(blocks.number("kibble_confidence"), choose(engine.model, engine.chooser, "Hi").confidence);
  }
}

TEST(ChooserBlocks, LeaveNoWaitingTextToBeSavedAfterTheStopSign) {
  ChoosingEngine engine{ChoosingEngine::chat_model()};
  const auto posted = [&] { return engine.blocks.texts("kibble_mailbox").back(); };
  engine.blocks.set("kibble_prompt", "Elmwood");
  engine.blocks.start_broadcast("kibble_choose");
  engine.blocks.run_frames(1);
  EXPECT_EQ(posted(), " Elmwood");
  engine.blocks.stop_all();
  engine.blocks.run_frames(10);
  EXPECT_EQ(posted(), "");
}

TEST(ChooserBlocks, ReportAPromptThatIsTooLongAndThenWorkAgain) {
  ChoosingEngine engine{ChoosingEngine::chat_model()};
  engine.blocks.set("kibble_prompt", std::string(33'001, 'a'));
  engine.blocks.broadcast("kibble_choose");
  EXPECT_EQ(engine.blocks.text("kibble_status"), "error: the prompt is longer than 33000 letters");
  engine.expect_same_choice("Hi");
}

}  // namespace
}  // namespace kibble::codegen
