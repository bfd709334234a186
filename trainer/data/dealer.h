#pragma once

#include <cstdint>
#include <vector>

#include "trainer/data/token_file.h"

namespace kibble {

/// Deals out sequences: from each source in its share, and within a source every window once an epoch, cut
/// and shuffled afresh each time.
class Dealer {
 public:
  /// With no `shares`, each source's is its size.
  Dealer(std::vector<TokenFile> files, const std::vector<double>& shares, int length, std::uint64_t seed);

  /// Adds a source that gets this share of all sequences, and that `tokens` and `epochs` do not count.
  void add_replay(TokenFile file, double share);

  /// One sequence in so many is moved on to a document's start.
  void begin_every(int sequences) { beginning_every_ = sequences; }

  Batch next(int sequences);

  /// As if so many had been dealt.
  void skip(std::int64_t sequences);

  std::int64_t tokens() const;

  /// How often the most used source has been gone through.
  double epochs() const;

 private:
  struct Stream {
    TokenFile file;
    double share;
    bool is_replay = false;
    std::int64_t dealt = 0;
  };

  Stream& furthest_behind();

  std::vector<Stream> streams_;
  int length_;
  std::uint64_t seed_;
  // Every prompt opens with the start token, which sequences cut at random would hardly ever do.
  int beginning_every_ = 8;
};

}  // namespace kibble
