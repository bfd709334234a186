#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/ir/project.h"

namespace kibble::codegen::selftest {

// A list of the stage: for each check, "pass", or "fail: " and the cause.
inline constexpr const char* kVerdicts = "verdicts";
inline constexpr const char* kPass = "pass";

struct SelfTest {
  struct Entry {
    std::string name;
    std::size_t values;
  };

  ir::Project project;
  std::vector<Entry> checks;  // in the order of the verdicts
};

/// The text of fixtures/selftest/checks.json.
std::string_view own_fixtures();

/// A project that runs the kernels on the fixtures' inputs, and compares each answer with the fixtures' and
/// with the reference's.
SelfTest compile_self_test(std::string_view fixtures = own_fixtures());

}  // namespace kibble::codegen::selftest
