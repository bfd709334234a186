#pragma once

// Which files are data, and of what format.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace kibble {

enum class DataFormat : std::uint8_t { Text, Json, Csv };

/// By its extension.
std::optional<DataFormat> data_format(const Path& path);

/// Its name in lower case, without ".gz".
Path plain_name(const Path& path);

/// The file itself, or the data files under a folder.
std::vector<Path> data_files(const Path& path);

/// A line that counts the other files under a folder by their kinds, if it has any. Hidden files, models and
/// what a training run leaves do not count.
std::optional<std::string> skipped_files_notice(const Path& path);

/// The log of a training run, which is not taken for data when it lies in a folder of data.
inline constexpr std::string_view kTrainingLogName = "training-log.csv";

}  // namespace kibble
