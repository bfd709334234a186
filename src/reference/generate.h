#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "guard/lists.h"
#include "model/model.h"

namespace kibble {

struct Request {
  std::string prompt;
  std::string system;
  Decoding decoding;
  std::int64_t seed = 0;
};

struct Reply {
  std::string text;
  std::vector<int> prompt_tokens;  // as fed, with any start token or template
  std::vector<int> tokens;         // without the end token
};

/// One choice of a token, the end token included.
struct Choice {
  int token;
  std::span<const double> logits;  // that it was chosen from, after the repetition penalty
  std::string_view text;           // that may be shown now; the guard holds an unfinished word back
};

/// To make room in a full context, the older half of what follows its opening is dropped, and the rest is
/// read again. The opening is the start token, or all before a chat's first user turn, up to this many
/// tokens.
inline int longest_opening(int context) { return context / 2; }

bool gets_safety_reply(const Guard& guard, const Language& language, std::string_view typed);

/// The safety reply joins the context as the model's own turn, so that the chat can go on from it.
std::vector<int> safety_reply_tokens(const Guard& guard, const Language& language);

/// What a generated project does for `kibble_generate`, natively. A chat model holds turns from one reply to
/// the next; any other starts afresh each time.
class Conversation {
 public:
  /// A context of 0 is the model's own.
  explicit Conversation(const Model& model, int context = 0, Guard guard = standard_guard());
  ~Conversation();

  Reply reply(const Request& request, const std::function<void(const Choice&)>& observe = {});

  /// The ids in the context, as `kibble_tokens` holds them.
  const std::vector<int>& tokens() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kibble
