#pragma once

#include <cstdint>
#include <vector>

#include "model/model.h"
#include "trainer/backend.h"
#include "trainer/data/corpus.h"
#include "trainer/run/recipe.h"

namespace kibble {

/// The quick check during a run: the loss that training minimises, on the start of the validation text.
class Validation {
 public:
  Validation(const Corpus& corpus, const Spec& spec, const Language& language, const Recipe& recipe);

  /// In nats a token.
  double loss(Backend& backend) const;

  /// Enough to show that the weights still give numbers.
  double first_batch_loss(Backend& backend) const { return backend.total_loss(batches_.at(0)); }

  /// Runs the packed model on a few tokens, so that the reference refuses it if it overflows.
  void run_first_tokens(const Model& model) const;

  /// Steps between checks: often enough to catch a small text's best moment, yet a small part of the time.
  std::int64_t interval(std::int64_t training_tokens) const;

 private:
  std::vector<Batch> batches_;
  std::int64_t tokens_ = 0;
  std::int64_t step_tokens_;
};

/// What `kibble eval` gives for the whole validation text.
double validation_bits_per_byte(const Model& model, const Corpus& corpus);

}  // namespace kibble
