#pragma once

#include "codegen/ir/project.h"

/// The two ways to multiply a matrix and a vector that kibble's kernels are measured against.
namespace kibble::codegen::yardsticks {

constexpr const char* kSprite = "yardsticks";

// Messages. `kPrepare` fills the lists; each of the others runs its kernel, and sets the variable `kRate`.
constexpr const char* kPrepare = "prepare the yardsticks";
constexpr const char* kPlainLoop = "time the plain loop";
constexpr const char* kNibbleLoop = "time the nibble loop";

constexpr const char* kRate = "multiply-adds a second";

/// A project with the one sprite. A kernel passes over a square matrix until the seconds are spent.
ir::Project make_project(int width, double seconds);

}  // namespace kibble::codegen::yardsticks
