#pragma once

// Zero-shot tasks, posed as lm-evaluation-harness poses them. docs/evaluation.md lists the prompts.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trainer/data/records.h"

namespace kibble {

/// The model scores a space and the continuation, after the context.
struct Alternative {
  std::string context;
  std::string continuation;
};

struct TaskItem {
  std::vector<Alternative> alternatives;
  int answer = 0;
};

struct Task {
  enum class Scoring : std::uint8_t {
    Choice,            // the likeliest alternative is the model's answer
    NormalisedChoice,  // the same, and again by likelihood for each character
    Completion,        // there is one alternative, which the model must write when greedy
  };

  /// How it is published. A file of JSON records will do for any.
  enum class Layout : std::uint8_t {
    Records,
    Passages,     // a text file with one to a line
    LabelsApart,  // records without answers, and a file of 0s and 1s
    Subjects,     // a folder with a table for each subject
  };

  std::string_view name;
  Scoring scoring;

  /// Refuses another task's record.
  TaskItem (*item_of)(const Record&);

  Layout layout = Layout::Records;
};

/// By kibble's name or the harness's, in any case. Refuses an unknown one.
const Task& find_task(std::string_view name);

/// Parted by commas.
std::string task_names();

}  // namespace kibble
