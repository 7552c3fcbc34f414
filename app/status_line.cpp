#include "status_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "command.hpp"

namespace tucana::app {
namespace {

constexpr const char* erase_line = "\r\033[K";

/// A line that wraps could not be erased.
std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

StatusLine::StatusLine() : terminal_(isatty(STDERR_FILENO) != 0) { put_off_next_line(); }

StatusLine::~StatusLine() { erase(); }

void StatusLine::show(const std::string& line) {
  const std::lock_guard lock(mutex_);
  std::fputs((terminal_ ? erase_line + line.substr(0, terminal_width() - 1) : line + '\n').c_str(), stderr);
  shown_ = terminal_;
  put_off_next_line();
}

void StatusLine::put_off_next_line() {
  const double now = clock_.seconds();
  next_line_ = now + (terminal_ ? 0.2 : std::clamp(now / 4, 5.0, 600.0));
}

void StatusLine::tell(const std::string& message) {
  erase();
  app::tell(message);
}

void StatusLine::erase() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(shown_, false)) std::fputs(erase_line, stderr);
}

}  // namespace tucana::app
