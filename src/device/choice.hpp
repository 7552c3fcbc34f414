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

/// That device and the others of its kind that the selector names, in order of index. So a CPU or a built-in
/// GPU is never counted among graphics cards.
std::vector<int> like_devices(std::span<const DeviceInfo> devices, const std::string& selector);

/// A device for each selector, and no device twice while the selector names a like one that is free. "all"
/// stands for the default device and those like it; no selector, for the default device.
std::vector<int> choose_devices(std::span<const DeviceInfo> devices, std::span<const std::string> selectors);

/// Below so many stars a CPU is faster than a GPU, on which even the smallest block takes five microseconds.
constexpr std::size_t least_stars_for_gpu = 200;
/// As choose_devices(), but with no selector it takes a CPU, if one is usable.
std::vector<int> choose_cpu_by_default(std::span<const DeviceInfo> devices,
                                       std::span<const std::string> selectors);

/// For the rank that is the `turn`th on its machine: the ranks take the chosen devices in turn, or where
/// there is one selector or none, all the like devices that it names.
int choose_device_in_turn(std::span<const DeviceInfo> devices, std::span<const std::string> selectors,
                          int turn);

}  // namespace tucana
