#pragma once

#include <cstddef>
#include <functional>

namespace kibble {

int core_count();

/// Calls task(0) ... task(count - 1), each thread taking the next as it comes free.
/// Rethrows a task's exception.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

}  // namespace kibble
