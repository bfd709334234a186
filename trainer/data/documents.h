#pragma once

// Data as people have it. docs/training.md lists the formats.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/files.h"

namespace kibble {

struct Turn {
  enum class Speaker : std::uint8_t { System, User, Assistant };

  Speaker speaker;
  std::string text;
};

/// A document, or a piece of a long one. A chat is never cut.
struct Passage {
  std::string text;         // of a chat: its turns, one to a line
  std::vector<Turn> turns;  // none unless it is a chat
  bool opens_document = true;
  bool closes_document = true;
};

using PassageVisitor = std::function<void(Passage)>;

inline constexpr std::size_t kWholeDocuments = SIZE_MAX;

/// Streams a file, or the data files under a folder in the order of their names, cutting long documents into
/// pieces of about `passage_bytes`. Refuses a path that gives no text, and a bad record with its line.
void read_passages(const Path& path, std::size_t passage_bytes, const PassageVisitor& visit);

/// The whole text of each document.
std::vector<std::string> read_documents(const Path& path);

}  // namespace kibble
