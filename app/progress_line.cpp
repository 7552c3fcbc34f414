#include "progress_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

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

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 48 * 3600) return fmt::format("{:.3g} days", seconds / 86400);
  const auto whole = static_cast<int>(seconds);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

ProgressLine::ProgressLine() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() { erase(); }

void ProgressLine::update(const Checkpoint& run) {
  const Point now{clock_.seconds(), run.tally.time};
  if (!older_) {
    older_ = newer_ = now;
    start_ = now.wall;
  } else if (now.wall >= next_line_) {
    const Schedule& schedule = run.schedule;
    const double percent = 100 * (now.time - schedule.start) / (schedule.end() - schedule.start);
    const std::string line =
        fmt::format("t = {:.6g} of {:.6g} ({:.0f}%)  energy error {:.1e}{}", now.time, schedule.end(),
                    std::floor(percent), run.ledger.errors(run.tally.latest).cluster_energy,
                    time_left(now, schedule.end()));
    const std::lock_guard lock(mutex_);
    std::fputs((terminal_ ? erase_line + line.substr(0, terminal_width() - 1) : line + '\n').c_str(), stderr);
    shown_ = terminal_;
  } else {
    return;
  }
  next_line_ = now.wall + (terminal_ ? 0.2 : std::clamp((now.wall - start_) / 4, 5.0, 600.0));
}

std::string ProgressLine::time_left(Point now, double end) {
  const Point from = older_.value_or(now);
  if (now.wall - newer_.wall > (now.wall - start_) / 4) older_ = std::exchange(newer_, now);
  if (now.time <= from.time) return "";
  const double left = (end - now.time) * (now.wall - from.wall) / (now.time - from.time);
  return fmt::format("  {} left", duration_text(std::ceil(left)));
}

void ProgressLine::tell(const std::string& message) {
  erase();
  app::tell(message);
}

void ProgressLine::erase() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(shown_, false)) std::fputs(erase_line, stderr);
}

}  // namespace tucana::app
