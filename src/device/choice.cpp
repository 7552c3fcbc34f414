#include "device/choice.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tucana {
namespace {

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (selector.empty()) return true;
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
  if (wanted.empty()) throw Error("no OpenCL device is usable. {}", found);
  if (wanted == "gpu")
    found += "\nA GPU shows here once its vendor's OpenCL driver is in /etc/OpenCL/vendors.";
  throw InputError("no usable device matches '{}'. {}", selector, found);
}

}  // namespace tucana
