#include "apps/studio/engine/choosers.h"

#include "chooser/chooser_file.h"
#include "trainer/chooser/fit.h"

namespace kibble::studio {

Json read_examples(const Json& request) {
  ReadingSummary summary;
  Json examples = Json::array();
  for (const auto& [text, label] : read_labelled_texts(request.at("path").get<std::string>(), {}, summary))
    examples.push_back({{"text", text}, {"label", label}});
  return {{"examples", examples}};
}

Json fit_to_examples(const Model& base, const Json& request, Page page) {
  ReadingSummary summary;
  const FittedChooser fitted = fit_chooser(
      base, WordVectors(read_file(request.at("wordVectors").get<std::string>())),
      read_labelled_texts(request.at("path").get<std::string>(), ReadingOptions::for_training(), summary));
  page.send("file", Json::object(), serialise_with_chooser(base, fitted.chooser));

  Json mistakes = Json::array();
  for (const auto& [label, choice, texts] : fitted.report.confusions)
    mistakes.push_back({{"label", label}, {"choice", choice}, {"text", texts.front()}});
  return {{"heldOut", fitted.report.labelled.examples},
          {"right", fitted.report.labelled.right},
          {"unreadable", fitted.unreadable},
          {"maskedContacts", summary.masked_contacts()},
          {"mistakes", mistakes}};
}

}  // namespace kibble::studio
