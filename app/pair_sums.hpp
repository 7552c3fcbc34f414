#pragma once

#include <memory>
#include <string>

#include "command.hpp"
#include "core/particles.hpp"
#include "device/device.hpp"

namespace tucana::app {

/// Full double-precision pair sums for commands that need nothing else of a device. Small sets are summed
/// on the host, so they need no OpenCL; the device is opened for the first large one, or if one was named.
class PairSums {
 public:
  /// Declares --device. This object must outlive the command.
  void add_option(Command& command);

  /// Opens the device, if that has not happened yet.
  Device& device();
  /// In the stars' units. Says so first if it will take long.
  double potential_energy(const Particles& stars, double softening = 0);

 private:
  std::string selector_;
  std::unique_ptr<Device> device_;
};

}  // namespace tucana::app
