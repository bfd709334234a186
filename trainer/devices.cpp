#include "trainer/devices.h"

#include "trainer/cpu/cpu_backend.h"
#include "trainer/cuda/check/self_test.h"
#include "trainer/cuda/host/cuda_backend.h"

namespace kibble {
namespace {

std::shared_ptr<cuda::Gpu> open_named_gpu() { return in_file("--device cuda", cuda::open_gpu); }

/// Null for the CPU.
std::shared_ptr<cuda::Gpu> choose_gpu(std::string_view device, Console& console) {
  if (device == "cpu") return nullptr;
  if (device == "cuda") return open_named_gpu();
  try {
    return cuda::open_gpu();
  } catch (const cuda::NoGpu&) {
    return nullptr;
  } catch (const UserError& error) {
    console.say("Using the CPU, as the GPU cannot be used: {}.", error.what());
    return nullptr;
  }
}

}  // namespace

void require_device(std::string_view device) {
  if (device == "cuda") open_named_gpu();
}

std::unique_ptr<Backend> make_backend(std::string_view device, const Graph& graph,
                                      const BackendOptions& options, Console& console) {
  const std::shared_ptr<cuda::Gpu> gpu = choose_gpu(device, console);
  if (!gpu) return make_cpu_backend(graph, options);

  const auto& [name, bytes, fastest] = gpu->card();
  const cuda::Precision precision = options.rounds ? fastest : cuda::Precision::Fp32;
  const int micro_batch = cuda::choose_micro_batch(*gpu, precision, graph, options);
  for (const cuda::Trial& trial : cuda::awkward_trials()) {
    ensure(cuda::compare_with_cpu(gpu, precision, trial).passed(),
           "the {} disagrees with the CPU on \"{}\", so nothing was trained; `kibble selftest --device cuda` "
           "shows more, and --device cpu trains without it",
           name, trial.name);
  }
  console.say("Using the {} in {}, {} of {} sequences at a time.", name, name_of(precision), micro_batch,
              options.sequences);
  return cuda::make_backend(gpu, precision, micro_batch, graph, options);
}

}  // namespace kibble
