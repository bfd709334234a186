#include <immintrin.h>

#include "trainer/simd/tiles.h"

namespace kibble::cpu {
namespace {

struct Avx2Line {
  static constexpr int kRows = 4;
  static constexpr bool kGathersHalves = true;

  __m256i low;
  __m256i high;

  static Avx2Line filled(Word word) { return {_mm256_set1_epi32(word), _mm256_set1_epi32(word)}; }

  static Avx2Line load(const Word* words) {
    const auto* halves = reinterpret_cast<const __m256i*>(words);
    return {_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1)};
  }

  void store(Word* words) const {
    auto* halves = reinterpret_cast<__m256i*>(words);
    _mm256_storeu_si256(halves, low);
    _mm256_storeu_si256(halves + 1, high);
  }

  void add_shorts(const Avx2Line& line, Word word) {
    low = _mm256_add_epi32(low, _mm256_madd_epi16(line.low, _mm256_set1_epi32(word)));
    high = _mm256_add_epi32(high, _mm256_madd_epi16(line.high, _mm256_set1_epi32(word)));
    pin();
  }

  void add_bytes(const Avx2Line& line, Word word) {
    low = _mm256_add_epi16(low, _mm256_maddubs_epi16(line.low, _mm256_set1_epi32(word)));
    high = _mm256_add_epi16(high, _mm256_maddubs_epi16(line.high, _mm256_set1_epi32(word)));
    pin();
  }

  void add_gathered(const Avx2Line& line) { add_shorts(line, 0x00010001); }

  /// Or the compiler reorders the additions, runs out of registers, and loses a third of the speed.
  void pin() { asm("" : "+x"(low), "+x"(high)); }
};

}  // namespace

extern constinit const VectorUnit kAvx2 = Tiles<Avx2Line>::unit("AVX2");

}  // namespace kibble::cpu
