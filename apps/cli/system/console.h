#pragma once

#include <fmt/format.h>

#include <chrono>
#include <ostream>
#include <string_view>

namespace kibble {

/// Makes a Windows console read and show UTF-8, and stops Windows from changing the line endings of results.
void use_utf8_streams();

/// Prints lines of text and, on a terminal, keeps a progress bar below them.
class Console {
 public:
  explicit Console(std::ostream& stream);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  template <class... Args>
  void say(fmt::format_string<Args...> line, Args&&... args) {
    print(fmt::format(line, std::forward<Args>(args)...));
  }

  /// Draws the bar, at most ten times a second. `done` is a fraction from 0 to 1.
  void show_progress(double done, double seconds_left, std::string_view detail);
  void erase_bar();

 private:
  void print(std::string_view line);

  std::ostream& stream_;
  bool is_terminal_;
  std::size_t bar_columns_ = 0;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace kibble
