#pragma once

#include <functional>
#include <map>
#include <vector>

#include "model/model.h"
#include "reference/op_state.h"
#include "runtime/kv_cache.h"

namespace kibble {

/// All that a model remembers of one sequence: its KV caches and its recurrent states. A copy goes on
/// independently, which is how several sequences share the work on a common prefix.
class SequenceState {
 public:
  /// Gives the rows of a value for the tokens in hand.
  using Values = std::function<MatrixView<double>(ValueId)>;

  /// The model must outlive this.
  SequenceState(const Model& model, int context);

  /// Runs a stateful node on the sequence's next tokens, of which the first is at `position`. Position 0
  /// starts afresh.
  void advance(ValueId id, int position, const Values& values, KvCache::Workspace& workspace);

  /// Does that for a Gather, which has picked `chosen` of those tokens. Returns the first one's position
  /// among all that it has picked.
  int gather(ValueId id, int position, int chosen) {
    return std::get<OpState<op::Gather>>(plain_states_[index(id)]).advance(position, chosen);
  }

 private:
  const Model* model_;
  std::vector<AnyOpState> plain_states_;            // for each node
  std::map<ValueId, std::vector<KvCache>> caches_;  // which take the place of those, if the cache is 8-bit
};

}  // namespace kibble
