#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace tucana {

/// Every device of every platform. Throws if there is none, and says what to install.
std::vector<DeviceInfo> list_devices();

struct Choice {
  int index = 0;
  std::string reason;
};

/// The strongest usable GPU, else CPU, else any other device.
std::optional<Choice> default_device(std::span<const DeviceInfo> devices);

/// The best of the devices that `selector` (see DeviceOptions) names. Throws if none is usable.
int choose_device(std::span<const DeviceInfo> devices, const std::string& selector);

}  // namespace tucana
