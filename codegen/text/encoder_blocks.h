#pragma once

#include <string_view>

#include "codegen/text/alphabet_blocks.h"
#include "codegen/text/merge_blocks.h"

namespace kibble::codegen {

/// Tokenizer::encode in blocks. A text is read into lists of numbers, one item a character, and then cut up.
class EncoderBlocks {
 public:
  EncoderBlocks(ir::SpriteBuilder engine, Tokenizer tokenizer, const AlphabetBlocks& alphabet,
                const ir::NumberList& output);

  /// Emits the blocks that add the tokens of `heading` + `text` to the output.
  /// Only `text` is held to the alphabet.
  void encode(std::string_view heading, const ir::Text& text) const;

  /// Emits the blocks that empty the working lists, which the stop sign may have left half full.
  void clear() const;

 private:
  bool is_byte_level() const { return tokenizer_.vocabulary().scheme == Scheme::ByteLevel; }

  /// What cutting must know of a character: its kind if merging starts from bytes, else its token.
  double trait(std::string_view character) const;

  ir::Callable define_read(const AlphabetBlocks& alphabet) const;
  ir::Callable define_add_bytes() const;
  ir::Callable define_find_word_end(const ir::NumberVariable& end) const;
  void encode_words() const;
  void encode_sentence() const;

  ir::SpriteBuilder engine_;
  Tokenizer tokenizer_;
  ir::NumberList codes_;
  ir::NumberList traits_;
  ir::NumberVariable position_;
  MergeBlocks merger_;
  ir::Callable tokenise_;
};

}  // namespace kibble::codegen
