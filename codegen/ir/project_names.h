#pragma once

// The names through which a built project is used from outside. The code generator declares them, and the
// program that plays a project relies on them. docs/project.md describes the globals and the messages, and
// docs/testing.md the engine's state.

namespace kibble {

inline constexpr const char* kEngineSprite = "kibble";
inline constexpr const char* kScreenSprite = "chat";

/// After an error, the status is this text followed by the cause.
inline constexpr const char* kErrorStatus = "error: ";

namespace global {
inline constexpr const char* kPrompt = "kibble_prompt";
inline constexpr const char* kSystem = "kibble_system";
inline constexpr const char* kMaxTokens = "kibble_max_tokens";
inline constexpr const char* kTemperature = "kibble_temperature";
inline constexpr const char* kTopK = "kibble_top_k";
inline constexpr const char* kTopP = "kibble_top_p";
inline constexpr const char* kRepetitionPenalty = "kibble_repetition_penalty";
inline constexpr const char* kSeed = "kibble_seed";
inline constexpr const char* kFrameShare = "kibble_frame_share";
inline constexpr const char* kReply = "kibble_reply";
inline constexpr const char* kTokens = "kibble_tokens";
inline constexpr const char* kStatus = "kibble_status";
inline constexpr const char* kSelfTestResult = "kibble_self_test_result";
inline constexpr const char* kMailbox = "kibble_mailbox";
inline constexpr const char* kChoice = "kibble_choice";
inline constexpr const char* kConfidence = "kibble_confidence";
inline constexpr const char* kSafetyReply = "kibble_safety_reply";
}  // namespace global

/// The items of the list through which the engine's clone reports to its sprite.
namespace mailbox_item {
inline constexpr int kHeartbeat = 1;
inline constexpr int kWorking = 2;
inline constexpr int kLoadProgress = 3;
inline constexpr int kChoices = 4;
inline constexpr int kShownPrompt = 5;
inline constexpr int kLatestJob = 6;          // from the sprite, for a clone that is only just starting
inline constexpr int kLatestTextToLabel = 7;  // likewise
inline constexpr int kCount = 7;
}  // namespace mailbox_item

namespace message {
inline constexpr const char* kLoad = "kibble_load";
inline constexpr const char* kGenerate = "kibble_generate";
inline constexpr const char* kStop = "kibble_stop";
inline constexpr const char* kReset = "kibble_reset";
inline constexpr const char* kUnload = "kibble_unload";
inline constexpr const char* kSelfTest = "kibble_self_test";
inline constexpr const char* kChoose = "kibble_choose";
}  // namespace message

/// The engine sprite's own variables and lists. Another sprite can read the variables with the "of" block.
namespace engine_state {
inline constexpr const char* kLoadProgress = "load progress";  // from 0 to 1
inline constexpr const char* kChoices = "choices";             // tokens chosen in this reply
inline constexpr const char* kLogits = "logits";
inline constexpr const char* kContext = "context";        // the clone's own copy of kibble_tokens
inline constexpr const char* kOwnPrompt = "prompt_text";  // the clone's own copy of kibble_prompt
inline constexpr const char* kOwnReply = "reply_text";    // the clone's own copy of kibble_reply
inline constexpr const char* kContextSize = "context_size";
inline constexpr const char* kActiveParameters = "active_parameters";
inline constexpr const char* kIgnoreEnd = "ignore_end";  // a benchmark sets it, to get replies of one length
inline constexpr const char* kShownPrompt = "shown prompt";  // a story's prompt, cleaned and filtered

// A program that checks a project rebuilds its guard and its character from these. The names have no spaces,
// because goboscript would change those.
inline constexpr const char* kGuardHashes = "guard_hashes";
inline constexpr const char* kLongestPhrase = "guard_longest_phrase";
inline constexpr const char* kReadsAnyScript = "guard_reads_any_script";
inline constexpr const char* kSafetyReply = "safety_reply";
inline constexpr const char* kFacts = "built_in_facts";
inline constexpr const char* kStopText = "stop_text";
}  // namespace engine_state

}  // namespace kibble
