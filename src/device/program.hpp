#pragma once

#include <string>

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

}  // namespace tucana
