#include "apps/cli/player/player.h"

#include <cmath>

#include "tests/support/helpers.h"
#include "tests/support/needs_player.h"

namespace kibble::player {
namespace {

TEST(Player, CarriesValuesExactlyAndTextAsTextInRealVms) {
  SKIP_WITHOUT_PLAYER();
  Player player({.vm = Vm::Scratch});
  player.load(testing::fixture("projects/counter.json"));
  EXPECT_TRUE(player.has_sprite("Counter"));

  const std::string awkward = "\"; $(é) \n\\ 🐈";
  player.set("word", awkward);
  EXPECT_EQ(player.text("word"), awkward);
  EXPECT_TRUE(std::isnan(player.number("word")));

  player.set("total", 0.1);
  player.set("times", 2.0);
  player.watch("total", "", "seen");
  player.broadcast_and_wait("count");
  const std::vector<Snapshot> snapshots = player.snapshots("total");
  ASSERT_EQ(snapshots.size(), 2U);
  EXPECT_EQ(snapshots[1].value, 0.1 + 1 + 1);
  EXPECT_EQ(snapshots[1].items, std::vector{0.1 + 1});

  EXPECT_TRUE(testing::refuses([&] { player.numbers("nothing"); }, "no list \"nothing\""));
}

}  // namespace
}  // namespace kibble::player
