#include "spec/fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "spec/expression.h"
#include "support/error.h"

namespace kibble::spec {
namespace {

using Kind = Yaml::Kind;

template <class T>
Yaml plain(const T& value) {
  return {.kind = Kind::Plain, .text = fmt::format("{}", value)};
}

bool among(std::string_view word, const Fields::Names& names) {
  return std::ranges::find(names, word) != names.end();
}

std::optional<bool> parse_flag(std::string_view text) {
  if (among(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "1"})) return true;
  if (among(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "0"})) return false;
  return std::nullopt;
}

bool is_reserved(std::string_view key) {
  return key.starts_with("experimental.") || key.starts_with("future.") || key.starts_with("vendor.");
}

std::string shown(const Yaml& value) {
  if (value.is_scalar()) return quote(value.text);
  return value.kind == Kind::List ? "a list" : "a block";
}

}  // namespace

void Fields::read(const Yaml& block, const std::string& field, Diagnostics& diagnostics, const Body& body) {
  if (block.kind == Kind::Broken) return;
  if (block.kind != Kind::Block && block.kind != Kind::Null) {
    return diagnostics.error({block.line, field},
                             fmt::format("found {}; write a block of 'key: value' lines", shown(block)));
  }
  Fields fields;
  fields.input_ = &block;
  fields.field_ = field;
  fields.diagnostics_ = &diagnostics;
  body(fields);
  if (!fields.skipped_) fields.report_unknown_keys();
}

Yaml Fields::write(const Body& body) {
  Fields fields;
  body(fields);
  return std::move(fields.output_);
}

void Fields::report_unknown_keys() {
  for (const Yaml& child : input_->children) {
    if (among(child.key, known_)) continue;
    if (is_reserved(child.key)) {
      warn(child.key, "this key is in a reserved namespace, and has no effect");
    } else {
      error(child.key, "unknown key; " + suggest(child.key, known_));
    }
  }
}

const Yaml* Fields::given(Key key) {
  if (!reading()) return nullptr;
  if (!among(key, known_)) known_.push_back(key);
  const Yaml* value = input_->find(key);
  return value != nullptr && value->kind != Kind::Null ? value : nullptr;
}

void Fields::put(Key key, Yaml value) {
  value.key = key;
  output_.children.push_back(std::move(value));
}

void Fields::mismatch(const Yaml& value, std::string_view wanted) {
  if (value.kind != Kind::Broken) error(value.key, fmt::format("found {}; write {}", shown(value), wanted));
}

const Yaml* Fields::scalar(Key key, std::string_view wanted) {
  const Yaml* value = given(key);
  if (value == nullptr || value->is_scalar()) return value;
  mismatch(*value, wanted);
  return nullptr;
}

void Fields::integer(Key key, std::int64_t& value, Range range) {
  if (!reading()) return put(key, plain(value));
  const std::string wanted = fmt::format("a whole number from {:.0f} to {:.0f}", range.lowest, range.highest);
  const Yaml* field = scalar(key, wanted);
  if (field == nullptr) return;
  const std::optional<double> number = parse_number(field->text);
  if (!number || *number < range.lowest || *number > range.highest) return mismatch(*field, wanted);
  const double whole = std::floor(*number);
  if (whole != *number) {
    if (field->kind != Kind::Computed) return mismatch(*field, wanted);
    warn(key, fmt::format("{} is rounded down to {}; divide with // to say so", *number, whole));
  }
  // Parse the digits themselves where possible, because a double holds only 53 bits of a 64-bit seed.
  const std::string digits = without_underscores(field->text);
  const char* end = digits.data() + digits.size();
  const auto [stop, failure] = std::from_chars(digits.data(), end, value);
  if (failure == std::errc::result_out_of_range || (stop != end && std::abs(whole) > 0x1p53)) {
    return mismatch(*field, wanted);
  }
  if (stop != end) value = static_cast<std::int64_t>(whole);
}

void Fields::integer(Key key, int& value, Range range) {
  std::int64_t wide = value;
  integer(key, wide, range);
  value = static_cast<int>(wide);
}

void Fields::number(Key key, double& value, Range range) {
  if (!reading()) return put(key, plain(value));
  const std::string wanted = fmt::format("a number from {:g} to {:g}", range.lowest, range.highest);
  const Yaml* field = scalar(key, wanted);
  if (field == nullptr) return;
  const std::optional<double> number = parse_number(field->text);
  if (!number || *number < range.lowest || *number > range.highest) return mismatch(*field, wanted);
  value = *number;
}

template <class T, class Exchange>
void Fields::nullable(Key key, std::optional<T>& value, Exchange exchange) {
  if (!reading()) return value ? exchange(*value) : put(key, {});
  if (given(key) != nullptr) return exchange(value.emplace());
  if (input_->find(key) != nullptr) value.reset();
}

void Fields::integer(Key key, std::optional<int>& value, Range range) {
  nullable(key, value, [&](int& present) { integer(key, present, range); });
}

void Fields::number(Key key, std::optional<double>& value, Range range) {
  nullable(key, value, [&](double& present) { number(key, present, range); });
}

void Fields::flag(Key key, bool& value) {
  if (!reading()) return put(key, plain(value));
  const Yaml* field = given(key);
  if (field == nullptr) return;
  if (const std::optional<bool> parsed = parse_flag(field->text)) {
    value = *parsed;
  } else {
    mismatch(*field, "true or false");
  }
}

void Fields::text(Key key, std::string& value) {
  if (!reading()) return put(key, {.kind = Kind::Quoted, .text = value});
  if (const Yaml* field = scalar(key, "a name")) value = field->text;
}

bool Fields::choose(Key key, std::size_t& index, const Names& names) {
  if (!reading()) put(key, plain(names.at(index)));
  if (given(key) == nullptr) return true;
  const Yaml* field = scalar(key, fmt::format("one word, such as {}", names.at(index)));
  if (field == nullptr) return false;
  const auto found = std::ranges::find(names, field->text);
  if (found == names.end()) {
    error(key, fmt::format("{} is not known; {}", quote(field->text), suggest(field->text, names)));
    return false;
  }
  index = found - names.begin();
  return true;
}

void Fields::block(Key key, const Body& body) {
  if (!reading()) return put(key, write(body));
  const Yaml* value = given(key);
  const Yaml empty{.line = place(key).line};
  read(value != nullptr ? *value : empty, place(key).field, *diagnostics_, body);
}

void Fields::list(Key key, const Body& body) {
  const Yaml* items = given(key);
  if (items == nullptr) return;
  if (items->kind != Kind::List) return mismatch(*items, "a list, with '- ' before each entry");
  if (items->children.empty()) error(key, "the list is empty; add an entry");
  for (std::size_t i = 0; i < items->children.size(); ++i) {
    read(items->children[i], item_field(place(key).field, i), *diagnostics_, body);
  }
}

void Fields::named(Key key, const std::function<void(const std::string&, Fields&)>& body) {
  block(key, [&](Fields& entries) {
    entries.skip_the_rest();
    for (const Yaml& entry : entries.input_->children) {
      entries.block(entry.key, [&](Fields& fields) { body(entry.key, fields); });
    }
  });
}

void Fields::label(Key key, const Names& names) {
  std::size_t unused = 0;
  if (reading()) choose(key, unused, names);
}

void Fields::label_integer(Key key, Range range) {
  std::int64_t unused = 0;
  if (reading()) integer(key, unused, range);
}

void Fields::label_flag(Key key) {
  bool unused = false;
  if (reading()) flag(key, unused);
}

void Fields::unsupported(Key key, Unsupported& kept, const Names& harmless) {
  const std::string name(key);
  if (!reading() && kept.contains(name)) {
    Diagnostics none("");
    put(key, parse_yaml(kept.at(name), none));
  }
  const Yaml* value = given(key);
  if (value == nullptr || value->kind == Kind::Broken) return;
  const std::optional<bool> flag = parse_flag(value->text);
  if (flag && among(*flag ? "true" : "false", harmless)) return;
  const std::optional<double> number = parse_number(value->text);
  std::string text = number ? fmt::format("{}", *number) : emit_yaml(*value, Layout::OneLine);
  if (!among(text, harmless) && !among(value->text, harmless)) kept[name] = std::move(text);
}

void Fields::require(Key key, std::string_view example) {
  if (reading() && given(key) == nullptr) error(key, fmt::format("missing; add '{}: {}'", key, example));
}

void Fields::forbid(Key key, std::string_view reason) {
  if (given(key) != nullptr) error(key, fmt::format("this needs {}; set that, or remove this", reason));
}

void Fields::error(Key key, std::string message) {
  if (reading()) diagnostics_->error(place(key), std::move(message));
}

void Fields::warn(Key key, std::string message) {
  if (reading()) diagnostics_->warn(place(key), std::move(message));
}

Place Fields::place(Key key) const {
  const Yaml* value = input_->find(key);
  return {value != nullptr ? value->line : input_->line, child_field(field_, key)};
}

}  // namespace kibble::spec
