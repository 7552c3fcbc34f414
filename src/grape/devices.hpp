#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace tucana::grape {

/// The devices that callers number from 0: the default one and those of its kind. So a CPU or a built-in GPU
/// never takes a turn among graphics cards.
std::vector<DeviceInfo> numbered_devices(std::span<const DeviceInfo> devices);

/// How a caller names its devices, of which tucana uses one.
struct DeviceRequest {
  std::vector<int> numbers;  ///< empty for any
  int turn = 0;              ///< picks among them, counting round

  /// For the arguments of the `*_special` openers.
  static DeviceRequest from_list(int count, const int* list);
  /// For the plain openers, which read the same numbers from a file if it exists.
  static DeviceRequest from_file(const std::filesystem::path& file, int turn);

  /// Throws if it names a device that is not among the `count`.
  int choose(int count) const;
};

}  // namespace tucana::grape
