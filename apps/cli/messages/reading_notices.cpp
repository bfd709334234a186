#include "apps/cli/messages/reading_notices.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "support/wording.h"
#include "trainer/data/data_files.h"

namespace kibble::cli {

std::vector<std::string> reading_notices(const Path& path, const ReadingSummary& summary) {
  std::vector<std::string> notices;
  if (auto notice = skipped_files_notice(path)) notices.push_back(std::move(*notice));
  if (const std::string skipped = summary.skipped(); !skipped.empty())
    notices.push_back(fmt::format("Skipped {} in {}.", skipped, path.string()));
  if (const std::set<std::string>& fields = summary.fields_left_out; !fields.empty()) {
    notices.push_back(fmt::format(
        "Left out the text under \"{:.60}\"{} in {}. To choose what is read, name the fields with --field.",
        on_one_line(*fields.begin()),
        fields.size() > 1 ? " and " + counted(std::ssize(fields) - 1, "other field") : "", path.string()));
  }
  if (summary.joined_lines > 0) {
    notices.push_back(fmt::format("Joined {} of wrapped prose. To learn the line breaks, add --keep-lines.",
                                  counted(summary.joined_lines, "line")));
  }
  if (summary.masked_contacts() > 0) {
    notices.push_back(fmt::format("Masked {} e-mail address{} and {}. To learn them, add --keep-contacts.",
                                  with_commas(summary.email_addresses),
                                  summary.email_addresses == 1 ? "" : "es",
                                  counted(summary.phone_numbers, "phone number")));
  }
  return notices;
}

}  // namespace kibble::cli
