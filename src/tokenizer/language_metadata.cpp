#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/users_json.h"
#include "tokenizer/language.h"

namespace kibble {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChatTemplate::Role, token, heading)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChatTemplate, system, user, assistant, end_of_turn, separator,
                                   after_start_token, default_system)

std::map<std::string, std::string> Language::to_metadata() const {
  std::string characters;
  for (const std::string& character : alphabet.characters()) characters += character;
  return {{"tokenizer", tokenizer.to_json()},
          {"alphabet", characters},
          {"chat_template", chat ? nlohmann::json(*chat).dump() : ""},
          {"marks", nlohmann::json(marks).dump()}};
}

Language Language::from_metadata(const std::map<std::string, std::string>& metadata) {
  const auto field = [&](const char* key) -> const std::string& {
    if (!metadata.contains(key)) refuse("its metadata has no \"{}\"", key);
    return metadata.at(key);
  };
  Language language{Tokenizer::from_json(field("tokenizer"))};
  language.alphabet.add(field("alphabet"));
  try {
    if (const std::string& chat = field("chat_template"); !chat.empty()) {
      language.chat = parse_users_json(chat).get<ChatTemplate>();
    }
    if (metadata.contains("marks")) parse_users_json(field("marks")).get_to(language.marks);
  } catch (const nlohmann::json::exception& error) {
    refuse("its chat template or its marks are damaged: {}", cause_of(error));
  }
  if (language.marks.size() == 1) refuse("its marks name no end token");
  return language;
}

}  // namespace kibble
