#include "codegen/bench/baselines.h"

#include "apps/cli/player/player.h"
#include "codegen/emit/sb3.h"
#include "tests/support/helpers.h"
#include "tests/support/needs_player.h"

namespace kibble::codegen::baselines {
namespace {

TEST(Baselines, ReallyMultiplyTheMatrixInRealVms) {
  SKIP_WITHOUT_PLAYER();
  constexpr int width = 5;
  const TemporaryFolder folder;
  write_file(folder / "y.sprite3", emit_sprite3(make_project(width, 0.01), kSprite).bytes);
  player::Player player;
  player.load(testing::fixture("projects/counter.json"));
  player.add_sprite(folder / "y.sprite3");
  player.broadcast_and_wait(kPrepare);

  std::vector<double> nibbles;
  for (const double byte : player.numbers("bytes", kSprite)) {
    for (const int shift : {0, 4}) nibbles.push_back(((static_cast<int>(byte) >> shift & 15) ^ 8) - 8);
  }
  const std::vector<double> x = player.numbers("x", kSprite);
  for (const auto& [message, weights] :
       {std::pair(kPlainLoop, player.numbers("w", kSprite)), {kNibbleLoop, nibbles}}) {
    std::vector<double> product(width);
    for (int p = 0; p < width * width; ++p) product[p / width] += x.at(p % width) * weights.at(p);
    player.broadcast_and_wait(message);
    const std::vector<double> y = player.numbers("y", kSprite);
    for (int row = 0; row < width; ++row) EXPECT_NEAR(y.at(row), product[row], 1e-12) << message;
    EXPECT_NE(product, std::vector<double>(width));
    EXPECT_GT(player.number(kRate, kSprite), 0);
  }
}

}  // namespace
}  // namespace kibble::codegen::baselines
