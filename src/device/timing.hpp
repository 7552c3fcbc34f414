#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tucana {

/// The totals of one kernel, one phase of a kernel, or one direction of transfer.
struct TimingRow {
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;
  double queued_seconds = 0;  ///< from being enqueued to starting
  double interactions = 0;
  double bytes = 0;
  bool is_phase = false;  ///< part of the time of the kernel above it
};

struct Timing {
  std::vector<TimingRow> rows;
  double build_seconds = 0;  ///< compiling kernels, or loading them from the cache
  double host_seconds = 0;   ///< the rest of the time since the device was opened
};

}  // namespace tucana
