#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace kibble {

/// How long a forward pass keeps each value. The head's output has no place here, as it is made for chosen
/// rows.
enum class Keep : std::uint8_t {
  All,          // for a backward pass
  WhileNeeded,  // until the last node that reads it has run
};

/// The Linear that gives the logits, or null if they come from another op.
inline const op::Linear* head_of(const Graph& graph) {
  return std::get_if<op::Linear>(&graph[graph.logits()].op);
}

inline bool is_head(const Graph& graph, ValueId id) {
  return id == graph.logits() && head_of(graph) != nullptr;
}

/// Where each value of a forward pass lies in one block of memory. Offsets and sizes count the numbers of one
/// token, and are to be multiplied by the tokens in the batch.
class ValueLayout {
 public:
  ValueLayout(const Graph& graph, Keep keep);

  std::size_t offset(ValueId id) const { return offsets_[index(id)]; }
  std::size_t size() const { return size_; }

 private:
  std::vector<std::size_t> offsets_;
  std::size_t size_ = 0;
};

}  // namespace kibble
