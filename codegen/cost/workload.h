#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codegen/ir/project.h"

namespace kibble::codegen {

/// Blocks that ran, in the kinds that differ in what they cost.
struct Work {
  double reporters = 0;
  double statements = 0;
  double searches = 0;  // of a list, for an item

  Work& operator+=(const Work& more);
};

/// What a project does, counted by running it in the interpreter.
struct Workload {
  Work load;
  Work early_token;  // in the middle of 64 tokens after a short prompt
  std::map<std::string, Work> early_token_by_part;
  Work late_token;              // at the end of the context
  std::int64_t list_items = 0;  // once loaded
  std::int64_t longest_grown_list = 0;
};

Workload count_work(const ir::Project& project);

}  // namespace kibble::codegen
