#include "trainer/cuda/host/weights.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

namespace kibble::cuda {
namespace {

constexpr auto kMuonProduct = "Product, Muon";

/// The shape of the stacked matrices' Gram matrices, X X^T, each taken on its matrix's shorter side.
Matrix grams_of(const Parameter& prototype, std::int64_t stacked_rows, void* data) {
  const int side = std::min(prototype.rows, prototype.columns);
  return {data, stacked_rows / prototype.rows * side, side};
}

float widen(float number) { return number; }
float widen(std::uint16_t bf16) { return std::bit_cast<float>(std::uint32_t{bf16} << 16U); }

template <class Number>
std::vector<float> download_rows(Device& device, const Matrix& matrix) {
  const std::vector<Number> padded = device.download(static_cast<const Number*>(matrix.data), matrix.size());
  std::vector<float> numbers;
  numbers.reserve(matrix.rows * matrix.columns);
  for (std::size_t start = 0; start < padded.size(); start += matrix.pitch()) {
    for (int column = 0; column < matrix.columns; ++column) numbers.push_back(widen(padded[start + column]));
  }
  return numbers;
}

}  // namespace

Weights::Weights(Device& device, const Graph& graph, const BackendOptions& options)
    : device_(device), graph_(graph) {
  std::map<std::tuple<Role, WeightFormat, int, int, bool>, std::size_t> known;
  for (const Parameter& parameter : graph.parameters()) {
    const auto [entry, is_new] = known.try_emplace(
        {parameter.role, parameter.format, parameter.rows, parameter.columns, parameter.fixed}, known.size());
    if (is_new)
      stacks_.push_back(
          {&parameter, uses_muon(options.optimiser, parameter), is_frozen(options.trainable, parameter)});
    Stack& stack = stacks_[entry->second];
    members_.push_back({entry->second, stack.rows});
    stack.rows += parameter.stacked_rows();
  }

  std::int64_t rows = 0;
  std::int64_t iterate_cells = 0;
  std::int64_t square_cells = 0;
  for (Stack& stack : stacks_) {
    const int columns = stack.prototype->columns;
    for (Floats* slot : {&stack.master, &stack.first, &stack.gradient})
      *slot = device.floats(stack.rows, columns);
    stack.second = device.floats(stack.muon ? 0 : stack.rows, columns);
    stack.quantised = device.matrix(stack.rows, columns);
    rows += stack.rows;
    if (!stack.muon) continue;
    iterate_cells = std::max(iterate_cells, stack.master.cells());
    square_cells = std::max(square_cells, grams_of(*stack.prototype, stack.rows, nullptr).cells());
  }
  row_squares_ = device.array<float>(rows);
  for (void*& iterate : iterates_) iterate = device.matrix(iterate_cells, kPack).data;
  for (void*& square : squares_) square = device.matrix(square_cells, kPack).data;
}

void Weights::clear() {
  for (const Stack& stack : stacks_) {
    device_.clear(stack.master);
    device_.clear(stack.first);
    if (!stack.muon) device_.clear(stack.second);
    device_.clear(stack.quantised);
  }
  clear_gradients();
}

void Weights::clear_gradients() {
  for (const Stack& stack : stacks_) device_.clear(stack.gradient);
}

Floats Weights::floats(Slot slot, ParameterId id) const {
  const auto [stack_index, first_row] = members_.at(index(id));
  const Stack& stack = stacks_[stack_index];
  const Floats& all = slot == Slot::Master         ? stack.master
                      : slot == Slot::FirstMoment  ? stack.first
                      : slot == Slot::SecondMoment ? stack.second
                                                   : stack.gradient;
  if (all.rows == 0) return all;
  return {all.data + all.top(first_row).size(), graph_[id].stacked_rows(), all.columns};
}

Matrix Weights::quantised(ParameterId id) const {
  const auto [stack_index, first_row] = members_.at(index(id));
  const Matrix& all = stacks_[stack_index].quantised;
  return {static_cast<std::byte*>(all.data) + device_.bytes_in(all.top(first_row)), graph_[id].stacked_rows(),
          all.columns};
}

std::vector<float> Weights::read(Slot slot, ParameterId id) {
  const Matrix matrix = slot == Slot::Quantised ? quantised(id) : floats(slot, id).untyped();
  if (matrix.rows == 0) return {};
  const bool narrow = slot == Slot::Quantised && device_.precision() == Precision::Bf16;
  return narrow ? download_rows<std::uint16_t>(device_, matrix) : download_rows<float>(device_, matrix);
}

void Weights::write(Slot slot, ParameterId id, std::span<const float> numbers) {
  const Floats held = floats(slot, id);
  ensure(std::ssize(numbers) == held.rows * held.columns, "{}: {} numbers for {}", graph_[id].name,
         numbers.size(), held.rows * held.columns);
  if (numbers.empty()) return;
  std::vector<float> padded(held.size());
  for (std::int64_t row = 0; row < held.rows; ++row) {
    std::copy_n(&numbers[row * held.columns], held.columns, &padded[row * held.pitch()]);
  }
  device_.upload(held.data, padded);
  if (slot == Slot::Master) device_.run(Quantise{graph_[id].format, held, quantised(id)});
}

void Weights::update(const Update& update, double* square_sum) {
  std::int64_t rows = 0;
  for (const Stack& stack : stacks_) {
    if (stack.frozen) continue;
    device_.run(SumSquares{stack.gradient, row_squares_ + rows});
    rows += stack.rows;
  }
  device_.run(AddUp{row_squares_, rows, square_sum});

  const Clip clip{square_sum, update.clip};
  for (const Stack& stack : stacks_) {
    if (stack.frozen) continue;
    if (stack.muon) {
      apply_muon(stack, Muon::of(*stack.prototype, update), clip);
    } else {
      device_.run(AdamWStep{AdamW::of(*stack.prototype, update), clip, stack.gradient, stack.master,
                            stack.first, stack.second});
    }
    device_.run(Quantise{stack.prototype->format, stack.master, stack.quantised});
  }
}

void Weights::apply_muon(const Stack& stack, const Muon& muon, const Clip& clip) {
  const Parameter& prototype = *stack.prototype;
  const auto count = static_cast<int>(stack.rows / prototype.rows);
  const Matrix grams = grams_of(prototype, stack.rows, squares_[0]);
  const Matrix polynomials = grams_of(prototype, stack.rows, squares_[1]);
  const Matrix gram = grams.top(grams.columns);
  const Matrix polynomial = polynomials.top(grams.columns);
  Matrix x{iterates_[0], prototype.rows, prototype.columns};
  Matrix next{iterates_[1], prototype.rows, prototype.columns};

  const MuonSumSquares measure{clip, stack.gradient, stack.first, row_squares_};
  device_.run(measure);
  device_.run(MuonDirection{measure, prototype.rows, x.top(stack.rows)});
  const bool wide = prototype.rows <= prototype.columns;
  for (const Muon::Round& round : Muon::kRounds) {
    device_.multiply({.left = {x, !wide}, .right = {x, wide}, .result = {gram}, .count = count},
                     kMuonProduct);
    device_.run(MuonLinearTerms{round, grams, polynomials});
    device_.multiply(
        {.left = {gram}, .right = {gram}, .result = {polynomial, true}, .count = count, .factor = round.c},
        kMuonProduct);
    device_.multiply(
        {.left = {wide ? polynomial : x}, .right = {wide ? x : polynomial}, .result = {next}, .count = count},
        kMuonProduct);
    std::swap(x, next);
  }
  device_.run(MuonStep{muon, clip, x.top(stack.rows), stack.master});
}

}  // namespace kibble::cuda
