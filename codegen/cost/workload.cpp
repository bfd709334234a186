#include "codegen/cost/workload.h"

#include <algorithm>
#include <functional>

#include "codegen/engine/interface.h"
#include "codegen/ir/interpreter.h"
#include "codegen/ir/opcodes.h"

namespace kibble::codegen {
namespace {

using ir::Opcode;

constexpr double kEarlyPosition = 40;

Work count(const ir::Interpreter& interpreter, const std::function<void()>& action) {
  Work work;
  const auto add_counts = [&](double sign) {
    for (std::size_t code = 0; code < ir::kOpcodeCount; ++code) {
      const auto opcode = static_cast<Opcode>(code);
      if (opcode == Opcode::NumberLiteral || opcode == Opcode::TextLiteral) continue;
      const ir::Shape shape = ir::info(opcode).shape;
      double* kind =
          shape == ir::Shape::Reporter || shape == ir::Shape::Condition ? &work.reporters : &work.statements;
      if (opcode == Opcode::ItemNumber) kind = &work.searches;
      *kind += sign * static_cast<double>(interpreter.executed(opcode));
    }
  };
  add_counts(-1);
  action();
  add_counts(1);
  return work;
}

/// "attention" for "run layers.3.attention part 2".
std::string kind_of_part(const std::string& procedure) {
  const std::string part = procedure.substr(0, procedure.find(" part "));
  return part.substr(part.find_last_of(". ") + 1);
}

std::map<std::string, Work> count_token(ir::Interpreter& interpreter, const ir::Sprite& engine,
                                        double position) {
  std::map<std::string, Work> parts;
  interpreter.set("position", position);
  for (const char* pass : {"read token", "predict"}) {
    for (const ir::BlockRef& call : std::ranges::find(engine.procedures, pass, &ir::Procedure::name)->body) {
      parts[kind_of_part(call->name)] += count(interpreter, [&] { interpreter.call(call->name); });
    }
  }
  parts["sampling"] = count(interpreter, [&] { interpreter.call("choose token"); });
  return parts;
}

}  // namespace

Work& Work::operator+=(const Work& more) {
  reporters += more.reporters;
  statements += more.statements;
  searches += more.searches;
  return *this;
}

Workload count_work(const ir::Project& project) {
  const ir::Sprite& engine = *std::ranges::find(project.sprites, kEngineSprite, &ir::Sprite::name);
  // The screen has names of its own, and does no work here.
  ir::Interpreter interpreter({project.stage, {engine}}, {.strict = false, .longest_list = SIZE_MAX});
  Workload workload{count(interpreter, [&] { interpreter.broadcast(message::kLoad); })};
  for (const ir::ListData& list : engine.lists) {
    const std::int64_t items = std::ssize(interpreter.numbers(list.name));
    workload.list_items += items;
    if (std::visit([](const auto& stored) { return stored.empty(); }, list.items))
      workload.longest_grown_list = std::max(workload.longest_grown_list, items);
  }

  interpreter.call("read settings");
  const double last = interpreter.number(engine_state::kContextSize) - 1;
  workload.early_token_by_part = count_token(interpreter, engine, std::min(kEarlyPosition, last));
  for (const auto& [part, work] : workload.early_token_by_part) workload.early_token += work;
  for (const auto& [part, work] : count_token(interpreter, engine, last)) workload.late_token += work;
  return workload;
}

}  // namespace kibble::codegen
