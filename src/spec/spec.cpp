#include "spec/spec.h"

#include <fmt/format.h>

#include "spec/expression.h"
#include "spec/reading.h"
#include "spec/source.h"
#include "support/files.h"

namespace kibble {
namespace spec {
namespace {

Spec accepted(Reading reading) {
  reading.diagnostics.refuse_if_errors();
  return std::move(reading.spec);
}

}  // namespace

Reading read_text(std::string_view yaml, const std::string& source_name) {
  Reading reading{Diagnostics(source_name)};
  if (yaml.size() > kMaxFileBytes) {
    reading.diagnostics.error({}, "this is over 1 MB, too large for a spec");
    return reading;
  }
  reading.root = parse_yaml(yaml, reading.diagnostics);
  expand_expressions(reading.root, reading.diagnostics);
  Fields::read(reading.root, "", reading.diagnostics, [&](Fields& root) {
    opening_fields(root, reading.spec, reading.intent);
    read_layers(root, reading.spec, reading.intent);
    closing_fields(root, reading.spec);
  });
  return reading;
}

Reading read_file_or_preset(const std::string& file_or_preset) {
  Reading reading = read_text(read_source(file_or_preset), file_or_preset);
  // A relative path to a tokenizer is tried first from the spec's own folder.
  std::string& tokenizer = reading.spec.tokenizer.pretrained;
  const Path beside = Path(file_or_preset).parent_path() / tokenizer;
  std::error_code error;
  if (!tokenizer.empty() && std::filesystem::exists(beside, error)) tokenizer = beside.string();
  return reading;
}

std::optional<std::string> missing_tokenizer(const TokenizerContract& tokenizer) {
  std::error_code error;
  if (tokenizer.type != TokenizerContract::Type::HuggingFace ||
      std::filesystem::exists(tokenizer.pretrained, error))
    return std::nullopt;
  return fmt::format(
      "{} is not a local file or folder, and kibble downloads nothing; fetch it with "
      "'hf download NAME tokenizer.json --local-dir DIR' and name DIR, or use 'type: bpe'",
      quote(tokenizer.pretrained));
}

}  // namespace spec

Path TokenizerContract::file() const {
  std::error_code error;
  return std::filesystem::is_directory(pretrained, error) ? Path(pretrained) / "tokenizer.json"
                                                          : Path(pretrained);
}

Spec parse_spec(std::string_view yaml, const std::string& source_name) {
  return spec::accepted(spec::read_text(yaml, source_name));
}

Spec load_spec(const std::string& file_or_preset) {
  return spec::accepted(spec::read_file_or_preset(file_or_preset));
}

std::string to_yaml(const Spec& spec) {
  Spec copy = spec;  // the schema takes its variables by reference
  if (copy.tied) copy.head_bits = copy.embedding_bits;
  spec::Intent none;
  const spec::Yaml root = spec::Fields::write([&](spec::Fields& fields) {
    opening_fields(fields, copy, none);
    write_layers(fields, copy);
    closing_fields(fields, copy);
  });
  return emit_yaml(root, spec::Layout::Indented) + "\n";
}

}  // namespace kibble
