#pragma once

// Fine-tuning makes a model forget what it is not reminded of, so the shipped chat models rehearse the data
// that taught them to send a child in distress to a grown-up.

#include "tokenizer/language.h"
#include "trainer/data/token_file.h"

namespace kibble {

/// Whether a model is a shipped chat model or was fine-tuned from one, which its tokenizer shows.
bool descends_from_shipped_chat_model(const Language& language);

/// The exchanges of models/recipe/safety/, tokenised into `path`.
TokenFile safety_replay_tokens(const Path& path, const Language& language, const TokenizerContract& contract);

}  // namespace kibble
