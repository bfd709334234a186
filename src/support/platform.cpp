#include "support/platform.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "support/error.h"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace kibble {

#ifdef _WIN32

namespace {

std::error_code system_failure() { return {static_cast<int>(GetLastError()), std::system_category()}; }

/// Null if it cannot be opened.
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

void survive_closed_pipes(bool) {}

// Raising a signal would end the program with the code of an internal error.
void end_by_signal(int) {}

}  // namespace

int terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO console{};
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console) ? console.dwSize.X : 0;
}

std::uint64_t physical_memory_bytes() {
  MEMORYSTATUSEX memory{sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

void survive_file_size_limit() {}

// Windows already runs a Ctrl-C handler on a new thread, and never sends SIGTERM.
void divert_interruptions() {}

std::error_code flush_to_disk(const Path& path) {
  const auto file = open_handle(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS);
  return file && FlushFileBuffers(file.get()) ? std::error_code() : system_failure();
}

// Unlocking pages that are not locked takes them out of the working set.
void MappedFile::release_pages() const { VirtualUnlock(start_.get(), size_); }

FolderLock lock_folder(const Path& folder) {
  auto file = open_handle(folder / ".kibble-lock", GENERIC_WRITE, 0, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE);
  return file || GetLastError() == ERROR_SHARING_VIOLATION ? file : std::make_shared<int>();
}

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

void survive_closed_pipes(bool survive) { std::signal(SIGPIPE, survive ? SIG_IGN : SIG_DFL); }

/// Blocks or unblocks SIGINT and SIGTERM in the calling thread. New threads inherit its mask.
void mask_interruptions(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(how, &signals, nullptr);
}

[[noreturn]] void take_interruptions() {
  mask_interruptions(SIG_UNBLOCK);
  while (true) pause();
}

void end_by_signal(int signal) {
  mask_interruptions(SIG_UNBLOCK);
  std::raise(signal);
}

}  // namespace

int terminal_columns() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::uint64_t physical_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

// Unlike sigwait, an idle thread leaves the default action to the kernel, so a second Ctrl-C cannot be held
// up. A library's thread that started earlier only runs the handler, where sigwait would let it end the
// program.
void divert_interruptions() {
  static std::once_flag started;
  std::call_once(started, [] { std::thread(take_interruptions).detach(); });
  mask_interruptions(SIG_BLOCK);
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

void MappedFile::release_pages() const { madvise(start_.get(), size_, MADV_DONTNEED); }

// Where the file system has no locks, work goes on without one.
FolderLock lock_folder(const Path& folder) {
  const auto lock = std::make_shared<Descriptor>(folder);
  return flock(lock->number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK ? nullptr : lock;
}

#endif

MappedFile::MappedFile(const Path& path) : size_(std::filesystem::file_size(path)) {
  if (size_ == 0) return;
  start_ = map_file(path, size_);
  if (!start_) refuse("{}: cannot read it: {}", path.string(), system_failure().message());
}

namespace {

std::atomic<int> noted_signal = 0;

void note_interruption(int signal) {
  std::signal(signal, SIG_DFL);
  survive_closed_pipes(true);  // Ctrl-C has ended a `tee` that reads our output
  noted_signal = signal;       // last, since another thread acts on it at once
}

}  // namespace

Interruption::Interruption() {
  divert_interruptions();
  noted_signal = 0;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interruption);
}

Interruption::~Interruption() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  if (requested()) survive_closed_pipes(false);
}

bool Interruption::requested() { return noted_signal != 0; }

void Interruption::obey() {
  constexpr int kSignalExitCodes = 128;  // as shells report them
  if (!requested()) return;
  std::fflush(nullptr);
  end_by_signal(noted_signal);
  std::_Exit(kSignalExitCodes + noted_signal);
}

}  // namespace kibble
