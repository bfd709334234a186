#include "convert/huggingface/chat.h"

#include <nlohmann/json.hpp>

#include "convert/huggingface/jinja.h"
#include "support/error.h"
#include "support/json_text.h"

namespace kibble::huggingface {
namespace {

using nlohmann::json;
using Roles = std::vector<std::string>;

std::string probe_text(std::size_t turn) { return fmt::format("Text of\nturn {}", turn); }

/// Renders a sample conversation with these roles, up to where the next reply begins.
std::string lay_out(std::string_view jinja, const Roles& roles, const Language& language) {
  json messages = json::array();
  for (const std::string& role : roles)
    messages.push_back({{"role", role}, {"content", probe_text(messages.size())}});
  return render_jinja(jinja, {{"messages", messages},
                              {"add_generation_prompt", true},
                              {"tools", nullptr},
                              {"documents", nullptr},
                              {"bos_token", language.tokenizer.spelling(language.start_token())},
                              {"eos_token", language.tokenizer.spelling(language.end_token())}});
}

/// Splits the text at its special tokens. Each part has the token, and the text that follows it as its
/// heading.
std::vector<ChatTemplate::Role> cut_at_special_tokens(std::string_view text, const Tokenizer& tokenizer) {
  std::vector<std::string_view> specials;
  for (const Token& token : tokenizer.vocabulary().tokens) {
    if (token.kind == Token::Kind::Special) specials.push_back(token.spelling);
  }
  std::vector<ChatTemplate::Role> parts;
  while (!text.empty()) {
    std::string_view longest;
    for (const std::string_view special : specials) {
      if (special.size() > longest.size() && text.starts_with(special)) longest = special;
    }
    if (!longest.empty()) {
      parts.push_back({std::string(longest), ""});
    } else if (parts.empty()) {
      refuse("it does not open a turn with a special token");
    } else {
      parts.back().heading += text.front();
    }
    text.remove_prefix(std::max<std::size_t>(longest.size(), 1));
  }
  return parts;
}

std::string as_literal(const std::string& text) { return json_text(json(text)); }

}  // namespace

ChatTemplate read_chat_template(std::string_view jinja, const Language& language) {
  if (language.tokenizer.vocabulary().reuses_space)
    refuse("its Metaspace tokenizer may read the text after a special token in another way");
  constexpr std::size_t kParts = 5;  // system, its end, user, its end, assistant
  const std::string sample = lay_out(jinja, {"system", "user"}, language);
  std::vector<ChatTemplate::Role> parts = cut_at_special_tokens(sample, language.tokenizer);
  if (parts.size() != kParts && parts.size() != kParts + 1)
    refuse("it does not put a special token before and after each turn, but gives {:.200}",
           as_literal(sample));

  const bool after_start_token = parts.size() > kParts;
  if (after_start_token) parts.erase(parts.begin());
  const auto role = [&](std::size_t turn) {
    const auto& [token, text] = parts[2 * turn];
    return ChatTemplate::Role{token, text.substr(0, text.find(probe_text(turn)))};
  };
  ChatTemplate chat{role(0), role(1), parts[4], parts[1].token, parts[1].heading, after_start_token};
  const auto unprompted = cut_at_special_tokens(lay_out(jinja, {"user"}, language), language.tokenizer);
  if (unprompted.size() >= kParts) {
    const std::string& turn = unprompted[unprompted.size() - kParts].heading;
    if (turn.starts_with(chat.system.heading)) chat.default_system = turn.substr(chat.system.heading.size());
  }

  const std::string own = write_chat_template(chat, language);
  for (Roles roles : {Roles{}, Roles{"system"}}) {
    for (int exchange = 0; exchange < 3; ++exchange, roles.emplace_back("assistant")) {
      roles.emplace_back("user");
      if (const std::string theirs = lay_out(jinja, roles, language); theirs != lay_out(own, roles, language))
        refuse("it does not lay out all turns alike, but gives {:.400}", as_literal(theirs));
    }
  }
  return chat;
}

std::string write_chat_template(const ChatTemplate& chat, const Language& language) {
  const auto print = [](const std::string& text) { return "{{ " + as_literal(text) + " }}"; };
  const auto opening = [&](const ChatTemplate::Role& role) { return print(role.token + role.heading); };
  const std::string closing = print(chat.end_of_turn + chat.separator);

  std::string jinja;
  if (chat.after_start_token) jinja += print(language.tokenizer.spelling(language.start_token()));
  if (!chat.default_system.empty()) {
    jinja += "{% if messages[0].role != 'system' %}" + opening(chat.system) + print(chat.default_system) +
             closing + "{% endif %}";
  }
  jinja += "{% for message in messages %}";
  jinja += "{% if message.role == 'system' %}" + opening(chat.system);
  jinja += "{% elif message.role == 'user' %}" + opening(chat.user);
  jinja += "{% else %}" + opening(chat.assistant) + "{% endif %}";
  jinja += "{{ message.content }}" + closing + "{% endfor %}";
  return jinja + "{% if add_generation_prompt %}" + opening(chat.assistant) + "{% endif %}";
}

}  // namespace kibble::huggingface
