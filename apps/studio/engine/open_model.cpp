#include "apps/studio/engine/open_model.h"

#include "apps/studio/engine/translation.h"
#include "codegen/lower/schedule.h"
#include "support/error.h"
#include "support/parse_file.h"
#include "trace/describe.h"

namespace kibble::studio {

OpenModel::OpenModel(const std::string& path) : file_(parse_file(path, parse_model_and_chooser)) {}

Json OpenModel::description() const {
  return {{"isChat", file_.model.language.is_chat()},
          {"isChooser", file_.chooser.has_value()},
          {"temperature", file_.model.decoding.temperature}};
}

Json OpenModel::reply(const Json& request, Page page) {
  Request asked{.prompt = request.at("prompt"),
                .system = request.at("facts"),
                .decoding = file_.model.decoding,
                .seed = request.at("seed")};
  asked.decoding.temperature = request.at("temperature");

  // The KV cache is kept while the page goes on with one chat. After a reload, the chat is read again.
  Json so_far{{"history", request.at("history")}, {"facts", asked.system}, {"words", request.at("words")}};
  if (std::exchange(conversation_so_far_, nullptr) != so_far) {
    conversation_.emplace(file_.model, 0,
                          guard_saying(translated(codegen::screen::english_words(), request)));
    for (const Json& exchange : request.at("history"))
      asked.history.push_back({exchange.at("prompt"), exchange.at("reply")});
  }
  const Reply reply = conversation_->reply(asked, [&](const Choice& choice) {
    if (!choice.text.empty()) page.send("text", {{"text", choice.text}});
  });
  so_far["history"].push_back({{"prompt", asked.prompt}, {"reply", reply.text}});
  conversation_so_far_ = std::move(so_far);
  return {{"text", reply.text}};
}

Json OpenModel::choose(const Json& request) const {
  ensure(file_.chooser.has_value(), "the model has no chooser");
  const Guard guard = guard_saying(translated(codegen::screen::english_words(), request));
  const GuardedChoice choice =
      guarded_choice(file_.model, *file_.chooser, guard, request.at("prompt").get<std::string>());
  return {{"label", choice.label}, {"confidence", choice.confidence}, {"safetyReply", choice.safety_reply}};
}

Json OpenModel::trace(const Json& request, Page page) const {
  const Trace traced = kibble::trace(file_.model, request.at("prompt").get<std::string>());
  page.send("file", Json::object(),
            describe(file_.model, traced, codegen::procedure_names(file_.model.graph), Digits::Five).dump());
  return Json::object();
}

}  // namespace kibble::studio
