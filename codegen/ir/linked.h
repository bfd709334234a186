#pragma once

// A project as the interpreter runs it: every name is resolved to a pointer, once.

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "codegen/ir/project.h"
#include "codegen/ir/value.h"

namespace kibble::ir {

struct Wardrobe {
  std::unordered_map<std::u16string, std::size_t> positions;
  std::size_t worn = 0;
};

struct Node;
using Nodes = std::vector<Node>;

struct Routine {
  std::string name;
  std::size_t parameters = 0;
  Nodes body;
};

struct Node {
  Opcode opcode;
  union {
    Value* value;  // a variable's or a literal's
    std::size_t argument;
    std::vector<Value>* list;
    MathFunction function;
    const Routine* routine;
    Wardrobe* wardrobe;
  };
  Nodes inputs;
  std::vector<Nodes> branches;
  const std::string* name = nullptr;
};

struct LinkedSprite {
  std::string name;
  std::map<std::string, Value> variables;
  std::map<std::string, std::vector<Value>> lists;
  std::map<std::string, Routine> procedures;
  std::map<std::string, std::vector<Routine>> receivers;
  std::deque<Value> literals;
  Wardrobe wardrobe;
};

/// The stage, then the sprites. Nodes point into them, so they must stay where they are.
std::vector<LinkedSprite> link(const Project& project);

}  // namespace kibble::ir
