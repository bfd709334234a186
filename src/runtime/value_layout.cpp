#include "runtime/value_layout.h"

#include <map>
#include <utility>

#include "math/matrix.h"
#include "support/arithmetic.h"

namespace kibble {

ValueLayout::ValueLayout(const Graph& graph, Keep keep) : offsets_(graph.nodes().size()) {
  // Sizes are rounded up so that every value starts a cache line.
  const auto size_of = [&](ValueId id) {
    return round_up<std::size_t>(graph[id].shape.size(), kCacheLineBytes / sizeof(float));
  };
  std::vector<ValueId> last_readers = graph.values();
  for (const ValueId id : graph.values()) {
    for (const ValueId input : inputs_of(graph[id].op)) last_readers[index(input)] = id;
  }

  // Vacant places by size. The latest is taken first, as it is the likeliest to be in the cache.
  std::map<std::size_t, std::vector<std::size_t>> vacant;
  for (const ValueId id : graph.values()) {
    if (is_head(graph, id)) break;
    if (auto& places = vacant[size_of(id)]; places.empty()) {
      offsets_[index(id)] = std::exchange(size_, size_ + size_of(id));
    } else {
      offsets_[index(id)] = places.back();
      places.pop_back();
    }
    if (keep == Keep::All) continue;
    for (const ValueId input : inputs_of(graph[id].op)) {
      if (last_readers[index(input)] != id) continue;
      vacant[size_of(input)].push_back(offset(input));
      last_readers[index(input)] = input;  // An op may name one input twice.
    }
  }
}

}  // namespace kibble
