#pragma once

#include "spec/spec.h"
#include "tokenizer/language.h"

namespace kibble {

/// The language of a new model: the tokenizer that the spec names, or else one learnt from the documents, or
/// made-up tokens if there are none. It has at most the spec's vocabulary, unless it is of characters: those
/// all get a token, and the spec must then be fitted. The last argument is `train_bpe`'s.
Language language_for(const Spec& spec, std::span<const std::string> documents, int character_merges = 0);

/// Gives the spec one token for each of the tokenizer's, where its shape allows that.
void fit_vocabulary(Spec& spec, const Language& language);

}  // namespace kibble
