#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "codegen/ir/project.h"

namespace kibble::ir {

struct InterpreterOptions {
  /// Throw InternalError where Scratch would go on in silence: at a list index out of range, at a NaN,
  /// and at adding to a full list.
  bool strict = true;
  std::size_t longest_list = 200'000;  // Scratch's; TurboWarp has no limit

  /// The clock is made of blocks, so that runs repeat exactly.
  double seconds_per_block = 1e-8;

  /// Past this, a run is taken to be endless and throws.
  std::int64_t most_blocks = std::numeric_limits<std::int64_t>::max();
};

/// Runs a project with Scratch's casting rules, one script at a time, each to its end. `broadcast` without
/// waiting starts its receivers when the sender has finished. Blocks that only draw or ask do nothing.
/// A name means the stage's, or else that of the first sprite that has it.
class Interpreter {
 public:
  explicit Interpreter(const Project& project, const InterpreterOptions& options = {});
  Interpreter(Interpreter&&) noexcept;
  ~Interpreter();

  void call(const std::string& procedure, const std::vector<double>& arguments = {});
  void broadcast(const std::string& message);

  double number(const std::string& variable) const;
  std::string text(const std::string& variable) const;
  std::vector<double> numbers(const std::string& list) const;
  std::vector<std::string> texts(const std::string& list) const;

  void set(const std::string& variable, double value);
  void set(const std::string& variable, const std::string& value);
  void set_numbers(const std::string& list, const std::vector<double>& items);

  /// How many such blocks have run. A loop counts once, however often it goes round.
  std::int64_t executed(Opcode opcode) const;

  /// All blocks that have run, without the literals.
  std::int64_t executed() const;

 private:
  std::unique_ptr<class Machine> machine_;
};

}  // namespace kibble::ir
