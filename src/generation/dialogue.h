#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "generation/request.h"
#include "guard/guard.h"
#include "model/model.h"

namespace kibble {

/// When the context is full, the older half of what follows its opening is dropped, and the rest is read
/// again. The opening is the start token, or all before a chat's first user turn, up to this many tokens.
inline int longest_opening(int context) { return context / 2; }

/// Whether the guard finds a distress phrase in the typed text, as the model would read it.
bool states_distress(const Guard& guard, const Language& language, std::string_view typed);

/// A story's prompt is fiction and not a message, so only a chat gives the safety reply.
bool gets_safety_reply(const Guard& guard, const Language& language, std::string_view typed);

/// The safety reply joins the context as the model's own turn, so that the chat can go on from it.
std::vector<int> safety_reply_tokens(const Guard& guard, const Model& model);

/// All of generation but the forward pass: the context, the sampler and the guard, as a project has them. It
/// says which tokens the model has yet to read, and is given the logits that follow them. So one caller can
/// run the model for a single dialogue, and another for hundreds at once.
///
/// A chat model keeps its turns from one reply to the next. Any other starts afresh each time.
class Dialogue {
 public:
  /// A context of 0 is the model's own. The model and the guard must outlive this.
  Dialogue(const Model& model, int context, const Guard& guard);
  ~Dialogue();

  void begin_reply(const Request& request);

  /// Whether the reply needs another token.
  bool is_replying() const;

  /// The tokens that the model must read next, and the position of the first. While it is replying, there is
  /// at least one.
  std::span<const int> unread() const { return std::span(tokens_).subspan(read_); }
  int position() const { return read_; }
  void mark_read(int count) { read_ += count; }

  /// Chooses the next token from the logits that follow all the tokens. The result lasts until the next call.
  Choice choose(std::span<const double> logits);

  Reply finish_reply();

  /// The most tokens that the context can hold before this reply ends.
  int most_tokens() const;

  int context() const { return context_; }

  /// The ids in the context, as `kibble_tokens` holds them.
  const std::vector<int>& tokens() const { return tokens_; }

 private:
  struct Decoder;

  /// Chooses a token while the model thinks.
  int choose_thought(std::span<const double> logits);
  void show(int token);
  void add(int token);
  void add_to_prompt(const std::vector<int>& tokens);

  const Model& model_;
  int context_;
  const Guard& guard_;
  std::vector<int> tokens_;
  int opening_ = 1;
  int read_ = 0;
  Reply reply_;
  std::unique_ptr<Decoder> decoder_;  // null for the safety reply
};

}  // namespace kibble
