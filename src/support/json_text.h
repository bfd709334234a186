#pragma once

#include <string>

namespace kibble {

/// Writes one of nlohmann's JSON values on one line. Bytes that are not valid UTF-8, as the name of a file or
/// a model's reply may have, become U+FFFD instead of causing an exception.
template <class Json>
std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kibble
