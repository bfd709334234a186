#include "codegen/lower/layout.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "quant/bit_packing.h"
#include "support/arithmetic.h"

namespace kibble::codegen {
namespace {

// More items than this would take several gigabytes of a browser's memory.
constexpr int kMostItems = 500'000'000;

// The numbers of stripes that ran fastest with TurboWarp's kernel and with Scratch's.
constexpr int kTiledStripes = 4;
constexpr int kChainedStripes = 8;

// The columns in a strip of floats, where those do little of the work.
constexpr int kShortFloatStrip = 8;

// A run of the packed weights has this many columns or factors, so that it fills whole bytes.
constexpr int kColumnsPerRun = 8;
constexpr int kFactorsPerRun = 64;

// A split of more lanes than this is too long to be worth its blocks.
constexpr int kMostUnrolledLanes = 4;

/// Packs a quantised matrix. The columns that pad its last strip hold zeros.
void pack_levels(BitStream& packed, std::span<const TensorRow> rows) {
  const WeightFormat format = rows[0].tensor->format;
  const int columns = rows[0].tensor->columns;
  for (int strip = 0; strip < columns; strip += kSpanUnit) {
    for (int top = 0; top < std::ssize(rows); top += kBandRows) {
      const int height = std::min(kBandRows, static_cast<int>(rows.size()) - top);
      for (int first = strip; first < strip + kSpanUnit; first += kColumnsPerRun) {
        packed.add_run(kColumnsPerRun * height, stored_bits(format), [&](int i) {
          const TensorRow& source = rows[top + i % height];
          const int column = first + i / height;
          return column < columns ? level_to_code(format, source.tensor->row_levels(source.row)[column]) : 0;
        });
      }
    }
  }
}

/// Packs a float matrix in the order of its items.
void pack_floats(BitStream& packed, std::span<const TensorRow> rows, int strip_columns) {
  const WeightFormat format = rows[0].tensor->format;
  const int columns = rows[0].tensor->columns;
  for (int first = 0; first < columns; first += strip_columns) {
    for (const TensorRow& source : rows) {
      packed.add_run(strip_columns, stored_bits(format), [&](int i) {
        return float_to_code(format, first + i < columns ? source.tensor->at(source.row, first + i) : 0);
      });
    }
  }
}

}  // namespace

Layout::Layout(const Plan& plan, const MatrixTraits& traits, int sampling) : plan_(plan), packed_(sampling) {
  options_.unrolling = plan.unrolling;
  options_.integers.push_back(
      {"weights", StripKernel::Tiled, kSpanUnit, plan.tile_groups, traits.skips_zeros ? 1 : kTiledStripes});
  if (plan.is_for_scratch())
    options_.integers.push_back({"weights", StripKernel::Chained, kSpanUnit, 1, kChainedStripes});
  options_.floats = {"float weights", StripKernel::Chained,
                     traits.has_many_floats ? kSpanUnit : kShortFloatStrip};
  layouts_.resize(options_.integers.size());
}

Matrix Layout::add_matrix(std::span<const Tensor* const> stack, int experts) {
  const Tensor& first = *stack[0];
  const int bits = stored_bits(first.format);
  has_32_bit_floats_ |= bits == 32;
  Shape shape{std::nullopt, first.rounding, 0, first.columns, bits};
  for (const Tensor* tensor : stack) {
    const std::optional<Lanes> own = lanes_of(*tensor);
    if (own && (!shape.lanes || own->count < shape.lanes->count)) shape.lanes = own;
    shape.rows += tensor->rows / experts;
  }
  if (shape.lanes) shape.codes = 1 << bits;

  std::vector<Matrix> matrices;
  for (int expert = 0; expert < experts; ++expert) {
    std::vector<TensorRow> rows;
    for (const Tensor* tensor : stack) {
      const int own_rows = tensor->rows / experts;
      std::ranges::copy(tensor_rows(*tensor, expert * own_rows, own_rows), std::back_inserter(rows));
    }
    const std::vector<float> scales = shape.lanes ? scales_by_group(rows) : std::vector<float>();
    matrices.push_back(add_record(shape, add_factors(WeightFormat::Float16, scales)));
    shape.lanes ? pack_levels(packed_, rows) : pack_floats(packed_, rows, options_.floats.columns);
  }
  matrices.front().group = first.group;
  return matrices.front();
}

int Layout::add_vector(const Tensor& tensor) { return add_factors(tensor.format, tensor.values); }

int Layout::add_factors(WeightFormat format, std::span<const float> values) {
  for (const float value : values) factor_codes_.push_back(float_to_code(format, value));
  return extend_factor_runs(stored_bits(format), static_cast<int>(values.size()));
}

HeadCache Layout::add_cache(int width, int context, const Rounding& rounding) {
  const std::optional<Lanes> lanes = rounding.rounds() ? cache_lanes(rounding) : std::nullopt;
  const int tokens = lanes ? context : 0;
  const int key_scales = extend_factor_runs(0, tokens);
  const int value_scales = extend_factor_runs(0, tokens);
  // The values have a scale for each token, which is a column, so the scales of their rows are ones.
  const int ones = add_factors(WeightFormat::Float16, std::vector<float>(lanes ? width : 0, 1));
  const Matrix keys = add_record({lanes, rounding, context, width, 1}, key_scales);
  const Matrix values = add_record({lanes, rounding, width, context, 1}, ones);
  return {keys, values, key_scales, value_scales};
}

void Layout::finish() {
  // Kernels read these spare items past the last scale.
  extend_factor_runs(0, kRowSlack);
  const std::uint32_t* codes = factor_codes_.data();
  for (const auto [bits, count] : factor_runs_) {
    for (int done = 0; bits > 0 && done < count; done += kFactorsPerRun) {
      const int size = std::min(kFactorsPerRun, count - done);
      packed_.add_run(size, bits, [&](int i) { return codes[i]; });
      codes += size;
    }
  }
  add_stripes_until_it_fits(options_.integers.back());
  add_stripes_until_it_fits(options_.floats);
  if (const int items = layouts_.back().code_table_items; plan_.is_for_scratch() && items > kScratchListItems)
    throw ListTooLong{items};
}

int Layout::checked_length(std::int64_t items) const {
  if (items > plan_.list_size) throw ListTooLong{items};
  return static_cast<int>(items);
}

std::vector<double> Layout::matrix_table() const {
  std::vector<double> table;
  for (const VmLayout& layout : layouts_)
    table.insert(table.end(), layout.records.begin(), layout.records.end());
  return table;
}

int Layout::VmLayout::code_table_place(const Lanes& lanes) {
  int place = 1;
  for (const Lanes& known : code_tables) {
    if (known == lanes) return place;
    place += known.codes();
  }
  code_tables.push_back(lanes);
  code_table_items += lanes.codes();
  return place;
}

Matrix Layout::add_record(const Shape& shape, int scales) {
  const bool is_cache = shape.codes == 1;
  const int float_place = options_.floats.size;
  for (std::size_t vm = 0; vm < layouts_.size(); ++vm) {
    Store& store = shape.lanes ? options_.integers[vm] : options_.floats;
    std::optional<Lanes> lanes = shape.lanes;
    // Kernels that write to a cache rely on its two lanes.
    if (lanes && !is_cache && store.kernel == StripKernel::Chained) lanes = widened(*lanes, shape.rounding);
    const int count = lanes ? lanes->count : 1;
    const int groups = round_up(ceil_div(shape.rows, count), store.tile_groups);
    const int strips = ceil_div(shape.columns, store.columns);
    const bool is_placed = !lanes && vm > 0;  // the VMs share one layout of floats
    const int place = is_placed ? float_place : take(store, std::int64_t{groups} * store.columns * strips);
    most_groups_ = std::max(most_groups_, groups);

    const std::array<int, kMatrixFields> record{
        place,
        groups * store.columns,
        count,
        lanes ? lanes->base : 0,
        scales,
        shape.rounding.span,
        shape.rounding.limit,
        lanes ? lanes->stride() : 0,
        lanes ? lanes->shift() : 0,
        shape.rows,
        strips,
        shape.codes,
        lanes && !is_cache ? layouts_[vm].code_table_place(*lanes) : 0};
    layouts_[vm].records.insert(layouts_[vm].records.end(), record.begin(), record.end());

    if (lanes && (!is_cache || plan_.unrolls_cache_splits))
      note_split(*lanes, store, shape.columns > shape.rounding.span);
  }
  return {options_.matrices++, shape.lanes.has_value(), shape.rows, shape.columns};
}

void Layout::note_split(const Lanes& lanes, const Store& store, bool has_several_spans) {
  for (const bool adds : {false, has_several_spans}) {
    LaneSplitUses& uses = options_.frequent_splits[{std::min(lanes.count, kMostUnrolledLanes), adds}];
    uses.shifted |= lanes.shift() != 0;
    uses.wide |= store.kernel == StripKernel::Chained;
  }
}

int Layout::take(Store& store, std::int64_t items) {
  if (store.size + items > kMostItems) throw ListTooLong{store.size + items};
  return std::exchange(store.size, store.size + static_cast<int>(items));
}

int Layout::extend_factor_runs(int bits, int count) {
  has_32_bit_floats_ |= bits == 32;
  if (factor_runs_.empty() || (count > 0 && factor_runs_.back().bits != bits))
    factor_runs_.push_back({bits, 0});
  factor_runs_.back().count += count;
  return std::exchange(factors_, checked_length(std::int64_t{factors_} + count));
}

void Layout::add_stripes_until_it_fits(Store& store) const {
  while (store.size / store.stripes > plan_.list_size && store.stripes < store.columns) store.stripes *= 2;
  checked_length(store.size / store.stripes);
}

}  // namespace kibble::codegen
