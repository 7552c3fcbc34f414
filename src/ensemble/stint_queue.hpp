#pragma once

#include <array>

#include "device/kernel.hpp"
#include "ensemble/small_system.hpp"

namespace tucana {

/// Takes the next stints of many small systems at once on a device, with the bits that the host would get. It
/// is for one thread.
class StintQueue {
 public:
  /// It has its own queue on the `device`, for up to `capacity` systems.
  StintQueue(const Device& device, std::size_t capacity);

  /// Whether a device can take any stints under this physics.
  static bool can_take(const Relativity& relativity) { return !relativity.any() && !relativity.disruptions; }
  /// Whether a device can take the system's next stint: that of three or four bodies.
  static bool can_take(SmallSystem& system);

  /// The system must be left alone until `finish`.
  void add(SmallSystem& system);
  /// Starts the stints of the systems that were added, and does not wait.
  void start();
  bool is_busy() const;
  /// Waits for the stints, and has each system look at its own.
  void finish();

 private:
  static constexpr int most_stars = 4;
  static constexpr std::size_t chain_bytes =
      offsetof(shared::Chain, stars) + most_stars * sizeof(shared::ChainStar);
  struct Slot {
    shared::Stint stint;
    std::array<std::byte, chain_bytes> chain;
  };

  Device device_;
  Kernel<int, Mirror<Slot>> run_stints_;
  Mirror<Slot> slots_;
  std::vector<SmallSystem*> systems_;
  cl::Event done_;
};

/// Builds the kernel, and tries it on a few systems. Throws Error if the device does not get the host's bits.
void check_stints(const Device& device);

}  // namespace tucana
