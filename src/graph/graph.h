#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/ops.h"
#include "graph/parameter.h"

namespace kibble {

/// A value has, for each token, `slots` rows of `width` numbers. Only routed values have more than one slot.
struct Shape {
  int width = 0;
  int slots = 1;
  std::optional<ValueId> route;  // the Route whose experts the slots belong to

  int size() const { return width * slots; }
  bool operator==(const Shape&) const = default;
};

struct Node {
  std::string name;  // such as "layers.0.attention.query": the part of the model, a dot, then the value
  Op op;
  Shape shape;
  bool dropped = false;  // whether dropout applies to the value in training steps
  /// The innermost Gather that this node lies within. For a Gather, that is the node itself.
  std::optional<ValueId> gather;
};

/// The one definition of a model, which the runtime, the trainer, the reference and the code generator each
/// execute. Nodes stand in the order of execution, and the last one gives the logits.
class Graph {
 public:
  ParameterId declare(Parameter parameter);

  /// Infers the node's shape, and checks that its operands fit.
  ValueId add(std::string name, Op op);

  /// Dropout changes a value in place, so it must not be applied to an Attention or a Route, whose backward
  /// pass reads its own value.
  ValueId with_dropout(ValueId id) {
    nodes_.at(index(id)).dropped = true;
    return id;
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  const Node& operator[](ValueId id) const { return nodes_.at(index(id)); }
  const Parameter& operator[](ParameterId id) const { return parameters_.at(index(id)); }

  /// The Gather whose tokens alone run this node. It is the node's `gather`, except that a Gather itself runs
  /// for all the tokens that it chooses from.
  std::optional<ValueId> runs_within(ValueId id) const;

  /// The Gather that a Scatter ends.
  ValueId gather_of(const op::Scatter& op) const { return (*this)[op.input].gather.value(); }

  std::vector<ValueId> values() const;
  ValueId logits() const { return static_cast<ValueId>(nodes_.size() - 1); }
  int vocabulary() const { return nodes_.back().shape.width; }

  std::int64_t parameter_count() const;

  /// The number of parameters, plus the numbers in fixed tables.
  std::int64_t stored_count() const;

  /// The number of parameters that one token uses, which leaves out the experts that it is not routed to.
  /// Layers and branches that it may skip are counted.
  std::int64_t active_parameter_count() const;

 private:
  std::vector<Node> nodes_;
  std::vector<Parameter> parameters_;
  std::optional<ValueId> open_gather_;  // the latest Gather that no Scatter has ended
};

}  // namespace kibble
