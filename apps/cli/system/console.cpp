#include "apps/cli/system/console.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "support/wording.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <sys/ioctl.h>
#include <unistd.h>
#endif

namespace kibble {
namespace {

/// The width of the terminal that stderr goes to, or 0 if it does not go to a terminal.
int terminal_columns() {
#ifdef _WIN32
  CONSOLE_SCREEN_BUFFER_INFO console{};
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console) ? console.dwSize.X : 0;
#else
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
#endif
}

}  // namespace

void use_utf8_streams() {
#ifdef _WIN32
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  _setmode(_fileno(stdout), _O_BINARY);
#endif
}

Console::Console(std::ostream& stream)
    : stream_(stream), is_terminal_(&stream == &std::cerr && terminal_columns() > 0) {}

void Console::print(std::string_view line) {
  erase_bar();
  stream_ << line << '\n' << std::flush;
}

// The bar uses neither colours nor escape codes, so that every terminal shows it.
void Console::show_progress(double done, double seconds_left, std::string_view detail) {
  constexpr int kCells = 24;
  const auto now = std::chrono::steady_clock::now();
  if (!is_terminal_ || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  std::string bar =
      fmt::format("[{:<{}}] {:3.0f}%  {}  {} left", std::string(std::lround(done * kCells), '#'), kCells,
                  100 * done, detail, clock_time(seconds_left));
  bar_columns_ =
      std::min<std::size_t>(std::max(bar.size(), bar_columns_), std::max(terminal_columns() - 1, 0));
  bar.resize(bar_columns_, ' ');
  stream_ << '\r' + bar << std::flush;
}

void Console::erase_bar() {
  if (bar_columns_ > 0) stream_ << '\r' + std::string(std::exchange(bar_columns_, 0), ' ') + '\r';
}

}  // namespace kibble
