#pragma once

#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "output/checkpoint.hpp"
#include "status_line.hpp"

namespace tucana::app {

/// Like "0.012 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);

/// A run's progress.
class ProgressLine : public StatusLine {
 public:
  /// Cheap unless a line is due.
  void update(const Checkpoint& run);

 private:
  struct Point {
    double wall = 0, time = 0;
  };

  /// Of the end, at the recent pace: clusters slow down as their cores contract.
  std::string time_left(Point now, double end);

  Stopwatch clock_;
  std::optional<Point> older_;
  Point newer_;
  double start_ = 0;
};

}  // namespace tucana::app
