#pragma once

#include <map>
#include <string>

#include "device/device.hpp"
#include "device/opencl.hpp"
#include "device/profiler.hpp"

namespace tucana {

/// The OpenCL objects behind a Device. All work goes through one in-order queue.
class Context {
 public:
  explicit Context(const DeviceOptions& device_options);

  /// Waits until the queue is empty.
  void finish() const { check(queue.finish(), "finish the work on", info.name); }
  /// Makes sure that the device starts on the queue, which a driver may otherwise put off.
  void flush() const { check(queue.flush(), "start the work on", info.name); }
  /// Apart from the host's. Portable kernels stand in for a graphics card in this too.
  bool has_own_memory() const { return !info.shares_host_memory || options.portable_kernels; }

  DeviceOptions options;
  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  Profiler profiler;
  std::map<std::string, cl::Program> programs;  ///< by cache key
  std::uint64_t allocated = 0;                  ///< bytes in device buffers
};

}  // namespace tucana
