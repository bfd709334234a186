#include "codegen/ir/interpreter.h"

#include "codegen/ir/machine.h"
#include "support/error.h"

namespace kibble::ir {
namespace {

template <class Meaning>
Meaning& find(Machine& machine, std::map<std::string, Meaning> LinkedSprite::* names,
              const std::string& name) {
  for (LinkedSprite& sprite : machine.sprites) {
    if ((sprite.*names).contains(name)) return (sprite.*names).at(name);
  }
  throw InternalError(fmt::format("the project has no '{}'", name));
}

}  // namespace

Interpreter::Interpreter(const Project& project, const InterpreterOptions& options)
    : machine_(std::make_unique<Machine>(project, options)) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

void Interpreter::call(const std::string& procedure, const std::vector<double>& arguments) {
  machine_->start(find(*machine_, &LinkedSprite::procedures, procedure), arguments);
}

void Interpreter::broadcast(const std::string& message) { machine_->start(message); }

double Interpreter::number(const std::string& variable) const {
  return find(*machine_, &LinkedSprite::variables, variable).number();
}

std::string Interpreter::text(const std::string& variable) const {
  return to_utf8(find(*machine_, &LinkedSprite::variables, variable).text());
}

std::vector<double> Interpreter::numbers(const std::string& list) const {
  std::vector<double> items;
  for (const Value& item : find(*machine_, &LinkedSprite::lists, list)) items.push_back(item.number());
  return items;
}

std::vector<std::string> Interpreter::texts(const std::string& list) const {
  std::vector<std::string> items;
  for (const Value& item : find(*machine_, &LinkedSprite::lists, list)) items.push_back(to_utf8(item.text()));
  return items;
}

void Interpreter::set(const std::string& variable, double value) {
  find(*machine_, &LinkedSprite::variables, variable) = value;
}

void Interpreter::set(const std::string& variable, const std::string& value) {
  find(*machine_, &LinkedSprite::variables, variable) = Value(value);
}

void Interpreter::set_numbers(const std::string& list, const std::vector<double>& items) {
  find(*machine_, &LinkedSprite::lists, list) = std::vector<Value>(items.begin(), items.end());
}

std::int64_t Interpreter::executed(Opcode opcode) const {
  return machine_->counts[static_cast<std::size_t>(opcode)];
}

std::int64_t Interpreter::executed() const { return machine_->executed(); }

}  // namespace kibble::ir
