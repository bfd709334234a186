#pragma once

// Learns a BPE tokenizer from text.

#include <span>
#include <string>

#include "tokenizer/alphabet.h"
#include "tokenizer/tokenizer.h"

namespace kibble {

/// The id of <|user|> in every byte-level vocabulary that kibble learns.
inline constexpr int kUserToken = 4;

/// Appends the merge, and the token that it makes.
void add_merge(Vocabulary& vocabulary, const Merge& merge);

/// The seven special tokens and the 256 bytes with which kibble's byte-level vocabularies begin. Refuses a
/// `vocabulary_size` that has no room for them.
Vocabulary base_vocabulary(int vocabulary_size);

/// The initial vocabulary for Scheme::Characters: kUnknown, a space, and as many of the most frequent
/// characters as fit.
Vocabulary character_vocabulary(std::span<const std::string> documents, int vocabulary_size);

/// Learns merges of bytes or of characters until the vocabulary is full or no pair occurs twice. The same
/// documents always give the same tokenizer. The first merges, up to `character_merges` of them, are spent on
/// joining the bytes of multi-byte characters, the most frequent character first.
Tokenizer train_bpe(std::span<const std::string> documents, int vocabulary_size,
                    Scheme scheme = Scheme::ByteLevel, int character_merges = 0);

/// The number of merges that are needed to give each character of the alphabet a token of its own.
int merges_to_join(const Alphabet& alphabet);

}  // namespace kibble
