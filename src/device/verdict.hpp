#pragma once

#include <functional>
#include <optional>
#include <string>

#include "device/device.hpp"

/// The outcome of a device's test against the host, which is kept in the user's cache folder. It holds for
/// one device, one driver and one release of tucana.
namespace tucana {

/// Why the device is unusable if it has failed its test, or empty text if it has passed. Nothing if it has
/// not been tested.
std::optional<std::string> stored_verdict(const DeviceInfo& device);

/// The same, but first runs `test` if need be, which returns what it found wrong, or empty text. Of processes
/// that start together, one tests and the others wait.
std::string verdict(const DeviceInfo& device, const std::function<std::string()>& test);

}  // namespace tucana
