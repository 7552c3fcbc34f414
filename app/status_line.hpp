#pragma once

#include <mutex>
#include <string>

#include "core/stopwatch.hpp"

namespace tucana::app {

/// Progress on standard error: one line that is rewritten on a terminal, and elsewhere a new line at growing
/// intervals.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine();

  /// Whether it is time to `show` the next line. Cheap.
  bool due() const { return clock_.seconds() >= next_line_; }
  void show(const std::string& line);
  /// A message that does not run into the line. From any thread.
  void tell(const std::string& message);
  void erase();

 private:
  void put_off_next_line();

  bool terminal_;
  std::mutex mutex_;
  bool shown_ = false;
  Stopwatch clock_;
  double next_line_ = 0;
};

}  // namespace tucana::app
