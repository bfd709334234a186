#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/layer.h"
#include "spec/yaml.h"

namespace kibble::spec {

/// Reads or writes the fields of one YAML block (a mapping). The schema is a set of functions that name each
/// field once, together with the C++ variable that holds it. The same calls either read and check a spec, or
/// write it out. A key that no call names is reported as unknown.
///
/// If a field is left out or null, its variable keeps its value, except that null clears an optional.
class Fields {
 public:
  using Key = std::string_view;
  using Names = std::vector<std::string_view>;
  using Body = std::function<void(Fields&)>;

  struct Range {
    double lowest;
    double highest;
  };

  /// Runs `body` to read the block, whose path in messages is `field`.
  static void read(const Yaml& block, const std::string& field, Diagnostics& diagnostics, const Body& body);
  static Yaml write(const Body& body);

  bool reading() const { return input_ != nullptr; }

  /// Whether to read or write a field that earlier versions lack. It is written only if the model uses it, so
  /// that they refuse exactly the models that they cannot run.
  bool needs(bool used) const { return reading() || used; }

  /// The field's YAML value. Returns null if the field is left out or null, and always while writing.
  const Yaml* given(Key key);

  void integer(Key key, std::int64_t& value, Range range);
  void integer(Key key, int& value, Range range);
  void integer(Key key, std::optional<int>& value, Range range);
  void number(Key key, double& value, Range range);
  void number(Key key, std::optional<double>& value, Range range);
  void flag(Key key, bool& value);
  void text(Key key, std::string& value);

  /// A field that names an enumerator. `names` are in the order of the enumerators. Returns false if the
  /// field holds none of them.
  template <class Enum>
  bool choice(Key key, Enum& value, const Names& names) {
    auto index = static_cast<std::size_t>(value);
    const bool known = choose(key, index, names);
    value = static_cast<Enum>(index);
    return known;
  }

  /// A nested block. If it is left out, `body` runs on an empty block, so that its required fields are
  /// reported.
  void block(Key key, const Body& body);

  /// These run `body` on each item of a list, and on each entry of a block whose keys the user chooses.
  void list(Key key, const Body& body);
  void named(Key key, const std::function<void(const std::string&, Fields&)>& body);

  /// Writes a YAML value that the caller has built.
  void put(Key key, Yaml value);

  // A label is a field whose value is checked, but which has no effect on the model.
  void label(Key key, const Names& names);
  void label_integer(Key key, Range range);
  void label_flag(Key key);

  /// A field that is valid EulerStack but that kibble cannot run. It is recorded in `kept`, so that building
  /// the graph can refuse it, unless its value is one of the `harmless` ones.
  void unsupported(Key key, Unsupported& kept, const Names& harmless = {});

  /// Reports an error if the field is missing, with `example` as a suggested value.
  void require(Key key, std::string_view example);

  /// Reports an error if the field is present. `reason` is the setting that it would need.
  void forbid(Key key, std::string_view reason);

  void error(Key key, std::string message);
  void warn(Key key, std::string message);
  Place place(Key key) const;

  /// Stops unknown keys from being reported, after an error that makes it unclear which keys belong here.
  void skip_the_rest() { skipped_ = true; }
  bool skipped() const { return skipped_; }

 private:
  Fields() = default;

  bool choose(Key key, std::size_t& index, const Names& names);
  const Yaml* scalar(Key key, std::string_view wanted);
  void mismatch(const Yaml& value, std::string_view wanted);
  void report_unknown_keys();

  template <class T, class Exchange>
  void nullable(Key key, std::optional<T>& value, Exchange exchange);

  const Yaml* input_ = nullptr;
  std::string field_;
  Diagnostics* diagnostics_ = nullptr;
  Names known_;
  bool skipped_ = false;
  Yaml output_{.kind = Yaml::Kind::Block};
};

}  // namespace kibble::spec
