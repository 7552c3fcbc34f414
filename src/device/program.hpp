#pragma once

#include <string>

#include "device/binary_cache.hpp"
#include "device/context.hpp"
#include "device/program_source.hpp"

namespace tucana {

/// A file of kernels/, built for one device: taken from memory or the disk cache, or else compiled. A
/// failed build throws with the compiler's log.
struct Program {
  Program(Device& device, const std::string& file, const Defines& defines);

  Context& context;
  cl::Program handle;
};

// The two ways to a program, past tucana's caches.
cl::Program from_source(const Context& context, const std::string& file, const std::string& source);
/// Null if the driver will not have the binary.
cl::Program from_binary(const Context& context, const Binary& binary);

}  // namespace tucana
