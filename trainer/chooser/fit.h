#pragma once

#include <span>
#include <string>
#include <vector>

#include "chooser/chooser.h"
#include "trainer/chooser/labelled_texts.h"
#include "trainer/chooser/report.h"
#include "trainer/chooser/word_vectors.h"

namespace kibble {

struct FittedChooser {
  Chooser chooser;
  std::vector<int> examples;  // the number of different examples of each label
  int unreadable = 0;         // examples that were left out, because the model knows none of their characters
  int shortened = 0;          // examples whose end the model did not read
  /// From leave-one-out cross-validation. It passes over an example that is the only one of its label.
  ChooserReport report;
};

/// Fits a chooser to the examples, without changing the model. Labels that differ only in the case of their
/// ASCII letters are one label, as they are for Scratch's `=` block, and a repeated example counts once.
FittedChooser fit_chooser(const Model& model, WordVectors word_vectors,
                          std::span<const LabelledText> examples);

/// Scores a chooser on other examples. Refuses one whose label the chooser lacks.
ChooserReport score_chooser(const Model& model, const Chooser& chooser,
                            std::span<const LabelledText> examples);

}  // namespace kibble
