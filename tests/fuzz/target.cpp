#include "tests/fuzz/target.h"

#include <utf8.h>

#include <array>
#include <cstring>
#include <fstream>

#include "support/error.h"
#include "tests/support/helpers.h"

namespace kibble::fuzz {

std::string Reader::name() const { return fmt::format("{}{}{}", sample, field.empty() ? "" : "/", field); }

Target::Target(const Reader& reader) : reader_(reader) {
  const Path sample = testing::fixture(reader.sample);
  std::filesystem::copy(sample.parent_path(), folder_.path());
  file_ = folder_ / sample.filename();
  seed_ = read_file(file_);
  if (!reader.field.empty()) {
    container_ = Safetensors::parse(seed_);
    seed_ = container_.field(std::string(reader.field));
  } else if (file_.extension() == ".safetensors") {
    std::uint64_t length = 0;
    std::memcpy(&length, seed_.data(), sizeof length);
    tensors_ = seed_.substr(sizeof length + length);
    seed_ = seed_.substr(sizeof length, length);
    if (const std::size_t key = seed_.find("crc32"); key != std::string::npos) seed_[key] = 'x';
  }
}

std::string Target::file_with(std::string_view input) {
  if (!reader_.field.empty()) {
    container_.metadata[std::string(reader_.field)] = utf8::replace_invalid(input);
    return container_.serialise();
  }
  const std::uint64_t length = input.size();
  const std::string prefix(reinterpret_cast<const char*>(&length), tensors_.empty() ? 0 : sizeof length);
  return prefix + std::string(input) + tensors_;
}

bool Target::accepts(std::string_view input) {
  std::filesystem::remove(file_);  // ext4 would wait for the disk each time a file is written over
  std::ofstream(file_, std::ios::binary) << file_with(input);
  try {
    reader_.read(file_);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

std::string with_hostile_value(std::string text, std::mt19937& generator) {
  constexpr std::array kValues{"0",          "-1",          "1",          "0.5",
                               "8191",       "262144",      "16777216",   "2147483647",
                               "2147483648", "-2147483648", "4294967297", "1e-300",
                               "1e38",       "1e308",       "-1e308",     "9223372036854775807",
                               "null",       "true",        "[]",         "[[0]]",
                               "{}",         "\"\"",        "\"0\"",      "\"\\u0000\""};
  const bool is_number = generator() % 3 != 0;
  const char* opening = is_number ? "-0123456789" : "\"";
  std::size_t start = text.find_first_of(opening, generator() % (text.size() + 1));
  if (start == std::string::npos) start = text.find_first_of(opening);
  if (start == std::string::npos) return text;
  const std::size_t end =
      is_number ? text.find_first_not_of("0123456789.", start + 1) : text.find('"', start + 1) + 1;
  return text.replace(start, end - start, kValues[generator() % kValues.size()]);
}

}  // namespace kibble::fuzz
