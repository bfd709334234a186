#include "codegen/ir/evaluator.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "codegen/ir/expression.h"
#include "codegen/ir/opcodes.h"
#include "support/error.h"

namespace kibble::ir {
namespace {

using enum Opcode;

constexpr std::size_t kNowhere = -1;

void switch_costume(CostumeState& costumes, const Value& request) {
  double position = request.number() - 1;
  if (const std::u16string* name = request.stored_text()) {
    if (const auto found = costumes.positions.find(*name); found != costumes.positions.end()) {
      position = static_cast<double>(found->second);
    } else if (*name == u"next costume" || *name == u"previous costume") {
      position = static_cast<double>(costumes.current) + (*name == u"next costume" ? 1 : -1);
    } else if (!request.is_numeric()) {
      return;
    }
  }
  // A sprite without costumes has one blank costume.
  const auto count = static_cast<double>(std::max<std::size_t>(costumes.positions.size(), 1));
  costumes.current =
      std::isfinite(position) ? static_cast<std::size_t>(scratch_mod(scratch_round(position), count)) : 0;
}

}  // namespace

void Evaluator::enter(const Routine& routine, const std::vector<Value>& arguments) {
  ensure(arguments.size() == routine.parameters, "'{}' takes {} arguments", routine.name, routine.parameters);
  routine_ = &routine;
  arguments_ = arguments;
  frame_ = 0;
}

void Evaluator::check_for_endless_loop() const {
  ensure(executed() <= options_.most_blocks, "'{}' does not end", routine_->name);
}

double Evaluator::seconds() const {
  return static_cast<double>(executed()) * options_.seconds_per_block + seconds_waited_;
}

std::int64_t Evaluator::executed() const {
  return std::accumulate(counts.begin() + static_cast<int>(Opcode::Variable), counts.end(), std::int64_t{0});
}

void Evaluator::report_if_strict(const std::string& fault) const {
  ensure(!options_.strict, "in '{}': {}", routine_->name, fault);
}

// This is the fast path: it evaluates the blocks that kernels use without making a Value.
double Evaluator::number(const Node& node) {
  switch (node.opcode) {
    case NumberLiteral:
    case Opcode::Variable:
      count(node);
      return node.value->number();
    case Argument:
      count(node);
      return arguments_[frame_ + node.argument].number();
    case Item:
      count(node);
      return item(node).number();
    case Add:
    case Subtract:
    case Multiply:
    case Divide:
    case Mod:
    case Round:
    case Math:
      count(node);
      if (const double result = arithmetic(node); !std::isnan(result)) return result;
      report_if_strict(fmt::format("{} gives NaN", info(node.opcode).scratch));
      return 0;
    default:
      return value(node).number();
  }
}

double Evaluator::arithmetic(const Node& node) {
  const double left = number(node.inputs[0]);
  return ir::arithmetic(node, left, node.inputs.size() > 1 ? number(node.inputs[1]) : 0);
}

bool Evaluator::condition(const Node& node) {
  count(node);
  if (node.opcode == MouseDown) return false;
  if (node.opcode == Not) return !condition(node.inputs[0]);
  if (node.opcode == And || node.opcode == Or) {
    const bool left = condition(node.inputs[0]);
    const bool right = condition(node.inputs[1]);
    return node.opcode == And ? left && right : left || right;
  }
  const Value left = value(node.inputs[0]);
  const int order = compare(left, value(node.inputs[1]));
  return node.opcode == Less ? order < 0 : node.opcode == Greater ? order > 0 : order == 0;
}

Value Evaluator::value(const Node& node) {
  if (is_arithmetic(node.opcode)) return number(node);
  if (node.opcode >= Less) return Value::truth(condition(node));
  count(node);
  switch (node.opcode) {
    case NumberLiteral:
    case TextLiteral:
    case Opcode::Variable:
    case VariableOf:
      return *node.value;
    case Argument:
      return arguments_[frame_ + node.argument];
    case Item:
      return item(node);
    case ItemNumber: {
      const Value thing = value(node.inputs[0]);
      const auto found =
          std::ranges::find_if(*node.list, [&](const Value& v) { return compare(v, thing) == 0; });
      return found == node.list->end() ? 0 : static_cast<double>(found - node.list->begin() + 1);
    }
    case ListLength:
      return static_cast<double>(node.list->size());
    case Random: {
      const auto [low, high] = std::minmax({number(node.inputs[0]), number(node.inputs[1])});
      const double share = std::ldexp(static_cast<double>(random_()), -32);
      const bool whole = low == std::floor(low) && high == std::floor(high);
      return low + (whole ? std::floor(share * (high + 1 - low)) : share * (high - low));
    }
    case Join: {
      const Value left = value(node.inputs[0]);
      return Value(left.text() + value(node.inputs[1]).text());
    }
    case Letter:
      return letter(node);
    case TextLength: {
      const Value text = value(node.inputs[0]);
      return static_cast<double>(text.stored_text() ? text.stored_text()->size() : text.text().size());
    }
    case DaysSince2000:
      return seconds() / kSecondsPerDay;
    case Timer:
      return seconds_waited_;
    case CostumeNumber:
      return static_cast<double>(node.costumes->current + 1);
    default:
      return 0.0;
  }
}

Value Evaluator::letter(const Node& node) {
  const double index = number(node.inputs[0]) - 1;
  Value source = value(node.inputs[1]);
  if (!source.stored_text()) source = Value(source.text());
  const std::u16string& text = *source.stored_text();
  const bool inside = index >= 0 && index < static_cast<double>(text.size());
  return Value(inside ? text.substr(static_cast<std::size_t>(index), 1) : u"");
}

const Value& Evaluator::item(const Node& node) {
  static const Value nothing("");
  const std::size_t at = position(node, node.list->size());
  return at == kNowhere ? nothing : (*node.list)[at];
}

std::size_t Evaluator::position(const Node& node, std::size_t size) {
  const double index = number(node.inputs[0]);
  if (index >= 1 && index < static_cast<double>(size + 1)) return static_cast<std::size_t>(index) - 1;
  report_if_strict(fmt::format("no item {} in '{}', which has {}", index, *node.name, node.list->size()));
  return kNowhere;
}

Evaluator::Flow Evaluator::run(const Nodes& stack) {
  for (const Node& node : stack) {
    if (run(node) == Flow::Return) return Flow::Return;
  }
  return Flow::Next;
}

Evaluator::Flow Evaluator::run(const Node& node) {
  count(node);
  switch (node.opcode) {
    case Set:
      *node.value = value(node.inputs[0]);
      break;
    case Change:
      *node.value = node.value->number() + number(node.inputs[0]);
      if (!node.value->is_numeric()) report_if_strict(fmt::format("'{}' becomes NaN", *node.name));
      break;
    case Append:
    case Insert:
    case Replace:
    case Delete:
      edit_list(node);
      break;
    case DeleteAll:
      node.list->clear();
      break;
    case Repeat:
    case RepeatUntil:
    case Forever:
      return loop(node);
    case If:
      return condition(node.inputs[0]) ? run(node.branches[0]) : Flow::Next;
    case IfElse:
      return run(node.branches[condition(node.inputs[0]) ? 0 : 1]);
    case Call: {
      const std::size_t frame = arguments_.size();
      for (const Node& input : node.inputs) arguments_.push_back(value(input));
      call(*node.routine, frame);
      break;
    }
    case Return:
      return Flow::Return;
    case Wait:
    case WaitUntil:
    case BroadcastAndWait:
      throw InternalError(fmt::format("'{}' waits, but runs without screen refresh", routine_->name));
    case Broadcast:
    case StopOtherScripts:
    case CreateClone:
    case DeleteClone:
      control_(node);
      break;
    case SwitchCostume:
      switch_costume(*node.costumes, value(node.inputs[0]));
      break;
    default:
      for (const Node& input : node.inputs) value(input);
  }
  return Flow::Next;
}

Evaluator::Flow Evaluator::loop(const Node& node) {
  double left = node.opcode == Repeat ? scratch_round(number(node.inputs[0])) : HUGE_VAL;
  while (node.opcode == RepeatUntil ? !condition(node.inputs[0]) : left-- > 0) {
    if (run(node.branches[0]) == Flow::Return) return Flow::Return;
    if (++iterations_ % 4096 == 0) check_for_endless_loop();
  }
  return Flow::Next;
}

void Evaluator::edit_list(const Node& node) {
  std::vector<Value>& list = *node.list;
  const bool grows = node.opcode == Append || node.opcode == Insert;
  const std::size_t at = node.opcode == Append ? list.size() : position(node, list.size() + (grows ? 1 : 0));
  if (at == kNowhere) return;
  const auto place = list.begin() + static_cast<std::ptrdiff_t>(at);
  if (node.opcode == Delete) {
    list.erase(place);
  } else if (node.opcode == Replace) {
    *place = value(node.inputs.back());
  } else if (list.size() < options_.longest_list) {
    list.insert(place, value(node.inputs.back()));
  }
}

void Evaluator::call(const Routine& routine, std::size_t frame) {
  const std::size_t outer_frame = std::exchange(frame_, frame);
  const Routine* const outer_routine = std::exchange(routine_, &routine);
  run(routine.body);
  arguments_.resize(frame);
  frame_ = outer_frame;
  routine_ = outer_routine;
}

}  // namespace kibble::ir
