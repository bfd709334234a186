#pragma once

#include <optional>
#include <string>

#include "apps/studio/engine/page.h"
#include "chooser/chooser_file.h"
#include "generation/conversation.h"

namespace kibble::studio {

/// The model that the page is trying out, with its chooser and its latest conversation.
class OpenModel {
 public:
  explicit OpenModel(const std::string& path);

  const Model& model() const { return file_.model; }
  const std::optional<Chooser>& chooser() const { return file_.chooser; }

  Json description() const;
  Json reply(const Json& request, Page page);
  Json choose(const Json& request) const;
  Json trace(const Json& request, Page page) const;

 private:
  ModelAndChooser file_;
  std::optional<Conversation> conversation_;
  Json conversation_so_far_;  // the history, facts and words with which the next request would continue it
};

}  // namespace kibble::studio
