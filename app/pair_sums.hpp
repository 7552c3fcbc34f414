#pragma once

#include <memory>
#include <optional>
#include <string>

#include "command.hpp"
#include "core/particles.hpp"
#include "gravity/potential.hpp"

namespace tucana::app {

/// Full double-precision pair sums for commands that need nothing else of a device. Small sets are summed
/// on the host, so they need no OpenCL; the device is opened for the first large one, or if one was named.
class PairSums {
 public:
  PairSums() = default;
  /// For a command that has a device open anyway.
  explicit PairSums(Device& device) : device_(&device) {}

  /// Declares --device. This object must outlive the command.
  void add_option(Command& command);

  /// At each of the first `targets` stars, in the stars' units. Says so first if it will take long.
  std::vector<double> potentials(const Particles& stars, std::size_t targets, double softening = 0);
  /// The same, however few the stars.
  std::vector<double> potentials_on_device(const Particles& stars, std::size_t targets, double softening);

 private:
  std::string selector_;
  std::unique_ptr<Device> opened_;
  Device* device_ = nullptr;
  std::optional<Potentials> sum_;
  bool warned_ = false;
};

}  // namespace tucana::app
