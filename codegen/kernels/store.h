#pragma once

// Where matrices lie while a project runs.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "codegen/ir/builder.h"
#include "quant/lanes.h"

namespace kibble::codegen {

/// Past this, Scratch's `add` does nothing, and says nothing. TurboWarp has no limit.
inline constexpr int kScratchListItems = 200'000;

/// The part of a matrix that one turn of the innermost loop multiplies. Its groups share their reads of the
/// input, so a larger tile is faster, and takes more blocks.
struct Tile {
  int columns = 32;  // a divisor of kSpanUnit
  int groups = 4;    // of rows, one row to a lane

  int items() const { return columns * groups; }
};

/// A range of places, cut into lists (banks) where Scratch limits a list's length. Places count from 0.
struct Store {
  std::string name;
  Tile tile;
  int bank_size = 0;
  int size = 0;

  int banks() const;
  std::string bank_name(int bank) const;

  /// The first place from `place` on where `items` fit into one bank.
  int fit(int place, int items) const;

  /// The same rule in blocks.
  void emit_fit(const ir::NumberVariable& place, const ir::Number& items) const;

  /// Emits `use` for each bank, under conditions that pick the one with `place`. `use` gets the place in it.
  void with_bank(const ir::Number& place, const std::function<void(int bank, const ir::Number&)>& use) const;
};

/// A matrix lies as strips of `tile.columns` columns. A strip holds its groups in turn, and is never cut by
/// the end of a bank. Rows and columns are padded to whole tiles.
struct Matrix {
  std::optional<Lanes> lanes;  // none for floats, one row to a group
  Rounding rounding;
  Tile tile;
  int rows = 0;
  int columns = 0;

  int lane_count() const { return lanes ? lanes->count : 1; }
  int tile_rows() const { return lane_count() * tile.groups; }
  int tiles() const;
  int strips() const;
  int strip_items() const { return tiles() * tile.items(); }
};

/// Kernels write whole tiles of rows, so this many items after a vector, and after its scales, must be spare.
inline constexpr int kRowSlack = 16;

}  // namespace kibble::codegen
