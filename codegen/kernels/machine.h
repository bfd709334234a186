#pragma once

// What all kernels share. They keep to three rules, which docs/performance.md explains:
//  - A list holds small integers alone or fractions too, and a procedure writes to lists of one kind only.
//  - An index is a whole-number variable plus a constant, so that TurboWarp reads the list without checks.
//  - Sizes are arguments, so that a few procedures run often enough to be optimised.

#include <span>

#include "codegen/kernels/store.h"

namespace kibble::codegen {

inline constexpr const char* kFactors = "factors";

/// Kernels are defined in `sprite` when they are first called. Their vectors are given as places in `memory`
/// or `factors`: a vector at place p is items p + 1, p + 2, ...
struct Machine {
  ir::SpriteBuilder sprite;
  Store integers;  // quantised matrices, in lanes
  Store floats;

  ir::NumberList memory = sprite.numbers("memory");   // activations
  ir::NumberList factors = sprite.numbers(kFactors);  // scales of rows, gains and biases
  ir::NumberList sums = sprite.numbers("sums");  // a product's running sum for each group; 0 between them
  ir::NumberList rounded_inputs = sprite.numbers("rounded inputs");  // a strip's part of the input
  ir::NumberList float_inputs = sprite.numbers("float inputs");
  ir::NumberList input_columns = sprite.numbers("input columns");  // where zeros are skipped

  const Store& store(const Matrix& matrix) const { return matrix.lanes ? integers : floats; }

  const ir::NumberList& inputs(const Matrix& matrix) const {
    return matrix.lanes ? rounded_inputs : float_inputs;
  }

  /// A loop over 1, 2, ..., `count` that holds no other such loop, and calls none.
  void each(const ir::Number& count, const std::function<void(const ir::Number&)>& body) const;

  /// The same kind of loop, along several vectors at once.
  /// `body` gets an index into each, several times a turn.
  template <std::size_t N, class Body>
  void along(const ir::Number& size, const ir::Number (&places)[N], Body body) const {
    walk(size, places, [&](std::span<const ir::Number> at) {
      [&]<std::size_t... I>(std::index_sequence<I...>) { body(at[I]...); }(std::make_index_sequence<N>());
    });
  }

  void walk(const ir::Number& size, std::span<const ir::Number> places,
            const std::function<void(std::span<const ir::Number>)>& body) const;
};

/// Unlike Scratch's `round`, this never gives -0, which is no small integer to JavaScript.
inline ir::Number nearest(const ir::Number& x) { return floor(x + 0.5); }

}  // namespace kibble::codegen
