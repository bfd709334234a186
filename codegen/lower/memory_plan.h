#pragma once

#include <vector>

#include "codegen/lower/schedule.h"

namespace kibble::codegen {

/// Hands out places in memory as the nodes are lowered in turn, and takes them back after their last reader.
class MemoryPlan {
 public:
  /// The first `kept` items are never handed out.
  MemoryPlan(const Graph& graph, const Schedule& schedule, int kept);

  /// Room that `now` writes and that lasts while any of `values` is still to be read.
  /// It has kRowSlack after it.
  int reserve(int size, ValueId now, const std::vector<ValueId>& values);

  int size() const { return size_; }

 private:
  struct Block {
    int place;
    int end;
    int last_read;
  };

  // For each node, as counts of the nodes that run before.
  std::vector<int> times_;
  std::vector<int> last_reads_;

  std::vector<Block> blocks_;  // by place
  int size_ = 0;
};

}  // namespace kibble::codegen
