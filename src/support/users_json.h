#pragma once

// JSON in a user's file, where any depth and any number may stand.

#include <limits>
#include <nlohmann/json.hpp>
#include <string_view>

#include "support/error.h"
#include "support/whole_number.h"

namespace kibble {

/// Follows a JSON text, and refuses one that nests too deep. nlohmann copies and prints by recursion, and
/// takes some fifty bytes for each bracket.
class JsonNesting {
 public:
  void follow(char next) {
    if (in_string_) {
      in_string_ = escaped_ || next != '"';
      escaped_ = !escaped_ && next == '\\';
    } else if (next == '"') {
      in_string_ = true;
    } else if (next == '[' || next == '{') {
      if (++depth_ > kDeepest) refuse("it nests more than {} deep", kDeepest);
    } else if ((next == ']' || next == '}') && depth_ > 0) {
      --depth_;
    }
  }

  bool in_string() const { return in_string_; }
  bool is_open() const { return in_string_ || depth_ > 0; }

 private:
  static constexpr int kDeepest = 32;

  int depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

/// Refuses what nests too deep. Other faults are thrown as nlohmann's exceptions.
inline nlohmann::json parse_users_json(std::string_view text) {
  JsonNesting nesting;
  for (const char next : text) nesting.follow(next);
  return nlohmann::json::parse(text);
}

/// The message for a user: without nlohmann's "[json.exception...]", and short, as it may quote a whole file.
inline std::string cause_of(const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  return fmt::format("{:.200}", message.substr(message.find("] ") + 2));
}

/// A field that must be a number from `lowest` to `highest`, and whole if `Number` is.
template <class Number>
Number number_field(const nlohmann::json& object, const char* key, Number lowest = 0,
                    Number highest = std::numeric_limits<Number>::max()) {
  const nlohmann::json& value = object.at(key);
  Number number{};
  if constexpr (std::integral<Number>) {
    number = in_file(key, [&] { return whole_number<Number>(value); });
  } else {
    number = value.get<Number>();
  }
  if (number < lowest || number > highest) refuse("its {} of {} is out of range", key, number);
  return number;
}

}  // namespace kibble
