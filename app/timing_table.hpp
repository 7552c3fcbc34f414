#pragma once

#include <string>

#include "device/timing.hpp"

namespace tucana::app {

/// The table of `--timing`; every line ends in a newline.
std::string timing_table(const Timing& timing);

}  // namespace tucana::app
