#pragma once

#include <string>
#include <vector>

namespace tucana {

/// A sentence for each OpenCL driver that is registered on this machine but cannot be loaded, with the cause.
/// The OpenCL loader passes over such a driver in silence.
std::vector<std::string> driver_faults();

/// Whether the program `ld`, with which PoCL links every kernel, is on the PATH.
bool has_linker();

/// NVIDIA's cards take work from at most so many queues at once.
constexpr int most_queues = 32;
/// Their driver serves only eight, unless this is called before it starts.
void ask_for_most_queues();

}  // namespace tucana
