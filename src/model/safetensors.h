#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kibble {

/// The safetensors container, which model files and checkpoints share.
struct Safetensors {
  struct Entry {
    std::string dtype;  // "U8", "F16", "BF16", "F32", ...
    std::vector<std::int64_t> shape;
    std::string bytes;

    /// `dtype` is "F16" or "F32".
    static Entry from_floats(std::string dtype, std::vector<std::int64_t> shape,
                             std::span<const float> values);

    /// Refuses a dtype other than F16, BF16 and F32.
    std::vector<float> floats() const;
  };

  std::map<std::string, std::string> metadata;
  std::map<std::string, Entry> entries;

  /// Adds a checksum of everything to the metadata.
  std::string serialise() const;

  /// Whether a file that starts with these bytes, kOpeningBytes or more of them, is of this format.
  static bool opens(std::string_view bytes);
  static constexpr std::size_t kOpeningBytes = 9;

  /// Checks the layout, and the checksum if there is one. The caller adds the file's name to a refusal.
  static Safetensors parse(std::string_view bytes);

  /// Refuses a file whose version, under that key, is later.
  void require_version(const std::string& key, int newest) const;

  /// These refuse when it is missing.
  const std::string& field(const std::string& key) const;
  const Entry& entry(const std::string& name, std::string_view dtype,
                     const std::vector<std::int64_t>& shape) const;
  std::vector<float> finite_floats(const std::string& name, std::string_view dtype,
                                   const std::vector<std::int64_t>& shape) const;
};

}  // namespace kibble
