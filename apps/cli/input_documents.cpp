#include "apps/cli/input_documents.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "apps/cli/messages/reading_notices.h"
#include "apps/cli/overwriting.h"
#include "trainer/data/data_files.h"
#include "trainer/data/documents.h"

namespace kibble::cli {

void add_field_option(Command command, std::vector<std::string>& fields) {
  command.option("--field", fields,
                 "The columns or JSON fields of the data that hold the text, at any depth; question=NAME and "
                 "answer=NAME make chats (default: those with a usual name, such as text)");
}

std::vector<std::string> read_input_documents(const std::vector<std::string>& paths,
                                              const std::vector<std::string>& fields, const Path& output) {
  const ReadingOptions options{.fields = fields};
  std::vector<std::string> documents;
  std::set<std::string> fields_found;
  for (const std::string& path : paths) {
    for (const Path& file : data_files(path)) refuse_overwriting(file, output);
    ReadingSummary summary;
    keeping_fields(options, fields_found, [&] {
      summary = read_chunks(
          path, kWholeDocuments, [&](TextChunk chunk) { documents.push_back(std::move(chunk.text)); },
          options);
    });
    for (const std::string& notice : reading_notices(path, summary)) fmt::print(stderr, "{}\n", notice);
    fields_found.merge(summary.fields_found);
  }
  require_fields_found(options, fields_found);
  return documents;
}

}  // namespace kibble::cli
