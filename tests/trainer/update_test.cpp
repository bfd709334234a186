#include "trainer/cpu/update.h"

#include <gtest/gtest.h>

#include <numbers>
#include <vector>

#include "trainer/hash.h"

namespace kibble::testing {
namespace {

TEST(Muon, TakesEachSingularValueThroughItsRoundsOnEitherSide) {
  constexpr int kSide = 75;  // more than two strips of a symmetric product
  const auto singular = [](int i) { return 0.1 + uniform(1, i); };
  // Rows of a cosine transform, which are orthonormal, turned by another so that no product is diagonal.
  const auto basis = [](int k, int i, int size) {
    return std::sqrt(2.0 / size) * std::cos(std::numbers::pi * (k + 0.5) * (i + 0.5) / size);
  };
  double squares = 0;
  for (int k = 0; k < kSide; ++k) squares += singular(k) * singular(k);

  for (const auto& [rows, columns] : {std::pair(kSide, 90), std::pair(90, kSide)}) {
    std::vector<float> gradient(rows * columns);
    std::vector<double> wanted(gradient.size());
    for (int k = 0; k < kSide; ++k) {
      double s = singular(k) / std::sqrt(squares);
      for (const auto [a, b, c] : Muon::kRounds) s *= a + b * s * s + c * s * s * s * s;
      for (int i = 0; i < rows * columns; ++i) {
        const double direction = basis(k, i / columns, rows) * basis(k, i % columns, columns);
        gradient[i] += static_cast<float>(singular(k) * direction);
        wanted[i] -= s * direction;
      }
    }
    std::vector<float> weights(gradient.size());
    std::vector<float> momentum(gradient.size());
    cpu::apply_muon({.keep = 1, .rate = 1}, 1,
                    {{weights.data(), rows, columns}, gradient.data(), momentum.data()});
    for (std::size_t i = 0; i < weights.size(); ++i) ASSERT_NEAR(weights[i], wanted[i], 1e-4) << i;
  }
}

}  // namespace
}  // namespace kibble::testing
