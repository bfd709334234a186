#include "apps/studio/engine/reading.h"

#include "support/error.h"
#include "trainer/data/data_files.h"
#include "trainer/data/documents.h"

namespace kibble::studio {
namespace {

constexpr std::size_t kChunkBytes = 65'536;

}  // namespace

ReadingOptions reading_options(const Json& request) {
  ReadingOptions options = ReadingOptions::for_training();
  request.at("fields").get_to(options.fields);
  return options;
}

Json read_source(const Json& request) {
  const std::string path = request.at("path");
  const std::int64_t most_bytes = request.at("mostBytes");
  std::int64_t documents = 0;
  std::int64_t chats = 0;
  std::int64_t bytes = 0;
  std::string opening;
  const ChunkVisitor count = [&](const TextChunk& chunk) {
    if (opening.empty()) opening = fmt::format("{:.300}", chunk.text);
    documents += chunk.opens_document ? 1 : 0;
    chats += chunk.turns.empty() ? 0 : 1;
    bytes += std::ssize(chunk.text);
    // A small archive may unpack to far more text than a browser has room for.
    if (bytes > most_bytes) refuse("{}: it holds over {} MB of text", path, most_bytes / 1'000'000);
  };
  const ReadingSummary summary = read_chunks(path, kChunkBytes, count, reading_options(request));
  return {{"documents", documents},
          {"chats", chats},
          {"bytes", bytes},
          {"opening", opening},
          {"maskedContacts", summary.masked_contacts()},
          {"fieldsLeftOut", summary.fields_left_out},
          {"skippedRecords", summary.skipped()},
          {"skippedFiles", skipped_files_notice(path).value_or("")}};
}

}  // namespace kibble::studio
