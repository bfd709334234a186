#pragma once

#include <string>

namespace kibble {

/// How a conversation is laid out. A turn is its role's token and heading, its text, `end_of_turn` and
/// `separator`. Tokens are special ones, named by their spelling. The defaults are kibble's own template.
struct ChatTemplate {
  struct Role {
    std::string token;
    std::string heading = "\n";
  };

  Role system{"<|system|>"};
  Role user{"<|user|>"};
  Role assistant{"<|assistant|>"};
  std::string end_of_turn = "<|eot|>";
  std::string separator = "\n";
  bool after_start_token = true;
  std::string default_system;  // the system turn of a conversation that is given none
};

}  // namespace kibble
