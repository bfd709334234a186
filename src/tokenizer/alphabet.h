#pragma once

#include <set>
#include <string>
#include <string_view>

namespace kibble {

/// U+FFFD, which stands in a reply for whatever is outside the alphabet.
inline constexpr std::string_view kReplacement = "\uFFFD";

/// The characters that a project can read and write. Blocks cannot turn a character into its code or back,
/// so they look each one up.
class Alphabet {
 public:
  using Characters = std::set<std::string, std::less<>>;  // each in UTF-8

  /// Printable ASCII and U+FFFD.
  Alphabet();

  /// Adds the whole characters among these bytes, except U+0008, which Scratch strips from a project.
  void add(std::string_view text);

  const Characters& characters() const { return characters_; }

  /// The text, with U+FFFD for each other character and each broken one.
  std::string substitute(std::string_view text) const;

 private:
  Characters characters_;
};

}  // namespace kibble
