#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/target.h"

namespace kibble::fuzz {
namespace {

TEST(Readers, AcceptTheirSamplesAndRefuseDamageWithoutAFault) {
  constexpr int kTries = 40;
  std::mt19937 generator(1);
  for (const Reader& reader : readers()) {
    SCOPED_TRACE(reader.name());
    Target target(reader);
    ASSERT_TRUE(target.accepts(target.seed()));
    int refused = 0;
    for (int i = 0; i < kTries; ++i) {
      std::string damaged = target.seed();
      const std::size_t at = generator() % damaged.size();
      if (i % 4 == 0) {
        damaged.resize(at);
      } else if (i % 2 == 1) {
        damaged = with_hostile_value(damaged, generator);
      } else {
        damaged[at] = static_cast<char>(generator());
      }
      refused += target.accepts(damaged) ? 0 : 1;
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace kibble::fuzz
