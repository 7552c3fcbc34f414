#include "device/choice.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "device/binary_cache.hpp"
#include "device/drivers.hpp"

namespace tucana {
namespace {

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (selector.empty() || selector == "all") return true;
  if (selector == "gpu" || selector == "cpu") return device.type == selector;
  // Longer numbers are parts of names, like 4090.
  if (selector.size() <= 2 && selector.find_first_not_of("0123456789") == std::string::npos) {
    return std::stoi(selector) == device.index;
  }
  return lower_case(device.name).find(selector) != std::string::npos;
}

auto strength(const DeviceInfo& device) {
  return std::tuple(device.type == "gpu", device.is_cpu(), !device.shares_host_memory,
                    std::uint64_t{device.compute_units} * device.clock_mhz);
}

auto kind(const DeviceInfo& device) {
  return std::tie(device.type, device.shares_host_memory, device.platform);
}

const DeviceInfo* strongest(std::span<const DeviceInfo> devices, const std::string& selector) {
  const DeviceInfo* best = nullptr;
  for (const DeviceInfo& device : devices) {
    if (!device.unusable.empty() || !matches(device, selector)) continue;
    if (best == nullptr || strength(device) > strength(*best)) best = &device;
  }
  return best;
}

}  // namespace

std::optional<Choice> default_device(std::span<const DeviceInfo> devices) {
  const DeviceInfo* best = strongest(devices, "");
  if (best == nullptr) return std::nullopt;
  return Choice{best->index,
                best->type == "gpu" ? "it is the strongest usable GPU" : "there is no usable GPU"};
}

int choose_device(std::span<const DeviceInfo> devices, const std::string& selector) {
  const std::string wanted = lower_case(selector);
  if (const DeviceInfo* best = strongest(devices, wanted)) return best->index;

  std::string found = "The devices are:";
  for (const DeviceInfo& device : devices) {
    found += fmt::format("\n  {}: {} ({})", device.index, device.name, device.type);
    if (!device.unusable.empty()) found += ", unusable: " + device.unusable;
  }
  for (const std::string& fault : driver_faults()) found += "\nBesides, " + fault;
  if (wanted.empty() || wanted == "all") throw Error("no OpenCL device is usable. {}", found);
  if (wanted == "gpu")
    found += "\nA GPU shows here once its vendor's OpenCL driver is in /etc/OpenCL/vendors.";
  if (wanted == "cpu") {
    found += fmt::format(
        "\nA CPU shows here once PoCL is installed and can create its cache directory under '{}', or at "
        "POCL_CACHE_DIR.",
        user_cache_folder().string());
  }
  throw InputError("no usable device matches '{}'. {}", selector, found);
}

std::vector<int> like_devices(std::span<const DeviceInfo> devices, const std::string& selector) {
  const DeviceInfo& best = devices[choose_device(devices, selector)];
  std::vector<int> alike;
  for (const DeviceInfo& device : devices) {
    if (device.unusable.empty() && matches(device, lower_case(selector)) && kind(device) == kind(best)) {
      alike.push_back(device.index);
    }
  }
  return alike;
}

std::vector<int> choose_devices(std::span<const DeviceInfo> devices, std::span<const std::string> selectors) {
  if (selectors.empty()) return {choose_device(devices, "")};
  std::vector<int> chosen;
  for (const std::string& selector : selectors) {
    std::vector<int> free = like_devices(devices, selector);
    std::erase_if(free, [&](int index) { return std::ranges::count(chosen, index) > 0; });
    std::ranges::stable_sort(free, std::greater(), [&](int index) { return strength(devices[index]); });
    if (lower_case(selector) == "all") {
      chosen.insert(chosen.end(), free.begin(), free.end());
    } else {
      chosen.push_back(free.empty() ? choose_device(devices, selector) : free.front());
    }
  }
  return chosen;
}

std::vector<int> choose_cpu_by_default(std::span<const DeviceInfo> devices,
                                       std::span<const std::string> selectors) {
  const DeviceInfo* cpu = selectors.empty() ? strongest(devices, "cpu") : nullptr;
  return cpu != nullptr ? std::vector{cpu->index} : choose_devices(devices, selectors);
}

int choose_device_in_turn(std::span<const DeviceInfo> devices, std::span<const std::string> selectors,
                          int turn) {
  const std::vector<int> row = selectors.size() > 1
                                   ? choose_devices(devices, selectors)
                                   : like_devices(devices, selectors.empty() ? "" : selectors[0]);
  return row[turn % row.size()];
}

}  // namespace tucana
