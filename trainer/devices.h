#pragma once

#include <memory>
#include <string_view>

#include "trainer/backend.h"
#include "trainer/run/console.h"

namespace kibble {

/// Refuses at once a device that `make_backend` would not be able to open.
void require_device(std::string_view device);

/// `device` is "auto", "cpu" or "cuda". Refuses one that cannot be used, with the cause. A GPU must first
/// pass its self-test.
std::unique_ptr<Backend> make_backend(std::string_view device, const Graph& graph,
                                      const BackendOptions& options, Console& console);

}  // namespace kibble
