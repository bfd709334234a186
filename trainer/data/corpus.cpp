#include "trainer/data/corpus.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/ascii.h"
#include "trainer/hash.h"

namespace kibble {
namespace {

constexpr std::int64_t kShortestPassage = 32;
constexpr std::int64_t kLongestPassage = 4096;
constexpr int kValidationShare = 10;  // one part in

std::uint64_t identity(const Passage& passage) { return hash_of(ascii::trimmed(passage.text)); }

struct Candidate {
  Passage passage;
  std::int64_t copies = 0;
};

/// The passages of the lowest hashes: a fair sample in which copies meet.
class Lottery {
 public:
  explicit Lottery(std::int64_t bytes) : room_(bytes) {}

  void enter(Passage passage) {
    Candidate& candidate = drawn_[identity(passage)];
    if (candidate.copies++ > 0) return;
    room_ -= std::ssize(passage.text);
    candidate.passage = std::move(passage);
    for (auto last = std::prev(drawn_.end()); room_ + std::ssize(last->second.passage.text) < 0;) {
      room_ += std::ssize(last->second.passage.text);
      last = std::prev(drawn_.erase(last));
    }
  }

  const std::map<std::uint64_t, Candidate>& drawn() const { return drawn_; }

 private:
  std::int64_t room_;
  std::map<std::uint64_t, Candidate> drawn_;
};

Passage as_document(const Passage& passage) {
  return {std::string(ascii::trimmed(passage.text)), passage.turns};
}

}  // namespace

Corpus::Corpus(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    Source& source = sources_.emplace_back(Source{path});
    read_passages(path, kLongestPassage, [&](const Passage& passage) {
      source.documents += passage.opens_document ? 1 : 0;
      source.chats += passage.turns.empty() ? 0 : 1;
      source.bytes += std::ssize(passage.text);
      if (!passage.turns.empty())
        longest_chat_bytes_ = std::max<std::int64_t>(longest_chat_bytes_, std::ssize(passage.text));
      alphabet_.add(passage.text);
      fingerprint_ = mix(mix(fingerprint_, hash_of(passage.text)), passage.turns.size());
    });
    fingerprint_ = mix(fingerprint_, source.documents);
  }
}

std::int64_t Corpus::bytes() const {
  std::int64_t total = 0;
  for (const Source& source : sources_) total += source.bytes;
  return total;
}

bool Corpus::has_chats() const {
  return std::ranges::any_of(sources_, [](const Source& source) { return source.chats > 0; });
}

std::size_t Corpus::passage_bytes() const {
  return std::clamp(bytes() / 100, kShortestPassage, kLongestPassage);
}

void Corpus::hold_out(std::int64_t most_bytes) {
  const std::int64_t share = bytes() / kValidationShare;
  // Each source gives its part, so that none is left without training text.
  for (const Source& source : sources_) {
    const auto wanted =
        static_cast<std::int64_t>(static_cast<double>(std::min(share, most_bytes)) *
                                  static_cast<double>(source.bytes) / static_cast<double>(bytes()));
    Lottery lottery(2 * wanted);
    read_passages(source.path, passage_bytes(), [&](Passage passage) { lottery.enter(std::move(passage)); });
    std::int64_t taken = 0;
    std::int64_t lost = 0;  // to training, with the copies
    for (const auto& [hash, candidate] : lottery.drawn()) {
      const std::int64_t size = std::ssize(candidate.passage.text);
      const std::int64_t affordable = source.bytes / (candidate.copies > 1 ? kValidationShare : 2);
      if (taken > wanted || lost + size * candidate.copies > affordable) continue;
      if (ascii::trimmed(candidate.passage.text).empty() || !withheld_.insert(hash).second) continue;
      validation_.push_back(as_document(candidate.passage));
      taken += size;
      lost += size * candidate.copies;
    }
  }
  if (!validation_.empty()) return;
  validation_is_unseen_ = false;
  std::int64_t taken = 0;
  read_passages(sources_.front().path, passage_bytes(), [&](const Passage& passage) {
    if (taken > std::min(share, most_bytes) || ascii::trimmed(passage.text).empty()) return;
    validation_.push_back(as_document(passage));
    taken += std::ssize(passage.text);
  });
}

void Corpus::validate_on(const Path& path) {
  read_passages(path, kWholeDocuments, [&](Passage document) {
    fingerprint_ = mix(fingerprint_, hash_of(document.text));
    validation_.push_back(std::move(document));
  });
  read_passages(path, passage_bytes(), [&](const Passage& passage) { withheld_.insert(identity(passage)); });
  bool any_left = false;
  for (const Source& source : sources_) read_training(source, [&](const Passage&) { any_left = true; });
  validation_is_unseen_ = any_left;
  if (!any_left) withheld_.clear();
}

void Corpus::validate_on_itself(std::int64_t most_bytes) {
  validation_is_unseen_ = false;
  Lottery lottery(most_bytes);
  // Long passages, as nothing tells a model how one begins.
  for (const Source& source : sources_) {
    read_passages(source.path, kLongestPassage, [&](Passage passage) {
      if (!ascii::trimmed(passage.text).empty()) lottery.enter(std::move(passage));
    });
  }
  for (const auto& [hash, candidate] : lottery.drawn()) validation_.push_back(as_document(candidate.passage));
}

void Corpus::read_training(const Source& source, const PassageVisitor& visit) const {
  // A document keeps its marks when its first or last passage is withheld.
  Passage held;
  bool holding = false;
  read_passages(source.path, passage_bytes(), [&](Passage passage) {
    const bool closes = passage.closes_document;
    if (!withheld_.contains(identity(passage))) {
      passage.opens_document = !holding;
      if (holding) visit(std::move(held));
      held = std::move(passage);
      holding = true;
    }
    if (!closes || !std::exchange(holding, false)) return;
    held.closes_document = true;
    visit(std::move(held));
  });
}

std::vector<std::string> Corpus::training_sample(std::int64_t most_bytes) const {
  const double share = static_cast<double>(most_bytes) / static_cast<double>(bytes());
  std::vector<std::string> texts;
  std::uint32_t count = 0;
  for (const Source& source : sources_) {
    read_training(source, [&](Passage passage) {
      if (uniform(0, count++) < share) texts.push_back(std::move(passage.text));
    });
  }
  return texts;
}

}  // namespace kibble
