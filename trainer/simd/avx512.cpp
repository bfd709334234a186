#include <immintrin.h>

#include "trainer/simd/tiles.h"

namespace kibble::cpu {
namespace {

struct Avx512Line {
  static constexpr int kRows = 8;
  static constexpr bool kGathersHalves = false;

  __m512i lanes;

  static Avx512Line filled(Word word) { return {_mm512_set1_epi32(word)}; }
  static Avx512Line load(const Word* words) { return {_mm512_loadu_si512(words)}; }
  void store(Word* words) const { _mm512_storeu_si512(words, lanes); }

  void add_shorts(const Avx512Line& line, Word word) {
    lanes = _mm512_dpwssd_epi32(lanes, line.lanes, filled(word).lanes);
  }

  void add_bytes(const Avx512Line& line, Word word) {
    lanes = _mm512_dpbusd_epi32(lanes, line.lanes, filled(word).lanes);
  }

  void add_gathered(const Avx512Line& line) { lanes = _mm512_add_epi32(lanes, line.lanes); }
};

}  // namespace

extern constinit const VectorUnit kAvx512 = Tiles<Avx512Line>::unit("AVX512");

}  // namespace kibble::cpu
