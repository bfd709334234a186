#include "reference/attention.h"

#include <algorithm>
#include <cmath>

#include "reference/products.h"

namespace kibble {
namespace {

/// Writes the levels `stride` apart, and returns their scale.
double quantise(std::span<const double> values, std::int8_t* levels, std::size_t stride) {
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) return value;  // it spoils every product, whatever the levels
    largest = std::max(largest, std::abs(value));
  }
  const double scale = (largest + kLeastLength) / kCacheLevels;
  for (std::size_t i = 0; i < values.size(); ++i) {
    levels[i * stride] = static_cast<std::int8_t>(std::floor(values[i] / scale + 0.5));
  }
  return scale;
}

/// Gives each row of a matrix more columns.
template <class Number>
void widen(std::vector<Number>& matrix, std::size_t rows, std::size_t columns) {
  const std::size_t before = matrix.size() / rows;
  std::vector<Number> wider(rows * columns);
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(matrix.data() + row * before, before, wider.data() + row * columns);
  matrix = std::move(wider);
}

}  // namespace

HeadCache::HeadCache(int width, int context, const Rounding& rounding)
    : width_(width), context_(context), rounding_(rounding), ones_(width, 1) {}

// A file may claim a context of millions, so room is made only for the tokens that come.
void HeadCache::make_room(int tokens) {
  constexpr int kLeastRoom = 32;
  room_ = std::min(std::max({tokens, 2 * room_, kLeastRoom}), context_);
  const std::size_t size = static_cast<std::size_t>(width_) * room_;
  key_scales_.resize(room_);
  value_scales_.resize(room_, 1);
  if (rounding_.rounds()) {
    key_levels_.resize(size);
    widen(value_levels_, width_, room_);
  } else {
    keys_.resize(size);
    widen(values_, width_, room_);
  }
}

void HeadCache::remember(int position, std::span<const double> key, std::span<const double> value) {
  if (position >= room_) make_room(position + 1);
  const std::size_t row = static_cast<std::size_t>(position) * width_;
  if (rounding_.rounds()) {
    key_scales_[position] = quantise(key, &key_levels_[row], 1);
    value_scales_[position] = quantise(value, &value_levels_[position], room_);
  } else {
    std::ranges::copy(key, &keys_[row]);
    for (std::size_t i = 0; i < value.size(); ++i) values_[i * room_ + position] = value[i];
  }
}

void HeadCache::score(std::span<const double> query, int first, std::span<double> scores) const {
  const std::size_t width = width_;
  if (rounding_.rounds()) {
    multiply({&key_levels_[first * width], width}, &key_scales_[first], rounding_, query, scores);
  } else {
    multiply<double>({&keys_[first * width], width}, query, scores);
  }
}

void HeadCache::attend(std::span<const double> query, int first, int last, std::span<double> output) const {
  // Spans start at whole units, so a window may take in a few earlier tokens, with no weight.
  const int start = first / kSpanUnit * kSpanUnit;
  const std::size_t room = room_;
  std::vector<double> weights(last + 1 - start);
  const std::span<double> scores = std::span(weights).subspan(first - start);
  score(query, first, scores);

  const double largest = *std::ranges::max_element(scores);
  const double temper = 1 / std::sqrt(width_);
  double total = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double weight = std::exp((scores[i] - largest) * temper);
    total += weight;
    scores[i] = weight * value_scales_[first + i];
  }

  if (rounding_.rounds()) {
    multiply({&value_levels_[start], room}, ones_.data(), rounding_, weights, output);
  } else {
    multiply<double>({&values_[start], room}, weights, output);
  }
  for (double& mixed : output) mixed /= total;
}

}  // namespace kibble
