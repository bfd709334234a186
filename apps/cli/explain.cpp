#include "review/explain.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/spec_review.h"
#include "support/wording.h"

namespace kibble::cli {
namespace {

struct ExplainOptions {
  std::string source;
  bool json = false;
};

Json shares_json(const std::vector<spec::Share>& shares) {
  Json list = Json::array();
  for (const auto& [name, description, parameters, bytes] : shares) {
    list.push_back(
        {{"name", name}, {"description", description}, {"parameters", parameters}, {"bytes", bytes}});
  }
  return list;
}

void print_table(std::string_view heading, const std::vector<spec::Share>& shares) {
  fmt::print("\n{:<15}{:>16}{:>16}\n", heading, "Parameters", "Bytes");
  for (const auto& [name, description, parameters, bytes] : shares) {
    fmt::print("{:<15} {:>15} {:>15}  {}\n", name, with_commas(parameters), with_commas(bytes), description);
  }
}

void run_explain(const ExplainOptions& options) {
  const spec::Review review = review_source(options.source);
  review.diagnostics.refuse_if_errors();
  const Spec& spec = review.spec;
  const auto parts = spec::shares_by_part(spec, review.outline);
  const auto roles = spec::shares_by_role(review.outline);
  if (options.json) {
    Json object = review_json(review);
    object.update({{"parts", shares_json(parts)}, {"roles", shares_json(roles)}});
    return print_json(object);
  }
  print_remarks(review);
  fmt::print("{}, {} bytes of weights\n", headline(review), with_commas(spec::weight_bytes(review.outline)));
  fmt::print("Context {}; {} heads of width {}, {} for keys and values\n", spec.context, spec.heads,
             spec.head_width(), spec.kv_heads);
  // A spec with any other number of phases has just been warned about.
  if (spec.phases.size() == 2) fmt::print("{}\n", spec::describe_thinking(spec));
  print_table("Part", parts);
  print_table("Role", roles);
}

}  // namespace

void add_explain(Command kibble) {
  const Command command = kibble.subcommand(
      "explain", "Show the layers of a spec or a model, with the parameters and bytes of each",
      "kibble explain small");
  ExplainOptions& options = command.runs(run_explain);
  command.source_argument(options.source);
  command.json_flag(options.json);
}

}  // namespace kibble::cli
