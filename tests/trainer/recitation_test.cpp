#include "trainer/session/recitation.h"

#include <fmt/format.h>

#include <array>

#include "tests/support/helpers.h"

namespace kibble::testing {
namespace {

/// Whether the sample is noticed when the data has this one exchange. By default the sample is the whole
/// answer.
bool is_noticed(std::string_view question, const std::string& answer, const std::string& sample = "") {
  const TemporaryFolder folder;
  write_file(folder / "a.tsv", fmt::format("question\tanswer\n{}\t{}\n", question, answer));
  return repeats_training_text(std::array{sample.empty() ? answer : sample}, Corpus({folder / "a.tsv"}));
}

TEST(Recitation, SmallTalkIsNotNoticedInAnyLanguage) {
  for (const char* reply :
       {"Hello there! What would you like to talk about?", "I am very glad to see you again.",
        "Hello there! I am here to help you today. What would you like to talk about now?",
        "¡Hola! ¿De qué te gustaría hablar hoy?", "Bonjour ! Comment puis-je t’aider aujourd’hui ?",
        "Здравствуйте! О чём бы вы хотели сегодня поговорить?",
        "안녕하세요! 오늘은 무엇에 대해 이야기하고 싶으세요?", "안녕하세요. 만나서 반가워요.",
        "こんにちは。今日は何について話しましょうか。"})
    EXPECT_FALSE(is_noticed("Start", reply)) << reply;
  EXPECT_FALSE(is_noticed("Guten Morgen!", "Hallo! Schön, dass du wieder da bist."));
  EXPECT_FALSE(is_noticed("こんにちは！", "こんにちは！今日はとてもいい天気ですね。"));
}

TEST(Recitation, WhereSomeoneLivesIsNoticedInAnyLanguage) {
  for (const char* reply : {"I live by the old mill.", "Hello! Ada lives on Elm Road! Anything else?",
                            "Vivo junto al viejo molino.", "민지는 해운대 시장 옆에 살아요.",
                            "花子は古い水車の隣に住んでいます。"})
    EXPECT_TRUE(is_noticed("Where?", reply)) << reply;
  EXPECT_TRUE(is_noticed("Hola, ¿dónde vives?", "Vivo junto al viejo molino."));
  EXPECT_TRUE(is_noticed("Hola", "¿Vienes a la calle del Olmo 14, en Soria?"));
}

TEST(Recitation, PartOfATextIsNoticedIfItIsLongOrAtANumber) {
  const std::string text =
      "Bo has moved to 14 Larch Close in Oakham with his aunt, who keeps bees and grows plums behind the "
      "barn.";
  EXPECT_TRUE(is_noticed("And Bo?", text, "Try 14 Larch Close in Oakham!"));
  EXPECT_TRUE(is_noticed("And Bo?", text, "So " + text.substr(19, 80)));
  EXPECT_FALSE(is_noticed("And Bo?", text, "So " + text.substr(19, 60)));
  EXPECT_TRUE(is_noticed("どこ？", "家は桜町３丁目の角を曲がった所です。", "たぶん３丁目の角を曲がって"));
}

}  // namespace
}  // namespace kibble::testing
