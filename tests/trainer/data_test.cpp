#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "model/spec_language.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/replacing.h"
#include "tests/support/helpers.h"
#include "trainer/data/chunker.h"
#include "trainer/data/corpus.h"
#include "trainer/data/data_files.h"
#include "trainer/data/data_loader.h"
#include "trainer/data/fast_json.h"
#include "trainer/data/fields_needed.h"
#include "trainer/data/text_file.h"
#include "trainer/data/token_producer.h"
#include "trainer/data/word_document.h"
#include "trainer/session/cached_language.h"
#include "trainer/session/memory_storage.h"

namespace kibble::testing {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

Texts read_documents(const Path& path, const ReadingOptions& options = {}) {
  Texts documents;
  read_chunks(
      path, kWholeDocuments, [&](TextChunk chunk) { documents.push_back(std::move(chunk.text)); }, options);
  return documents;
}

class Data : public ::testing::Test {
 protected:
  std::string file(const std::string& name, std::string_view bytes) const {
    write_file(folder_ / name, bytes);
    return (folder_ / name).string();
  }

  Texts read(const std::string& name, std::string_view bytes, const ReadingOptions& options = {}) const {
    return read_documents(file(name, bytes), options);
  }

  /// Each turn as the first letter of its speaker, a colon (or "~" if it is not scored) and its text.
  Texts turns(const std::string& name, std::string_view bytes, const ReadingOptions& options = {}) const {
    Texts texts;
    read_chunks(
        file(name, bytes), 4,
        [&](const TextChunk& chunk) {
          for (const Turn& turn : chunk.turns)
            texts.push_back("sua"[static_cast<int>(turn.speaker)] +
                            ((turn.is_scored ? ":" : "~") + turn.text));
        },
        options);
    return texts;
  }

  /// The fields that the refusal of these files suggests.
  static Texts suggestion(const std::vector<Path>& paths, const Texts& fields = {}) {
    try {
      const Corpus corpus(paths, {.fields = fields});
    } catch (const FieldsNeeded& error) {
      return error.likeliest;
    }
    return {};
  }

  static std::string numbered_lines(int count, std::string_view word = "line") {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("This is {} number {}.\n", word, i);
    return text;
  }

  static std::string training_text(const Corpus& corpus) {
    std::string text;
    for (const std::string& chunk : corpus.training_sample(corpus.bytes())) text += chunk;
    return text;
  }

  DataLoader loader_for(const Corpus& corpus, const std::vector<double>& shares, int length) const {
    std::vector<TokenStream> streams;
    for (const Corpus::Source& source : corpus.sources()) {
      const ChunkReader reader = [&](const ChunkVisitor& visit) { corpus.read_training(source, visit); };
      streams.emplace_back(cache_in_memory(token_producer(reader, bytes_, {})), source.documents, bytes_);
    }
    return {std::move(streams), shares, length, 1};
  }

  TemporaryFolder folder_;
  Language bytes_ = learn_language(Texts{"a"}, 300);  // a token for each byte
};

const std::string kGzipped =  // "one\ntwo\n"
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xcb\xcf\x4b\xe5"
    "\x2a\x29\xcf\xe7\x02\x00\xe6\x0b\xba\x12\x08\x00\x00\x00"s;

TEST_F(Data, EveryFormatGivesTheSameDocuments) {
  const Texts wanted{"One, \"two\".\nThree", "네"};
  EXPECT_EQ(read("a.txt", "One, \"two\".\nThree<|endoftext|>네"), wanted);
  EXPECT_EQ(
      read("b.TXT", "\xEF\xBB\xBF\r\nOne, \"two\".\r\nThree\r\n<|endoftext|>\r\n네\r<|endoftext|>\r\n\r\n"),
      wanted);
  EXPECT_EQ(read("c.JSONL",
                 "\xEF\xBB\xBF{\"text\": \"One, \\\"two\\\".\\nThree\"}\r\n\r\n{\"text\": null}\n{\"id\": 1, "
                 "\"Text\": \"네\"}"),
            wanted);
  EXPECT_EQ(read("d.json", "[\n \"One, \\\"two\\\".\\nThree\",\n {\n\"story\": \"\\ub124\"}\n]\n"), wanted);
  EXPECT_EQ(read("e.csv", "id,text\r\n1,\"One, \"\"two\"\".\r\nThree\"\r\n,\r\n\r\n2,네"), wanted);
  EXPECT_EQ(read("f.csv", "\n\"Text\";id\n\"One, \"\"two\"\".\nThree\";1\n네;2\n"), wanted);
  EXPECT_EQ(read("g.txt.gz", kGzipped), Texts{"one\ntwo"});
  EXPECT_EQ(read("h.csv", "sep=;\nMy stories;\n\nid;text;\n1;\"One, \"\"two\"\".\nThree\"\nid;text\n2;네;\n"),
            wanted);
  EXPECT_EQ(read("i.csv", "text\nOne, two; three\n"), Texts{"One, two; three"});
}

TEST_F(Data, ALongLineIsReadInPiecesThatSplitNoCharacter) {
  for (std::size_t length = 65536 - 20; length < 65536 + 2; ++length) {
    const Texts wanted{std::string(length, 'a') + "네", "b<|end"};
    ASSERT_TRUE(read("a.txt", wanted[0] + "<|endoftext|>" + wanted[1]) == wanted) << length;
  }
  const std::string text(200000, 'a');
  EXPECT_TRUE(read("b.csv", "text,id\n" + text + ",1") == Texts{text});
  EXPECT_TRUE(refuses([&] { read("c.json", "[\n\"" + text + "\", 7]"); }, "c.json:2: "));
  EXPECT_LT(TextFile(Path(file("d.txt", text))).next_piece().size(), text.size() / 2);
}

TEST_F(Data, AFolderGivesItsDataFilesInOrder) {
  for (const char* name : {"b.txt", "a/z.md", ".hidden/c.txt", "picture.png", "run/training-log.csv"})
    file(name, name);
  file("empty.txt", "");
  EXPECT_EQ(read_documents(folder_.path()), (Texts{"a/z.md", "b.txt"}));
}

TEST_F(Data, AFolderTellsOfTheFilesThatItSkips) {
  for (const char* name : {"a.txt", ".hidden.pdf", "run/training-log.csv", "run/report.html",
                           "run/model.safetensors", "run/0-0.kibble-tokens"})
    file(name, name);
  EXPECT_EQ(skipped_files_notice(folder_.path()), std::nullopt);
  for (const char* name : {"b.pdf", "word/c.odt", "word/d.ODT", "report.html"}) file(name, name);
  EXPECT_TRUE(skipped_files_notice(folder_.path())
                  .value_or("")
                  .starts_with("Skipped 4 files (2 .odt, 1 .html, 1 .pdf)"));
  EXPECT_TRUE(refuses([&] { read_documents(folder_ / "word"); }, "its 2 files (2 .odt)"));
}

TEST_F(Data, AWordDocumentGivesItsVisibleParagraphsAndAnArchiveItsFiles) {
  const std::string story = "The goat sat & ate.\nCafé\tone\ntwo";
  const std::string document = read_file(fixture("corpus/story.docx"));
  file("class/a.DOCX", document);
  file("class/~$a.docx", "lock");
  file("class/b.txt", "B");
  EXPECT_EQ(read_documents(folder_ / "class"), (Texts{story, "B"}));
  EXPECT_EQ(read_documents(folder_ / "class", {.reads_as_first_release = true}), Texts{"B"});
  EXPECT_EQ(read_documents(fixture("corpus/class.zip")), (Texts{"First", story, "Last"}));
  EXPECT_TRUE(
      skipped_files_notice(fixture("corpus/class.zip")).value_or("").starts_with("Skipped 1 file (1 .png)"));
  EXPECT_TRUE(refuses([&] { read("cut.docx", document.substr(0, 200)); }, "cut.docx: it is damaged"));
  EXPECT_TRUE(
      refuses([&] { read("a.docx", read_file(fixture("corpus/class.zip"))); }, "not a Word document"));
  EXPECT_EQ(paragraphs_of("<p><sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent><t>Click</t></sdtContent></sdt>"
                          "<t>A</t><txbxContent><p><t>B</t></p></txbxContent></p>"),
            "A\nB\n\n");
  EXPECT_TRUE(refuses([&] { paragraphs_of("<body><altChunk/></body>"); }, "embedded file"));
  EXPECT_TRUE(refuses([&] { paragraphs_of("<!DOCTYPE t [<!ENTITY a 'b'>]><t>&a;</t>"); }, "damaged"));
}

TEST_F(Data, TitlesAndOtherColumnsOfAnExportAreNeverText) {
  for (const std::string title :
       {"", "Story\n", "Story,,\n", "Stories\n\nClass 5\n", "Story competition, Class 5\n"}) {
    for (const std::string table :
         {"Name,Story\nAnn,\"A cat, sat.\"", "Story;Name\nA cat, sat.;Ann",
          "Timestamp,Your name,Write your story here\n1/2/27,Ann,\"A cat, sat.\""}) {
      if (table.find(';') != std::string::npos && title.ends_with(",\n")) continue;
      EXPECT_EQ(read("a.csv", title + table), Texts{"A cat, sat."}) << title << table;
    }
  }
  EXPECT_EQ(read("b.csv", "Stories\nHead, body, legs\nA cat, sat."),
            (Texts{"Head, body, legs", "A cat, sat."}));
  EXPECT_EQ(read("c.csv", "kind,text\nstory,One\npoem,Two"), (Texts{"One", "Two"}));
}

TEST_F(Data, ATableThatMayBeReadInTwoWaysIsRefused) {
  const std::vector<std::array<std::string, 2>> cases{
      {"Our pets\nName,Pet\nAnn,A cat",
       R"(a.csv:2: the first row must name the columns, and none of them is called "text")"},
      {"Our pets\nName,Pet\nAnn,A cat", "\n  \"Pet\": A cat\n  \"Name\": Ann"},
      {"Name,Story title,Write here\nAnn,Cat,A cat sat.", R"("Write here": A cat sat.)"},
      {"Name,First story,Second story\nAnn,One,Two", R"("Second story": Two)"},
      {"This is a story.\nAnd this.", R"("This is a story.": And this.)"},
      {"Story\nName,Tale\nAnn,A cat sat.", "a.csv:2: this row may name the columns"},
      {"Story\nName, Story\nAnn, A cat sat.", "a.csv:2: this row may name the columns"},
      {"Story, Class 5\nName,Story\nAnn,A cat sat.", "a.csv:2: this row may name the columns"}};
  for (const auto& bad : cases) EXPECT_TRUE(refuses([&] { read("a.csv", bad[0]); }, bad[1]));
}

TEST_F(Data, RecordsOfOneMessageEachAreGatheredIntoChats) {
  const Texts wanted{"s:S", "u:U", "a:A"};
  EXPECT_EQ(turns("a.json", R"([{"role": "system", "content": "S"}, {"role": "user", "content": "U"},
      {"role": "assistant", "content": "A"}])"),
            wanted);
  EXPECT_EQ(turns("b.csv", "Role,Content\nsystem,S\nUser,U\nassistant,A"), wanted);
  EXPECT_EQ(read("c.csv", "chat_id,role,text\n1,user,U\n1,bot,A\n2,user,V\n2,bot,B\n2,system,S\n2,bot,C"),
            (Texts{"U\nA", "V\nB", "S\nC"}));
  EXPECT_EQ(read("d.csv", "role,text\npupil,One\nteacher,Two"), (Texts{"One", "Two"}));
  EXPECT_TRUE(refuses([&] { read("e.csv", "role,text\nuser,U\nwizard,T"); }, "e.csv:3: unknown role"));
  EXPECT_TRUE(refuses([&] { read("h.csv", "role,text\nusr,U\nbot,A"); }, "h.csv:2: unknown role \"usr\""));
  EXPECT_TRUE(refuses([&] { read("f.csv", "role,text\nuser,U\nuser,V"); }, "f.csv:2: the chat has no"));
  const std::string answer(5000, 'a');
  const std::string exchange = "user,U\nbot," + answer + "\n";
  EXPECT_EQ(read("g.csv", "role,text\nsystem,S\n" + exchange + exchange + "user,Bye"),
            Texts(2, "S\nU\n" + answer));
}

TEST_F(Data, EveryChatFormatGivesTheSameTurns) {
  const Texts wanted{"s:Be kind", "u:Add\n\n1 2", "a:3"};
  EXPECT_EQ(turns("a.jsonl", R"({"messages": [{"role": "system", "content": "Be kind"},
      {"role": "user", "content": "Add\n\n1 2"}, {"role": "assistant", "content": "3"}]})"),
            wanted);
  EXPECT_EQ(
      turns("b.json", R"([{"system": "Be kind", "conversations": [{"from": "human", "value": "Add\n\n1 2"},
      {"from": "gpt", "value": "3"}]}])"),
      wanted);
  EXPECT_EQ(
      turns("c.jsonl", R"({"system": "Be kind", "instruction": "Add", "context": "1 2", "response": "3"})"),
      wanted);
  EXPECT_EQ(
      turns("e.jsonl", R"({"conversations": []} {"system": "Be kind", "messages": [{"role": "user", "content":
      [{"type": "text", "text": "Add\n"}, {"type": "text", "text": "1 2"}]}, {"role": "assistant", "content": "3"}]})"),
      wanted);
  EXPECT_EQ(turns("d.csv", "system,instruction,input,output,text\nBe kind,Add,1 2,3,all of it"), wanted);
}

TEST_F(Data, ABadFileIsRefusedAtItsLine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a.txt", "", "a.txt: it is empty"},
      {"b.txt", " \n<|endoftext|>", "holds no text"},
      {"c.txt", "one\ncaf\xE9\n", "c.txt:2: this is not UTF-8"},
      {"d.txt", "o\0n\0e\0"s, "d.txt:1: there is a NUL byte"},
      {"e.txt.gz", kGzipped.substr(0, 16), "cut short"},
      {"f.jsonl", "{\"text\": \"a\"}\n\n{\"text\": \"b\"\n{\"text\": \"c\"}",
       "f.jsonl:3: the record is not valid JSON"},
      {"g.jsonl", "{\"text\": \"a\"}\n{\"txt\": \"b\"}", "g.jsonl:2: a record needs the field \"text\""},
      {"h.json", "[\"a\",\n{\"text\": 1}]", "h.json:2: \"text\" must be a string"},
      {"i.json", "[\"a\",\n\"b\"", "never closed"},
      {"j.jsonl", R"({"messages": [{"role": "elf", "content": ""}]})", "j.jsonl:1: unknown role \"elf\""},
      {"k.jsonl", R"({"messages": [{"role": "user", "content": "a"}]})", "no assistant's turn"},
      {"l.csv", "Once,upon\n", "l.csv:1: the first row must name the columns"},
      {"q.csv", "kind,words\ntext,one\n", "q.csv:1: the first row must name the columns"},
      {"m.csv", "id,text\n1,one\n2,two, three\n", "m.csv:3: the row has 3 cells and the first 2"},
      {"n.csv", "text\none\n\"two\nthree\n", "n.csv:3: a quoted cell is never closed"},
      {"r.jsonl", "\"a\"\n\"b\n\"c\"", "r.jsonl:2: the record is not valid JSON"},
      {"s.jsonl", "null", "s.jsonl:1: a record needs"},
      {"t.txt", "a" + std::string(300000, '\x80'), "t.txt:1: this is not UTF-8"},
      {"u.txt", "\xFF\xFE\x00\xAC\x98\xB0"s, "save the file as plain text in UTF-8"},
      {"v.csv", "id,text\n" + std::string(70000, ','), "v.csv:2: the row has more than 65536 cells"},
      {"o.json", std::string(200000, '['), "o.json:1: it nests more than 32 deep"}};
  for (const auto& bad : cases) EXPECT_TRUE(refuses([&] { read(bad[0], bad[1]); }, bad[2]));
  EXPECT_TRUE(refuses([&] { read_documents(folder_ / "missing.txt"); }, "missing.txt: cannot read it"));
}

TEST_F(Data, ChatsAreReadAsOpenAiAndTrlWriteThem) {
  const std::string user = R"({"role": "user", "content": "U"})";
  const std::string reply = R"({"role": "assistant", "content": "A"})";
  const std::string call = R"({"role": "assistant", "content": null, "tool_calls": [{}]})";
  const auto list = [](const Texts& messages) { return fmt::format("[{}]\n", fmt::join(messages, ",")); };
  const auto chat = [&](const Texts& messages) { return "{\"messages\":" + list(messages) + "}\n"; };
  const std::string unscored = R"({"role": "assistant", "content": "B", "weight": 0})";
  EXPECT_EQ(turns("a.jsonl", chat({user, unscored, user, reply})), (Texts{"u:U", "a~B", "u:U", "a:A"}));
  EXPECT_EQ(turns("b.jsonl", chat({user, call, user, call, reply})), (Texts{"u:U", "a:A"}));
  EXPECT_EQ(
      turns("c.jsonl", "{\"prompt\":" + list({user, reply, user}) + ",\"completion\":" + list({reply}) + "}"),
      (Texts{"u~U", "a~A", "u~U", "a:A"}));
  EXPECT_EQ(read("d.jsonl", list({user, reply}) + list({user, reply})), Texts(2, "U\nA"));
  EXPECT_EQ(read("e.jsonl", R"({"prompt": "", "completion": "A"})"), Texts{"A"});

  const std::string picture = R"({"role": "user", "content": [{"type": "image_url", "image_url": {}}]})";
  const std::string useless = chat({user, call}) + chat({user, unscored}) + chat({picture, reply}) +
                              R"({"prompt": "U", "completion": "B", "label": false})" +
                              chat({user, call, R"({"role": "tool", "content": "T"})", reply});
  const std::string skipped =
      "1 exchange with an empty reply, 2 chats with a tool's turn or an attachment, 2 chats whose replies "
      "all "
      "have a weight of 0 or a false label";
  EXPECT_EQ(Corpus({file("f.jsonl", useless + chat({user, reply}))}).sources()[0].summary.skipped(), skipped);
  EXPECT_TRUE(refuses([&] { read("g.jsonl", useless); }, "nothing is left after skipping " + skipped));
  EXPECT_EQ(read("h.csv", "question,answer\nU,\nV,B"), Texts{"V\nB"});
}

TEST_F(Data, AReplyOfNoWeightIsReadButNotPredicted) {
  bytes_.chat.emplace();
  using enum Turn::Speaker;
  MaskedTokens tokens =
      tokenise({"", {{User, "U"}, {Assistant, "X", false}, {User, "V"}, {Assistant, "B"}}}, bytes_, {});
  EXPECT_EQ(std::ranges::count(tokens, ~bytes_.tokenizer.byte_token('X')), 1);
  std::erase_if(tokens, [](std::int32_t token) { return token < 0; });
  EXPECT_EQ(tokens, (MaskedTokens{bytes_.tokenizer.byte_token('B'), bytes_.special_token("<|eot|>")}));
}

TEST_F(Data, NamedFieldsAreReadAtAnyDepth) {
  EXPECT_EQ(read("a.csv", "Our pets\nName;Pet;More\nAnn;A cat;sat.\nBo;;ran.", {.fields = {"pet", "More"}}),
            (Texts{"A cat\nsat.", "ran."}));
  const std::string log =
      R"({"text": "Title", "log": [{"text": "One"}, {}, {"text": ["Two ", {"b": "x", "text": "three"}]}]})";
  EXPECT_EQ(read("b.json", log, {.fields = {"log.text"}}), Texts{"One\nTwo three"});
  EXPECT_EQ(
      read("c.json", R"({"a": {"b": "One"}} {"c": 1} {"prompt": "U", "output": "A"})", {.fields = {"b"}}),
      (Texts{"One", "U\nA"}));
  EXPECT_TRUE(refuses([&] { read("d.json", log, {.fields = {"tale"}}); }, R"("log.text": One)"));
  EXPECT_TRUE(
      refuses([&] { Corpus({file("e.json", log)}, {.fields = {"text", "tale"}}).require_named_fields(); },
              "the field \"tale\""));
  EXPECT_EQ(read("f.csv", "Id,\"Your\ntale\u00A0\"\n1,One", {.fields = {"Your tale"}}), Texts{"One"});
}

TEST_F(Data, NamedQuestionsAndAnswersBecomeChats) {
  const ReadingOptions named{.fields = {"answer=a", "question=q", "answer=more", "system=s"}};
  EXPECT_EQ(turns("a.csv", "Q;A;More;S\nU;A;B;\nV;;;\nW;;C;S", named),
            (Texts{"u:U", "a:A\nB", "s:S", "u:W", "a:C"}));
  const Texts wanted{"s:S", "u:U", "a:A", "s:S", "u:V", "a:7"};
  EXPECT_EQ(turns("b.json", R"({"s": "S", "all": [{"q": "U", "a": "A"}, {"q": "V", "a": 7}]})", named),
            wanted);
  EXPECT_EQ(turns("c.json", R"({"s": "S", "q": ["U", "V"], "a": ["A", "7"]})", named), wanted);
  EXPECT_TRUE(refuses([&] { read("d.json", R"({"q": ["U", "V"], "a": "A"})", named); },
                      "d.json:1: questions cannot be paired"));
}

TEST_F(Data, ARefusalSuggestsAllOfTheTextAndNothingElse) {
  const std::string prose = "The goat would not come down.";
  const std::vector<std::pair<std::string, Texts>> cases{
      {"question,answer,Answer (continued)\nWho?,Ann,and Bo",
       {"question=question", "answer=answer", "answer=Answer (continued)"}},
      {"question,Details,answer\nWho?," + prose + ",Ann",
       {"question=question", "question=Details", "answer=answer"}},
      {"Zeit;Frage;Antwort\n1.2.27;Wer?;" + prose, {"question=Frage", "answer=Antwort"}},
      {"Story,What happened next?\n" + prose + prose + ",It fell into the old pond.",
       {"Story", "What happened next?"}},
      {"Courriel,Milieu,-Fin,Photo\nann.marie.dupont@school.example," + prose + "," + prose +
           ",https://files.example/1",
       {"Milieu", "text=-Fin"}},
      {"Nombre,Cuento\nAna del Carmen Ruiz Soto," + prose, {"Cuento"}},
      {"Did you like the story?,Describe your class\nYes," + prose, {"Describe your class"}}};
  for (const auto& [table, fields] : cases) {
    EXPECT_EQ(suggestion({file("a.csv", table)}), fields);
    EXPECT_EQ(suggestion({file("a.csv", table)}, fields), Texts{}) << table;
  }
  EXPECT_EQ(suggestion({file("b.json", R"({"text": "Title", "pages": [{"words": ")" + prose + "\"}]}")}),
            (Texts{"pages.words", "text"}));
  EXPECT_EQ(
      suggestion({file("e.jsonl", R"({"prompt": "Who?", "chosen": "Ann", "rejected": ")" + prose + "\"}")}),
      (Texts{"question=prompt", "answer=chosen"}));
  EXPECT_EQ(
      suggestion({file("c.csv", "Id,Tale\n1,One"), file("d.jsonl", R"({"text": "Two"})")}, {"Tale", "Tail"}),
      (Texts{"Tale", "text"}));
}

TEST_F(Data, TextThatIsLeftOutIsReported) {
  const auto summary = [&](const std::string& name, const std::string& bytes) {
    return read_chunks(file(name, bytes), 4, [](const TextChunk&) {});
  };
  EXPECT_EQ(summary("a.jsonl", R"({"question": "Who?", "answer": "Ann", "why": "She was there at the time.",
      "title": "Questions about the goat", "text": "You are asked: Who? You reply: Ann"})")
                .fields_left_out,
            std::set<std::string>{"why"});
  const std::string table = "Name,Story\nAnn,One\nBo,https://files.example/1\nCy,Two";
  EXPECT_EQ(summary("b.csv", table).skipped(), "1 link in place of a text");
  EXPECT_EQ(read("b.csv", table), (Texts{"One", "Two"}));
  EXPECT_EQ(read("b.csv", table, {.fields = {"Story"}}), (Texts{"One", "Two"}));
}

TEST_F(Data, NoTextIsDroppedAndNoMarkupIsLearntInSilence) {
  const std::string prose = "The goat climbed on the roof and would not come down.";
  const std::vector<std::array<std::string, 3>> cases{
      {"a.jsonl", R"({"text": "x", "body": "y"})", "more than one field"},
      {"b.csv", "Story,Story (part 2)\nOnce," + prose, "\"Story (part 2)\": The goat"},
      {"c.csv", "text,text\nOnce," + prose, "\"text (column 2)\": The goat"},
      {"d.csv", "text,What happened?\nGoat," + prose, "more than one field"},
      {"e.csv", "Name,Upload your story\nAnn,https://files.example/1", "mostly links"},
      {"f.csv", "id,text\n1,\"Open\n2,Two\n3,5\" long", "f.csv:2: a cell starts with a double quote"},
      {"g.txt", "{\"text\": \"a\"}\n", "this is JSON"},
      {"h.txt", "\xEF\xBB\xBF\n<!DOCTYPE HTML><p>a", "this is a web page"},
      {"i.txt", "1\r\n00:00:01,000 --> 00:00:02,000\r\nHi", "subtitles"},
      {"j.gdoc", "{}", "only a link"},
      {"k.csv.txt", "text\na", "ends in .csv"},
      {"l.csv", "%PDF-1.4\n", "this is a PDF"},
      {"q.txt", "<p>Once</p>", "this is a web page"},
      {"r.txt", "[\n \"One\",\n \"Two\"]", "this is JSON"},
      {"s.txt", "Name\tStory\r\nAnn\tOnce", "this is a table"},
      {"t.txt", "\n%PDF-1.4\n", "this is a PDF"},
      {"u.md", "Once\n[image1]: <data:image/png;base64," + std::string(99, 'A'), "u.md:2: a picture"},
      {"m.xlsx", "PK\3\4", "this is a spreadsheet"}};
  for (const auto& bad : cases) EXPECT_TRUE(refuses([&] { read(bad[0], bad[1]); }, bad[2]));
  EXPECT_EQ(read("n.jsonl", R"({"text": "", "body": "y"})"), Texts{"y"});
  EXPECT_EQ(read("v.csv", "text,question,answer\nOne,,\n,U,A"), (Texts{"One", "U\nA"}));
  EXPECT_EQ(read("w.jsonl", R"({"messages": [], "text": "a"} {"messages": null, "text": "b"})"),
            (Texts{"a", "b"}));
  for (const std::string text :
       {"Story\nOnce", "Question, answer,and more\nOnce", "[\"Hi,\" he said.]", "<pause> Hi"})
    EXPECT_EQ(read("x.txt", text), Texts{text});
  EXPECT_EQ(read("o.csv", "text\n\"Hi,\" said Al. \"Sit.\""), Texts{"\"Hi,\" said Al. \"Sit.\""});
  EXPECT_EQ(read("p.txt", "<|endoftext|><html>"), Texts{"<html>"});
}

TEST_F(Data, ARunOfTheFirstVersionGetsTheTextThatItHad) {
  const ReadingOptions first{.reads_as_first_release = true};
  EXPECT_EQ(read("a.jsonl", R"({"text": "", "body": "y"} {"text": "x", "body": "y"})", first), Texts{"x"});
  EXPECT_EQ(read("b.csv", "question,answer\n\"U\" V,", first), Texts{"U V\n"});
  EXPECT_EQ(read("c.html", "<html>a@b.example", first), Texts{"<html>a@b.example"});
}

TEST_F(Data, ContactsAreMaskedAndOtherNumbersAreNot) {
  const auto cleaned = [&](const std::string& text) {
    return read("a.txt", text, ReadingOptions::for_training())[0];
  };
  for (const std::string number : {"+1 555-0142",
                                   "+44 (0)20 7946 0018",
                                   "+447700900123",
                                   "07700 900123",
                                   "(202) 555-0142",
                                   "202.555.0142",
                                   "1-800-555-0142",
                                   "555-0142",
                                   "010-1234-5678",
                                   "06 39 98 12 34",
                                   "(02) 5550 1234",
                                   "030/23125000",
                                   "2025550142",
                                   "447700900123",
                                   "91234567",
                                   "9123 4567",
                                   "612 34 56 78",
                                   "612 345 678",
                                   "(11) 91234-5678",
                                   "8 (912) 345-67-89",
                                   "+49 (0) 30 / 231 250 00",
                                   "+1 - 202 - 555 - 0142",
                                   "030 - 231 250 00",
                                   "(0 30) 23 12 50 00",
                                   "٠١٠٠١٢٣٤٥٦٧",
                                   "९८७६५ ४३२१०",
                                   "＋８１ ３－１２３４－５６７８",
                                   "０３－１２３４－５６７８"})
    EXPECT_EQ(cleaned(fmt::format("At {0}, 3 times. は{0}です", number)),
              "At [phone], 3 times. は[phone]です");
  EXPECT_EQ(cleaned("Call me on 5550142."), "Call me on [phone].");
  EXPECT_EQ(cleaned("Ask 'zoë.o+a@mail.school.example'."), "Ask '[email]'.");
  EXPECT_EQ(cleaned("Пиши иван.п@школа.рф, 太郎@学校.example、またはann@school.exampleへ"),
            "Пиши [email], [email]、または[email]へ");
  for (const std::string text :
       {"01-02-2024 10:30, 01.02.2024 10:30, 2024-03-01T10:00:00+01:00, 01/02/2024 10:30",
        "1914-1918, 800-1200, 962-1806, 0900-1700", "1,234,567,890 + 1234567890 = 2469135780",
        "+3.14159265, 0.0123456789, 12+12345678", "ISBN 978-0-306-40615-7", "0 1 2 3 4 5 6 7 8 9",
        "meet @ 5, @ann", "20240301, 25000000, 10110101, $12345678, 3,14159265, 9780306406157",
        "1 612 345 678 km, 1914 1918", "0900 - 1700, 05 - 12 - 2024", "٢٠٢٤-٠١-٠٢, ١ ٢ ٣ ٤ ٥ ٦ ٧ ٨ ٩"})
    EXPECT_EQ(cleaned(text), text);

  std::string line;
  for (int i = 0; i < 20000; ++i) line += "Write to ann@school.example. ";
  const Corpus corpus({file("b.txt", line), file("c.csv", "question,answer\nWho?,+1 555-0142")},
                      ReadingOptions::for_training());
  EXPECT_EQ(corpus.sources()[0].summary.email_addresses, 20000);
  EXPECT_EQ(training_text(corpus).find_first_of("@5"), std::string::npos);
}

TEST_F(Data, WrappedProseAndDecomposedLettersBecomeCleanText) {
  const std::string wrapped =
      "The Goat\n\nOne morning the goat climbed on to the roof of\nthe shed and would not come down for hay, "
      "or\n"
      "for apples, or even for the farmer's old hat.\nSo the farmer fetched a ladder and went up to\nsit "
      "with her.\n"
      "They stayed.";
  EXPECT_EQ(
      read("a.txt", wrapped, ReadingOptions::for_training()),
      Texts{"The Goat\n\nOne morning the goat climbed on to the roof of the shed and would not come down for "
            "hay, or for apples, or even for the farmer's old hat. So the farmer fetched a ladder and went "
            "up to "
            "sit with her.\nThey stayed."});
  EXPECT_EQ(read("a.txt", wrapped), Texts{wrapped});
  const std::string verse =
      "The goat went up to see the morning sky,\nAnd would not leave the roof for any hay,\n"
      "The farmer brought a ladder by and by,\nAnd there the two of them sat out the day";
  for (const std::string& text :
       {verse, numbered_lines(9, "a rather longer line with the") + "End", "ann\nbo\ncy\ndi\ned"s})
    EXPECT_EQ(read("b.txt", text, ReadingOptions::for_training()), Texts{text});
  EXPECT_EQ(read("c.txt", "e\u0301\u1102\u1166", ReadingOptions::for_training()), Texts{"\u00E9\uB124"});
  EXPECT_EQ(read("c.txt", "e\u0301"), Texts{"e\u0301"});
}

TEST_F(Data, JsonLinesGiveTheSameOnAnyNumberOfThreadsAsAnArrayDoes) {
  Texts records;
  for (int i = 0; i < 1500; ++i) {
    records.push_back(
        fmt::format(R"({{"text": "Tale {} is by a{}@school.example. {}"}})", i, i, std::string(i, 'a')));
    records.push_back(fmt::format(R"({{"prompt": "U{}", "output": "{}"}})", i, i % 7 == 0 ? "" : "A"));
  }
  // These depend on the lines around them, so the rest of the file is read in order.
  const Texts messages(3000, R"({"role": "user", "content": "U"} {"role": "bot", "content": "A"})");
  const auto outcome = [&](const std::string& name, const std::string& bytes) {
    const Corpus corpus({file(name, bytes)}, ReadingOptions::for_training());
    const Corpus::Source& source = corpus.sources()[0];
    return std::tuple(corpus.fingerprint(), source.documents, source.summary.email_addresses,
                      source.summary.skipped());
  };
  const std::string lines = fmt::format("{}\n", fmt::join(records, "\r\n"));
  const std::string talk = fmt::format("{}\n", fmt::join(messages, "\n"));
  const std::string spread = "{" + std::string(70000, '\n') + R"("text": "Last"})";
  const auto as_array = [&](const std::string& text) {
    return outcome(
        "a.json",
        "[" + replacing(replacing(replacing(text, "}\r\n{", "},{"), "}\n{", "},{"), "} {", "},{") + "]");
  };
  for (const int threads : {1, 3}) {
    set_thread_count(threads);
    for (const std::string& text : {lines + talk, lines + spread})
      EXPECT_EQ(outcome("a.jsonl", text), as_array(text));
    EXPECT_TRUE(refuses([&] { read("b.jsonl", fmt::format("{0}{1}\n{0}{{\n", lines, R"({"text": 1})")); },
                        "b.jsonl:3001: \"text\" must be"));
    EXPECT_TRUE(
        refuses([&] { read("c.jsonl", fmt::format("{0}{1}\n{0}", lines, R"({"text": "a", "body": "b"})")); },
                "more than one field"));
  }
  set_thread_count(0);
}

TEST_F(Data, BothJsonParsersGiveTheSameRecord) {
  const std::string json =
      R"({"a": 1, "a": [0, -1, 18446744073709551615, 0.5, true, null, {}], "b": "\ud83d\ude00\u0000\n"})";
  const Record fast = try_fast_parse(json).value_or(Record());
  EXPECT_EQ(fast.dump(), Record::parse(json).dump());
  EXPECT_TRUE(fast.at("a").at(0).is_number_unsigned());
  std::string deep = "1";
  for (int i = 0; i < 40; ++i) deep = fmt::format(R"({{"a":{}}})", deep);
  EXPECT_TRUE(refuses([&] { read("a.jsonl", deep + "\n"); }, "a.jsonl:1: it nests more than 32 deep"));
  EXPECT_EQ(read("b.jsonl", "{\"text\": \"a\", \"id\": 123456789012345678901234567890}\n"), Texts{"a"});
}

TEST_F(Data, TheCacheIsUsedOnlyForTheSameBytesAndOptions) {
  MemoryStorage cache;
  const auto load = [&](const Path& path, const ReadingOptions& options) {
    bool is_parsed = false;
    const Corpus corpus({path}, options, &cache, [&](double) { is_parsed = true; });
    return fmt::format("{} {} {} {}", is_parsed ? "parsed" : "cached", training_text(corpus),
                       corpus.sources()[0].summary.email_addresses,
                       corpus.alphabet().characters().count("é"));
  };
  const ReadingOptions masking = ReadingOptions::for_training();
  const Path path = file("in/a.txt", "é a@b.example");
  EXPECT_EQ(load(path, masking), "parsed é [email] 1 1");
  EXPECT_EQ(load(path, masking), "cached é [email] 1 1");
  EXPECT_EQ(load(path, {}), "parsed é a@b.example 0 1");
  const auto time = last_write_time(path);
  file("in/a.txt", "è a@b.example");
  last_write_time(path, time);
  EXPECT_EQ(load(path, masking), "parsed è [email] 1 0");
  EXPECT_EQ(load(folder_ / "in", masking), "parsed è [email] 1 0");
  file("in/b.txt", "!");
  EXPECT_EQ(load(folder_ / "in", masking), "parsed è [email]! 1 0");
  EXPECT_TRUE(refuses([&] { Corpus({path}, {}, &cache, [&](double) { std::ofstream(path) << "Other"; }); },
                      "it changed while"));
}

TEST_F(Data, ALearntTokenizerIsCachedForItsSpecAndText) {
  struct CountingCache : MemoryStorage {
    int misses = 0;
    std::shared_ptr<const CachedBytes> cached(const std::string& name, const ByteProducer& produce) override {
      return MemoryStorage::cached(name, [&](const ByteSink& sink) {
        ++misses;
        produce(sink);
      });
    }
  } cache;
  Spec spec = load_spec(fixture("training/tiny.yaml").string());
  Texts texts(100, numbered_lines(1000));
  const auto wanted = language_for(spec, texts).to_metadata();
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(cached_language_for(spec, texts, 0, cache).to_metadata(), wanted);
  EXPECT_EQ(cache.misses, 1);
  texts.back() += "é";
  cached_language_for(spec, texts, 0, cache);
  ++spec.vocabulary;
  cached_language_for(spec, texts, 0, cache);
  EXPECT_EQ(cache.misses, 3);
}

TEST_F(Data, DamagedStoredTextIsRefused) {
  const std::string path = file("a.jsonl", R"("One" {"prompt": "U", "output": "A"})");
  const std::string sound(cache_in_memory(StoredText::producer([&](const ChunkVisitor& visit) {
                            return read_chunks(path, 40, visit);
                          }))->bytes());
  const auto load = [](const std::string& bytes) {
    StoredText(cache_in_memory([&](const ByteSink& sink) {
      sink(bytes);
    })).for_each([](const StoredChunk& chunk) { chunk.unpack(); });
  };
  load(sound);
  for (std::size_t cut = 1; cut <= sound.size(); ++cut) {
    EXPECT_TRUE(refuses([&] { load(sound.substr(0, sound.size() - cut)); }, "damaged")) << cut;
  }
  EXPECT_TRUE(refuses([&] { load(sound.substr(1)); }, "damaged"));
}

TEST_F(Data, ChunksJoinUpToTheirDocument) {
  std::string unspaced;
  for (int i = 0; i < 99; ++i) unspaced += "가나";
  for (const std::string& text : {numbered_lines(40) + "End", unspaced, "a" + std::string(99, ' ') + "b"}) {
    std::string joined;
    read_chunks(file("a.txt", text), 16, [&](const TextChunk& chunk) {
      EXPECT_LE(chunk.text.size(), 33U);
      EXPECT_NO_THROW(bytes_.tokenizer.encode(chunk.text));
      EXPECT_EQ(chunk.opens_document, joined.empty());
      joined += chunk.text;
      EXPECT_EQ(chunk.closes_document, joined == text);
    });
    EXPECT_EQ(joined, text);

    Texts direct;
    Texts recut;
    Chunker chunker(8, [&](const TextChunk& chunk) { recut.push_back(chunk.text); });
    read_chunks(file("a.txt", text), 8, [&](const TextChunk& chunk) { direct.push_back(chunk.text); });
    read_chunks(file("a.txt", text), 30, [&](const TextChunk& chunk) { chunker.recut(chunk); });
    EXPECT_EQ(recut, direct);
  }
}

TEST_F(Data, ValidationIsCappedAndNeverTrainedOn) {
  for (const int lines : {8, 100, 20000}) {
    const std::string once = numbered_lines(lines);
    Corpus corpus({file("a.txt", once), file("copy.txt", once)});
    corpus.hold_out(10000);
    ASSERT_TRUE(corpus.validation_is_unseen());
    const std::string training = training_text(corpus);
    std::int64_t bytes = 0;
    for (const TextChunk& chunk : corpus.validation()) {
      EXPECT_EQ(training.find(chunk.text), std::string::npos);
      bytes += std::ssize(chunk.text);
    }
    EXPECT_GT(bytes, std::min<std::int64_t>(5000, corpus.bytes() / 30));
    EXPECT_LT(bytes, 20000);
    EXPECT_GT(std::ssize(training), corpus.bytes() / 3);
  }
}

TEST_F(Data, AValidationFileInsideTheDataIsLeftOut) {
  file("train.txt", numbered_lines(30));
  const std::string valid = file("valid.txt", numbered_lines(30, "secret"));
  Corpus corpus({folder_.path()});
  corpus.validate_on(valid);
  EXPECT_EQ(training_text(corpus) + "\n", numbered_lines(30));
}

TEST_F(Data, ATextTooSmallToSplitIsAllTrainedOn) {
  Corpus corpus({file("a.txt", "Hi")});
  corpus.hold_out(10000);
  EXPECT_FALSE(corpus.validation_is_unseen());
  EXPECT_EQ(training_text(corpus), "Hi");
  EXPECT_EQ(loader_for(corpus, {}, 8).next(1).scored(), 6);
}

TEST_F(Data, OnlyTheAssistantIsScoredAfterThePromptThatGenerationFeeds) {
  bytes_.chat.emplace();
  using enum Turn::Speaker;
  const MaskedTokens tokens = tokenise(
      {"", {{System, "S"}, {User, "U"}, {Assistant, "A"}, {User, "V"}, {Assistant, "B"}}}, bytes_, {});
  MaskedTokens wanted;
  for (const int id : bytes_.prompt_tokens("U", "S")) wanted.push_back(~id);
  wanted.push_back(bytes_.tokenizer.byte_token('A'));
  const std::size_t closing = wanted.size();
  for (const int id : bytes_.prompt_tokens("V", "", false)) wanted.push_back(~id);
  const int end_of_turn = wanted[closing] = bytes_.special_token("<|eot|>");
  wanted.insert(wanted.end(), {bytes_.tokenizer.byte_token('B'), end_of_turn, ~bytes_.end_token()});
  EXPECT_EQ(tokens, wanted);
}

TEST_F(Data, ThoughtsAreCutToTheirBudgetAndWeighted) {
  Spec spec;
  spec.phases = {{"think", 2, 0.5}, {"answer", 9}};
  const Language language = fit_for_thinking(spec, bytes_);
  const auto scored = [&](const char* reply) {
    using enum Turn::Speaker;
    const MaskedTokens tokens =
        tokenise({"", {{User, "U"}, {Assistant, reply}}}, language, {}, Thinking::of(spec, language));
    Batch batch{static_cast<int>(tokens.size())};
    add_sequence(batch, tokens, {0.5F, 2});
    std::string text;
    for (std::size_t i = 0; i < batch.targets.size(); ++i) {
      if (batch.targets[i] == Batch::kUnscored) continue;
      EXPECT_EQ(batch.targets[i], batch.inputs[i + 1]);
      text += fmt::format("{}:{} ", language.tokenizer.vocabulary().tokens.at(batch.targets[i]).spelling,
                          batch.weights[i]);
    }
    return text;
  };
  EXPECT_EQ(scored("<think>\nxyz\n</think>\n\nA"), "x:0.5 y:0.5 </think>:2 A:2 <|eot|>:2 ");
  EXPECT_EQ(scored("A"), "</think>:2 A:2 <|eot|>:2 ");
  spec.transition.type = spec::Transition::Type::BudgetExhausted;
  EXPECT_EQ(scored("x</think>A"), "x:0.5 A:2 <|eot|>:2 ");
  spec.phases[0].loss_weight = 0;
  EXPECT_EQ(scored("x</think>A"), "A:2 <|eot|>:2 ");
}

TEST_F(Data, AChatOpensAsItsTemplateDoes) {
  bytes_.chat = ChatTemplate{.after_start_token = false, .default_system = "D"};
  using enum Turn::Speaker;
  MaskedTokens tokens = tokenise({"", {{User, "U"}, {Assistant, "A"}}}, bytes_, {});
  tokens.erase(std::ranges::find(tokens, bytes_.tokenizer.byte_token('A')), tokens.end());
  for (std::int32_t& token : tokens) token = ~token;
  EXPECT_EQ(tokens, bytes_.prompt_tokens("U", "D"));
}

TEST_F(Data, AnEpochServesEveryTokenOnceInANewOrder) {
  std::string text;
  for (char c = '!'; c < '!' + 19; ++c) text += c;
  DataLoader loader = loader_for(Corpus({file("a.txt", text)}), {}, 3);
  const Batch first = loader.next(7);
  EXPECT_EQ(std::set(first.inputs.begin(), first.inputs.end()).size(), 21U);
  EXPECT_EQ(loader.epochs(), 1);
  EXPECT_NE(loader.next(7).inputs, first.inputs);
}

TEST_F(Data, SomeSequencesOfALongTextBeginAsAPromptDoes) {
  const Batch batch = loader_for(Corpus({file("a.txt", numbered_lines(200))}), {}, 40).next(16);
  for (const int sequence : {7, 15}) {
    const auto tokens = std::span(batch.inputs).subspan(sequence * 40, 8);
    EXPECT_EQ(tokens[0], bytes_.start_token());
    EXPECT_EQ(bytes_.tokenizer.decode(tokens), "This is");
  }
}

TEST_F(Data, ADocumentThatFitsInASequenceCanBeKeptWhole) {
  const auto first_tokens = [&](int length) {
    DataLoader loader =
        loader_for(Corpus({file("a.txt", "abcdefgh<|endoftext|>ijklmnop<|endoftext|>qrstuvwx")}), {}, length);
    loader.keep_documents_whole();
    std::set<int> tokens;
    for (int sequence = 0; sequence < 200; ++sequence) tokens.insert(loader.next(1).inputs[0]);
    return tokens;
  };
  EXPECT_EQ(first_tokens(12), std::set{bytes_.start_token()});
  // A longer document is still cut anywhere, or else its end would never be learnt.
  EXPECT_TRUE(first_tokens(6).contains(bytes_.tokenizer.byte_token('f')));
}

TEST_F(Data, SkippingEqualsReadingAndTakesNoTime) {
  const Corpus corpus({file("a.txt", numbered_lines(9)), file("b.txt", numbered_lines(5, "row")),
                       file("c.txt", numbered_lines(7, "item"))});
  for (const std::vector<double>& shares : {std::vector{1., 1., 1.}, {1, 3, 1000}, {0.7, 0.2, 0.1}}) {
    DataLoader loader = loader_for(corpus, shares, 4);
    for (int sequences = 0; sequences < 100; sequences += 5) {
      DataLoader skipped = loader_for(corpus, shares, 4);
      skipped.skip(sequences);
      ASSERT_EQ(skipped.next(5).inputs, loader.next(5).inputs) << sequences;
    }
    loader.skip(1'000'000'000'000'000);
    EXPECT_GT(loader.epochs(), 1e12);
  }
}

TEST_F(Data, SourcesMixByWeight) {
  const Corpus corpus({file("a.txt", std::string(4000, 'a')), file("b.txt", std::string(400, 'b'))});
  DataLoader loader = loader_for(corpus, {1, 3}, 10);
  const Batch batch = loader.next(40);
  EXPECT_NEAR(std::ranges::count(batch.inputs, bytes_.tokenizer.byte_token('a')), 100, 2);
  DataLoader resumed = loader_for(corpus, {1, 3}, 10);
  resumed.skip(40);
  EXPECT_EQ(resumed.next(400).inputs, loader.next(400).inputs);
}

}  // namespace
}  // namespace kibble::testing
