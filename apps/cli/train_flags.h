#pragma once

// The flags of `kibble train`.

#include <optional>
#include <string>
#include <vector>

#include "apps/cli/command.h"
#include "trainer/data/reading.h"
#include "trainer/recipe/settings.h"

namespace kibble::cli {

struct TrainFlags {
  std::optional<std::string> spec;
  std::optional<std::string> from;
  std::vector<std::string> data;
  std::optional<std::string> valid;
  std::vector<std::string> fields;
  bool keep_contacts = false;
  bool keep_lines = false;
  std::string output;
  bool resume = false;
  bool overwrite = false;
  bool profile = false;
  bool json = false;

  /// Most flags are parsed straight into this. The ones below have other types, and `settings` converts them.
  TrainingSettings parsed;
  std::optional<double> minutes;
  std::optional<std::int64_t> steps;
  std::optional<std::int64_t> tokens;
  std::vector<double> mix;
  bool by_heart = false;
  bool no_by_heart = false;
  std::optional<std::string> optimiser;
  std::optional<std::string> trainable;
  std::optional<std::string> precision;
  std::optional<std::string> schedule;
  std::optional<std::string> device;

  ReadingOptions reading() const;
  TrainingSettings settings() const;
};

void add_train_flags(Command command, TrainFlags& flags);

/// The flag that gives a setting, or a few words for a setting that has no single flag.
const char* flag_of(Setting setting);

}  // namespace kibble::cli
