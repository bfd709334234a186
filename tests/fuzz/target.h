#pragma once

// The readers of the files that users bring, each with a sound file to start from.

#include <random>
#include <span>
#include <string>
#include <string_view>

#include "model/safetensors.h"
#include "support/files.h"

namespace kibble::fuzz {

struct Reader {
  std::string_view sample;  // a file under fixtures/
  void (*read)(const Path& file);
  std::string_view field;  // of a safetensors file's metadata, if only that is to be replaced

  std::string name() const;
};

std::span<const Reader> readers();

/// A copy of a sample's folder, in which the sample can be replaced. A checksum would stop every change at
/// the door, so a field is replaced with the right one, and a whole safetensors header with none.
class Target {
 public:
  explicit Target(const Reader& reader);

  const std::string& seed() const { return seed_; }

  /// Whether the reader accepts the input. Anything but that or a refusal is thrown.
  bool accepts(std::string_view input);

 private:
  std::string file_with(std::string_view input);

  const Reader& reader_;
  TemporaryFolder folder_;
  Path file_;
  std::string seed_;
  Safetensors container_;  // if a field is replaced
  std::string tensors_;    // if a header is
};

/// Puts an extreme, or a value of another type, in the place of one of the text's numbers or strings. Changes
/// of single bytes seldom find those.
std::string with_hostile_value(std::string text, std::mt19937& generator);

}  // namespace kibble::fuzz
