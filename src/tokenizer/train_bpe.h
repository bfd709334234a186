#pragma once

#include <span>
#include <string>

#include "tokenizer/alphabet.h"
#include "tokenizer/tokenizer.h"

namespace kibble {

/// The seven special tokens and the 256 bytes that each of kibble's own vocabularies starts with.
/// Refuses a `vocabulary_size` with no room for them.
Vocabulary base_vocabulary(int vocabulary_size);

/// For Scheme::Characters: kUnknown, a space, and as many of the commonest characters as there is room for.
Vocabulary character_vocabulary(std::span<const std::string> documents, int vocabulary_size);

/// Learns merges of bytes or of characters, until the vocabulary is full or no pair occurs twice. The same
/// documents always give the same tokenizer. Up to `character_merges` come first, and join the bytes of each
/// character, the commonest first.
Tokenizer train_bpe(std::span<const std::string> documents, int vocabulary_size,
                    Scheme scheme = Scheme::ByteLevel, int character_merges = 0);

/// How many merges it takes to give each of these characters a token.
int merges_to_join(const Alphabet& alphabet);

}  // namespace kibble
