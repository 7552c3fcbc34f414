#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"

/// Drivers have had compilers that turn a right kernel into a wrong one. So a device proves itself against
/// the host before its first use.
namespace tucana {

/// Sums the forces and potentials of a small cluster on the device and on the host. Returns how they differ,
/// or empty text if they agree.
std::string test_against_host(Device& device);

/// Picks devices by their index from a list, and throws if none will do.
using DeviceChooser = std::function<std::vector<int>(std::span<const DeviceInfo>)>;

/// The devices that `choose` picks, all of which have passed that test, now or earlier. One that fails
/// becomes unusable, which `notify` is told, and the choice is made again.
std::vector<int> choose_tested_devices(const DeviceChooser& choose, const Notify& notify);

/// `options`, with the index of the best tested device that its selector names.
DeviceOptions with_tested_device(DeviceOptions options);

}  // namespace tucana
