#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "device/opencl.hpp"
#include "device/timing.hpp"

namespace tucana {

/// Adds up the device's own times of commands, by name. When it is off, no event is ever made.
class Profiler {
 public:
  explicit Profiler(bool on) : on_(on) {}

  /// The event argument for the next enqueue: null when off.
  cl::Event* watch(const std::string& name, double bytes = 0);
  void count_interactions(const std::string& name, double interactions);
  /// A part of a kernel that timed itself. Its `seconds` may be in any unit: the kernel's time is divided
  /// among its phases in proportion.
  void add_phase(const std::string& kernel, const TimingRow& phase);
  void add_build(double seconds) { build_seconds_ += seconds; }

  /// Only when the queue is empty.
  Timing report();

 private:
  struct Entry {
    TimingRow total;
    std::vector<TimingRow> phases;
  };
  struct Watched {
    std::size_t entry;
    cl::Event event;
  };

  std::size_t entry(const std::string& name);
  void read_oldest_event();

  bool on_;
  std::vector<Entry> entries_;
  std::deque<Watched> unread_;
  double build_seconds_ = 0;
  Stopwatch since_opening_;
};

}  // namespace tucana
