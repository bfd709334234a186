#include "support/platform.h"

#include <cerrno>

#include "support/error.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace kibble {

#ifdef _WIN32

namespace {

std::error_code system_failure() { return {static_cast<int>(GetLastError()), std::system_category()}; }

/// Returns null if the file cannot be opened.
std::shared_ptr<void> open_handle(const Path& path, DWORD access, DWORD sharing, DWORD creation,
                                  DWORD flags) {
  const HANDLE handle = CreateFileW(path.c_str(), access, sharing, nullptr, creation, flags, nullptr);
  return handle == INVALID_HANDLE_VALUE ? nullptr : std::shared_ptr<void>(handle, CloseHandle);
}

std::shared_ptr<std::byte> map_file(const Path& path, std::size_t) {
  const auto file = open_handle(path, GENERIC_READ, FILE_SHARE_READ, OPEN_EXISTING, 0);
  const HANDLE mapping =
      file ? CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr) : nullptr;
  if (mapping == nullptr) return nullptr;
  void* start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
  CloseHandle(mapping);
  if (start == nullptr) return nullptr;
  return {static_cast<std::byte*>(start), UnmapViewOfFile};
}

}  // namespace

std::uint64_t physical_memory_bytes() {
  MEMORYSTATUSEX memory{sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::error_code flush_to_disk(const Path& path) {
  const auto file = open_handle(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS);
  return file && FlushFileBuffers(file.get()) ? std::error_code() : system_failure();
}

bool is_users_own_file(const Path& path) {
  std::error_code missing;
  return is_regular_file(std::filesystem::symlink_status(path, missing));
}

// Unlocking pages that are not locked takes them out of the working set.
void MappedFile::release_pages() const { VirtualUnlock(start_.get(), size_); }

#else

namespace {

std::error_code system_failure() { return {errno, std::generic_category()}; }

struct Descriptor {
  explicit Descriptor(const Path& path) : number(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  int number;
};

std::shared_ptr<std::byte> map_file(const Path& path, std::size_t size) {
  const Descriptor file(path);
  void* start = file.number < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number, 0);
  if (start == MAP_FAILED) return nullptr;
  return {static_cast<std::byte*>(start), [size](std::byte* mapped) { munmap(mapped, size); }};
}

}  // namespace

std::uint64_t physical_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

std::error_code flush_to_disk(const Path& path) {
  const Descriptor file(path);
  if (file.number < 0) return system_failure();
#ifdef F_FULLFSYNC  // on macOS, fsync stops at the drive's cache
  if (fcntl(file.number, F_FULLFSYNC) == 0) return {};
#endif
  // Some file systems cannot flush at all.
  return fsync(file.number) == 0 || errno == EINVAL || errno == ENOTSUP ? std::error_code()
                                                                        : system_failure();
}

bool is_users_own_file(const Path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

void MappedFile::release_pages() const { madvise(start_.get(), size_, MADV_DONTNEED); }

#endif

MappedFile::MappedFile(const Path& path) : size_(std::filesystem::file_size(path)) {
  if (size_ == 0) return;
  start_ = map_file(path, size_);
  if (!start_) refuse("{}: cannot read it: {}", path.string(), system_failure().message());
}

}  // namespace kibble
