#pragma once

#include "device/timing.hpp"
#include "run/checkpoint.hpp"

namespace tucana::app {

/// The settings in force, in a line or two.
std::string run_heading(const Checkpoint& run);

/// For standard output: a short summary or JSON, as the settings ask.
std::string run_report(const Checkpoint& run, const Timing& timing);

}  // namespace tucana::app
