#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "run/checkpoint.hpp"

namespace tucana::app {

/// Like "0.012 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);

/// A run's progress on standard error: one line that is rewritten on a terminal, and elsewhere a new line
/// at growing intervals.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();

  /// Cheap unless a line is due.
  void update(const Checkpoint& run);
  /// A message that does not run into the line. From any thread.
  void tell(const std::string& message);
  void erase();

 private:
  struct Point {
    double wall = 0, time = 0;
  };

  /// Of the end, at the recent pace: clusters slow down as their cores contract.
  std::string time_left(Point now, double end);

  bool terminal_;
  std::mutex mutex_;
  bool shown_ = false;
  Stopwatch clock_;
  std::optional<Point> older_;
  Point newer_;
  double start_ = 0, next_line_ = 0;
};

}  // namespace tucana::app
