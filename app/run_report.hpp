#pragma once

#include "device/timing.hpp"
#include "output/checkpoint.hpp"
#include "parallel/partners.hpp"

namespace tucana::app {

/// What belongs to one command, and is not kept with the run.
struct Leg {
  int ranks = 1, devices = ranks;
  Timing timing;
  std::vector<Traffic> traffic;
};

/// The settings in force, in a line or two.
std::string run_heading(const Checkpoint& run);

/// For standard output: a short summary or JSON, as the settings ask.
std::string run_report(const Checkpoint& run, const Leg& leg);

}  // namespace tucana::app
