#pragma once

// What kibble asks of the operating system and standard C++ does not offer.

#include <cstdint>
#include <memory>
#include <span>
#include <system_error>

#include "support/files.h"

namespace kibble {

/// Of the terminal that stderr goes to, or 0 if it goes elsewhere.
int terminal_columns();

std::uint64_t physical_memory_bytes();

/// From now on a write past the limit fails, as on a full disk, and does not end the program.
void survive_file_size_limit();

/// Returns once a file's bytes, or a folder's names, would outlast a power cut.
std::error_code flush_to_disk(const Path& path);

/// A file that is read as if it were in memory.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);

  std::span<const std::byte> bytes() const { return {start_.get(), size_}; }

  /// Hands the pages that have been read back to the system's cache. The bytes stay readable.
  void release_pages() const;

 private:
  std::size_t size_;
  std::shared_ptr<std::byte> start_;
};

/// Keeps other programs from locking the folder, until it is destroyed or this program ends, however it ends.
using FolderLock = std::shared_ptr<void>;

/// Null if the folder is locked already.
FolderLock lock_folder(const Path& folder);

/// From now on an idle thread takes SIGINT and SIGTERM in place of this thread and those that it starts.
/// Call it before any thread pool starts. A handler must never run on a thread that computes: oneDNN's
/// AVX-512 kernels point the stack pointer into a heap buffer, so the signal frame would corrupt the heap.
void divert_interruptions();

/// While it lives, the first Ctrl-C or termination request is only noted. A repeat ends the program.
/// It calls `divert_interruptions`.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static bool requested();

  /// If a request was noted, ends the program by it, so that a script which runs the program stops too.
  static void obey();
};

}  // namespace kibble
