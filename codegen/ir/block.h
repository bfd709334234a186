#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace kibble::ir {

/// Comments give a block's `name`, then its inputs in order, where those are not obvious.
enum class Opcode : std::uint8_t {
  // Reporters
  NumberLiteral,  // `number`
  TextLiteral,    // the text
  Variable,
  VariableOf,  // variable; the name of its sprite
  Argument,
  Item,        // list; index
  ItemNumber,  // list; thing
  ListLength,  // list
  Add,
  Subtract,
  Multiply,
  Divide,
  Mod,
  Round,
  Math,  // the function as Scratch's menu spells it; operand
  Random,
  Join,
  Letter,  // index, text
  TextLength,
  DaysSince2000,
  CostumeNumber,
  Answer,
  MouseX,
  // Conditions
  Less,
  Greater,
  Equal,
  And,
  Or,
  Not,
  MouseDown,
  // Statements
  Set,        // variable; value
  Change,     // variable; amount
  Append,     // list; thing
  Insert,     // list; index, thing
  Replace,    // list; index, thing
  Delete,     // list; index
  DeleteAll,  // list
  Repeat,
  RepeatUntil,
  Forever,
  If,
  IfElse,
  Call,  // procedure; arguments
  Return,
  StopOtherScripts,
  Wait,
  WaitUntil,
  Broadcast,
  BroadcastAndWait,
  SwitchCostume,
  // Statements that only the stage shows
  Show,
  Hide,
  GoTo,  // x, y
  SetSize,
  Say,
  Ask,
  ShowList,  // list
  HideList,  // list
  PenClear,
  PenDown,
  PenUp,
  PenColour,
  PenSize,
  Stamp,
};

constexpr std::size_t kOpcodeCount = static_cast<std::size_t>(Opcode::Stamp) + 1;

struct Block;
using BlockRef = std::shared_ptr<const Block>;
using Stack = std::vector<BlockRef>;

/// One Scratch block with all that is plugged into it. Blocks are immutable, so trees may share them.
struct Block {
  Opcode opcode;
  std::string name;
  std::vector<BlockRef> inputs;
  std::vector<Stack> branches;
  double number = 0;
};

}  // namespace kibble::ir
