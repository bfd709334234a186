#include "trainer/data/dealer.h"

#include <algorithm>
#include <bit>

#include "support/arithmetic.h"
#include "support/error.h"
#include "trainer/hash.h"

namespace kibble {
namespace {

/// A permutation of 0 ... count - 1 that needs no table: one of the next power of two, repeated until it
/// lands in range.
std::uint64_t shuffled(std::uint64_t number, std::uint64_t count, std::uint64_t key) {
  const std::uint64_t mask = std::bit_ceil(count) - 1;
  const int shift = std::popcount(mask) / 2 + 1;
  do {
    for (std::uint64_t round = 0; round < 4; ++round) {
      number = (number * (mix(key, 2 * round) | 1U) + mix(key, 2 * round + 1)) & mask;
      number ^= number >> shift;
    }
  } while (number >= count);
  return number;
}

}  // namespace

Dealer::Dealer(std::vector<TokenFile> files, const std::vector<double>& shares, int length,
               std::uint64_t seed)
    : length_(length), seed_(seed) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    const double share = shares.empty() ? static_cast<double>(files[i].size()) : shares[i];
    if (files[i].size() > 0) streams_.push_back({std::move(files[i]), share});
  }
  if (streams_.empty()) refuse("no text is left to train on beside the validation text; give more data");
}

void Dealer::add_replay(TokenFile file, double share) {
  double others = 0;
  for (const Stream& stream : streams_) others += stream.share;
  streams_.push_back({std::move(file), others * share / (1 - share), true});
}

Dealer::Stream& Dealer::furthest_behind() {
  return *std::ranges::min_element(streams_, {}, [](const Stream& stream) {
    return (static_cast<double>(stream.dealt) + 0.5) / stream.share;
  });
}

Batch Dealer::next(int sequences) {
  Batch batch{length_};
  for (int sequence = 0; sequence < sequences; ++sequence) {
    Stream& stream = furthest_behind();
    const std::uint64_t size = stream.file.size();
    const auto windows = ceil_div<std::uint64_t>(size, length_);
    const std::uint64_t key = mix(mix(seed_, &stream - streams_.data()), stream.dealt / windows);
    const auto first =
        static_cast<std::int64_t>(key % size + shuffled(stream.dealt % windows, windows, key) * length_);
    const bool begins = ++stream.dealt % beginning_every_ == 0;
    add_sequence(batch, begins ? stream.file.read_from_beginning(first, length_ + 1)
                               : stream.file.read(first, length_ + 1));
  }
  return batch;
}

void Dealer::skip(std::int64_t sequences) {
  // Most are dealt at once: no stream is ever further from its share than there are streams.
  double shares = 0;
  for (const Stream& stream : streams_) {
    shares += stream.share;
    sequences += stream.dealt;
  }
  const auto all = static_cast<double>(sequences);
  for (Stream& stream : streams_) {
    const double surely = all * (stream.share / shares) * (1 - 1e-12) - static_cast<double>(streams_.size());
    stream.dealt = static_cast<std::int64_t>(std::max(surely, 0.0));
    sequences -= stream.dealt;
  }
  for (; sequences > 0; --sequences) ++furthest_behind().dealt;
}

std::int64_t Dealer::tokens() const {
  std::int64_t total = 0;
  for (const Stream& stream : streams_) total += stream.is_replay ? 0 : stream.file.size();
  return total;
}

double Dealer::epochs() const {
  double most = 0;
  for (const Stream& stream : streams_) {
    if (stream.is_replay) continue;
    most =
        std::max(most, static_cast<double>(stream.dealt * length_) / static_cast<double>(stream.file.size()));
  }
  return most;
}

}  // namespace kibble
