#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "support/json_text.h"

namespace kibble::studio {

/// Requests and messages are JSON objects. web/protocol.js documents each of them.
using Json = nlohmann::ordered_json;

/// The way back to the web page.
class Page {
 public:
  using Receiver = void (*)(const char* json, const char* file, std::size_t file_bytes);

  explicit Page(Receiver receiver) : receiver_(receiver) {}

  /// Sends a message of this type, with a file if the bytes are not empty.
  void send(std::string_view type, Json message = Json::object(), std::string_view file = {}) const {
    message["type"] = type;
    const std::string json = json_text(message);
    receiver_(json.c_str(), file.data(), file.size());
  }

 private:
  Receiver receiver_;
};

}  // namespace kibble::studio
