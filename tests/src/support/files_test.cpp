#include "support/files.h"

#include "tests/support/helpers.h"

namespace kibble {
namespace {

using testing::refuses;

TEST(Files, WriteMakesFoldersAndLeavesNoDraft) {
  const TemporaryFolder folder;
  write_file(folder / "new/file", "old");
  write_file(folder / "new/file", std::string("a\0b", 3));
  EXPECT_EQ(read_file(folder / "new/file"), std::string("a\0b", 3));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "new"), {}), 1);
}

TEST(Files, RefusalsNameTheFileAndTheCause) {
  const TemporaryFolder folder;
  write_file(folder / "blank", "");
  EXPECT_TRUE(refuses([&] { read_file(folder / "absent"); }, "absent: cannot read it: No such file"));
  EXPECT_TRUE(refuses([&] { read_file(folder / "blank"); }, "blank: the file is empty"));
  EXPECT_TRUE(refuses([&] { write_file(folder.path(), "x"); }, "it is a folder"));
  EXPECT_TRUE(refuses([&] { write_file(folder / "new/", "x"); }, "it is a folder"));
  EXPECT_FALSE(exists(folder / "new"));
  EXPECT_TRUE(refuses([&] { write_file(folder / "blank/below", "x"); }, "below: cannot write it"));
}

}  // namespace
}  // namespace kibble
