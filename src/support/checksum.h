#pragma once

#include <string>
#include <string_view>

namespace kibble {

/// zlib's CRC-32 in eight hex digits, to tell a file that kibble wrote from one that was changed since.
std::string checksum(std::string_view bytes);

}  // namespace kibble
