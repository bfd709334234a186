#include "convert/huggingface/read_language.h"

#include <algorithm>

#include "convert/huggingface/chat.h"
#include "convert/huggingface/names.h"
#include "support/parse_file.h"

namespace kibble::huggingface {
namespace {

/// The special tokens that the config files name for a role, "bos" or "eos". The one from the tokenizer's
/// config comes first.
std::vector<std::string> named_tokens(const std::string& role, const Tokenizer& tokenizer,
                                      const Settings& tokenizer_config, const Settings& special_tokens,
                                      const Settings& config, const Settings& generation) {
  std::vector<std::string> spellings;
  const auto add = [&](const std::string& spelling) {
    if (tokenizer.special(spelling) && std::ranges::count(spellings, spelling) == 0)
      spellings.push_back(spelling);
  };
  const std::string key = role + "_token";
  const Settings& names = tokenizer_config.has(key) ? tokenizer_config : special_tokens;
  add(names[key].is_object() ? names.inside(key).text("content", "") : names.text(key, ""));
  for (const nlohmann::json& id : (generation.has(key + "_id") ? generation : config)[key + "_id"]) {
    if (id.is_number_unsigned() && id < tokenizer.size()) add(tokenizer.spelling(id.get<int>()));
  }
  return spellings;
}

/// Returns the file that holds the chat template and the template's text, which is empty if there is none.
std::pair<Path, std::string> find_template(const Path& folder, const Settings& tokenizer_config) {
  if (const Path file = folder / kTemplateFile; std::filesystem::exists(file)) return {file, read_file(file)};
  const Path file = folder / kTokenizerConfigFile;
  const nlohmann::json& given = tokenizer_config["chat_template"];
  if (!given.is_array()) return {file, tokenizer_config.text("chat_template", "")};
  for (const nlohmann::json& named : given) {
    if (named.contains("name") && named["name"] == "default" && named.contains("template") &&
        named["template"].is_string())
      return {file, named["template"]};
  }
  tokenizer_config.reject("chat_template", "none of its templates is named default");
}

/// Refuses a chat token that strips the spaces beside it, because transformers would then tokenise a turn
/// differently from kibble.
void refuse_stripping(const Vocabulary& vocabulary, const ChatTemplate& chat) {
  for (const std::string& token :
       {chat.system.token, chat.user.token, chat.assistant.token, chat.end_of_turn}) {
    if (vocabulary.stripping.contains(token))
      refuse("its token {} has {}", token, vocabulary.stripping.at(token));
  }
}

TokenizerFile read_own_tokenizer(const Path& folder) {
  const Path file = folder / kTokenizerFile;
  if (!std::filesystem::exists(file))
    refuse(Remedy::NameTokenizer, "{}: it has no {}", folder.string(), kTokenizerFile);
  return {file, parse_file(file, Tokenizer::from_json)};
}

}  // namespace

Language read_language(const Path& folder, const ImportOptions& options, const Settings& config,
                       const Settings& generation) {
  const TokenizerFile chosen = options.tokenizer ? *options.tokenizer : read_own_tokenizer(folder);
  const Path& file = chosen.path;
  const Tokenizer& tokenizer = chosen.tokenizer;
  if (tokenizer.size() > config.size("vocab_size"))
    config.reject("vocab_size", fmt::format("{} has {} tokens", file.string(), tokenizer.size()));

  const Settings tokenizer_config = Settings::if_present(folder / kTokenizerConfigFile);
  const Settings special_tokens = Settings::if_present(folder / kSpecialTokensFile);
  const bool adds_space = tokenizer.vocabulary().scheme != Scheme::ByteLevel;
  if (tokenizer_config["add_prefix_space"] == !adds_space)
    tokenizer_config.reject("add_prefix_space",
                            fmt::format("{} says otherwise, and kibble follows that", file.string()));
  const std::vector<std::string> starts =
      named_tokens("bos", tokenizer, tokenizer_config, special_tokens, config, generation);
  std::vector<std::string> marks =
      named_tokens("eos", tokenizer, tokenizer_config, special_tokens, config, generation);
  // A model that names only one of the two uses it to separate documents.
  if (marks.empty()) marks = starts;
  if (!marks.empty()) marks.insert(marks.begin(), (starts.empty() ? marks : starts).front());
  Language language = in_file(file.string(), [&] { return adopt_language(tokenizer, marks); });
  if (!options.chat) return language;

  const auto [source, jinja] = find_template(folder, tokenizer_config);
  if (jinja.empty()) return language;
  try {
    language.chat = read_chat_template(jinja, language);
    refuse_stripping(tokenizer.vocabulary(), *language.chat);
  } catch (const UserError& error) {
    refuse(Remedy::ImportWithoutChat, "{}: kibble cannot represent its chat template: {}", source.string(),
           error.what());
  }
  return language;
}

}  // namespace kibble::huggingface
