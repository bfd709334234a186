#pragma once

// Stands in for the file of this name. The layouts agree with CUTLASS's traits for these instructions.

#include <cuda_runtime.h>

#include <array>
#include <cstdint>

#include "tests/cuda/emulator/card.h"

namespace kibble::cuda {

constexpr bool kHasBf16 = true;

template <class Layout>
Layout& shared() {
  static_assert(sizeof(Layout) <= emulator::kSharedBytes);
  return *static_cast<Layout*>(emulator::shared_memory());
}

inline std::uint32_t bf16_pair(float low, float high) {
  return emulator::to_bf16(low) | std::uint32_t{emulator::to_bf16(high)} << 16U;
}

template <bool kTransposed>
void load_matrices(std::uint32_t (&to)[4], const void* row) {
  emulator::require(emulator::is_shared(row) && reinterpret_cast<std::uintptr_t>(row) % 16 == 0,
                    "ldmatrix needs rows in shared memory, aligned to 16 bytes");
  const auto& rows = emulator::exchange(*static_cast<const std::array<std::uint16_t, 8>*>(row));
  const unsigned r = threadIdx.x % 32 / 4;
  const unsigned c = threadIdx.x % 4 * 2;
  for (unsigned m = 0; m < 4; ++m) {
    const auto at = [&](unsigned column) {
      return kTransposed ? rows[8 * m + column][r] : rows[8 * m + r][column];
    };
    to[m] = at(c) | std::uint32_t{at(c + 1)} << 16U;
  }
}

inline void multiply_add(float (&sums)[4], const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1) {
  struct Fragments {
    std::array<std::uint16_t, 8> a;
    std::array<std::uint16_t, 4> b;
  };
  const auto own = std::bit_cast<Fragments>(std::array{a[0], a[1], a[2], a[3], b0, b1});
  const auto& lanes = emulator::exchange(own);
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned row = threadIdx.x % 32 / 4 + i / 2 * 8;
    const unsigned column = threadIdx.x % 4 * 2 + i % 2;
#pragma GCC unroll 16
    for (unsigned k = 0; k < 16; ++k) {
      sums[i] += emulator::from_bf16(lanes[row % 8 * 4 + k % 8 / 2].a[k % 2 + row / 8 * 2 + k / 8 * 4]) *
                 emulator::from_bf16(lanes[column * 4 + k % 8 / 2].b[k % 2 + k / 8 * 2]);
    }
  }
}

}  // namespace kibble::cuda
