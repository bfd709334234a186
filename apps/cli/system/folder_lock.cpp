#include "apps/cli/system/folder_lock.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace kibble {

#ifdef _WIN32

// The lock is a file that no other program may open, and that the system deletes when it is closed.
FolderLock lock_folder(const Path& folder) {
  const HANDLE file = CreateFileW((folder / ".kibble-lock").c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                                  FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (file != INVALID_HANDLE_VALUE) return FolderLock(file, CloseHandle);
  return GetLastError() == ERROR_SHARING_VIOLATION ? nullptr : std::make_shared<int>();
}

#else

FolderLock lock_folder(const Path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::make_shared<int>();
  FolderLock lock(new int(descriptor), [](const int* held) {
    close(*held);
    delete held;
  });
  return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK ? nullptr : lock;
}

#endif

}  // namespace kibble
