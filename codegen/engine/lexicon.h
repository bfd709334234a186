#pragma once

#include "chooser/lexicon.h"
#include "codegen/kernels/vectors.h"
#include "codegen/text/text_blocks.h"

namespace kibble::codegen {

/// `lexicon_words` and `lexicon_scores` as blocks. The procedure reads the prompt that `text` encoded last,
/// and writes one number for each label to `scores`, which must hold zeros.
ir::Callable define_score_words(const KernelContext& kernels, const TextBlocks& text, const Lexicon& lexicon,
                                int scores, int labels);

}  // namespace kibble::codegen
