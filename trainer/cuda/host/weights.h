#pragma once

#include <span>
#include <vector>

#include "trainer/backend.h"
#include "trainer/cuda/host/device.h"

namespace kibble::cuda {

/// The parameters on the GPU, with their gradients and their optimiser.
class Weights {
 public:
  /// Allocates the buffers, and leaves them uninitialised until `clear` is called.
  Weights(Device& device, const Graph& graph, const BackendOptions& options);

  void clear();
  void clear_gradients();

  std::vector<float> read(Slot slot, ParameterId id);
  void write(Slot slot, ParameterId id, std::span<const float> numbers);

  /// For a parameter of experts, this has the rows of all the experts, one expert after the other.
  Matrix quantised(ParameterId id) const;
  Floats gradient(ParameterId id) const { return floats(Slot::Gradient, id); }

  /// Adds the gradient's squares to `square_sum`, which is in GPU memory. Then it clips the gradient, updates
  /// the weights and quantises them.
  void update(const Update& update, double* square_sum);

 private:
  /// Parameters of the same shape, role and format, stored together so that one launch serves them all.
  struct Stack {
    const Parameter* prototype;  // any one of them
    bool muon;
    bool frozen;
    std::int64_t rows = 0;
    Floats master, first, second, gradient;
    Matrix quantised;
  };

  /// Where a parameter lies.
  struct Member {
    std::size_t stack;
    std::int64_t first_row;
  };

  Floats floats(Slot slot, ParameterId id) const;
  void apply_muon(const Stack& stack, const Muon& muon, const Clip& clip);

  Device& device_;
  const Graph& graph_;
  std::vector<Stack> stacks_;
  std::vector<Member> members_;
  float* row_squares_ = nullptr;
  void* iterates_[2] = {};  // Muon's X, before and after a round
  void* squares_[2] = {};   // Muon's A, and the polynomial of A
};

}  // namespace kibble::cuda
