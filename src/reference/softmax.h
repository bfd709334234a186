#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace kibble {

/// The chances that scores stand for. Attention, routing and sampling follow the blocks' order instead.
class Softmax {
 public:
  explicit Softmax(std::span<const double> scores) : largest_(*std::ranges::max_element(scores)) {
    for (const double score : scores) total_ += std::exp(score - largest_);
  }

  double probability(double score) const { return std::exp(score - largest_) / total_; }
  double log_probability(double score) const { return score - largest_ - std::log(total_); }

 private:
  double largest_;
  double total_ = 0;
};

}  // namespace kibble
