#include "grape/devices.hpp"

#include <fstream>

#include "core/errors.hpp"
#include "device/choice.hpp"

namespace tucana::grape {

std::vector<DeviceInfo> numbered_devices(std::span<const DeviceInfo> devices) {
  const DeviceInfo& best = devices[choose_device(devices, "")];
  std::vector<DeviceInfo> alike;
  for (const DeviceInfo& device : devices) {
    if (device.unusable.empty() && device.type == best.type &&
        device.shares_host_memory == best.shares_host_memory) {
      alike.push_back(device);
    }
  }
  return alike;
}

DeviceRequest DeviceRequest::from_list(int count, const int* list) {
  if (count <= 0) return {};
  if (list == nullptr) throw InputError("{} devices are asked for, but their list is null", count);
  return {.numbers{list, list + count}};
}

DeviceRequest DeviceRequest::from_file(const std::filesystem::path& file, int turn) {
  DeviceRequest request{.turn = turn};
  if (!std::filesystem::exists(file)) return request;
  std::ifstream text(file);
  int count = 0;
  text >> count;
  for (int number = 0; std::ssize(request.numbers) < count && text >> number;)
    request.numbers.push_back(number);
  if (!text) {
    throw InputError("'{}' must hold a count of devices, then that many device numbers, one on each line",
                     file.string());
  }
  return request;
}

int DeviceRequest::choose(int count) const {
  for (const int number : numbers) {
    if (number < 0 || number >= count) {
      throw InputError("there is no device {}; the numbers go from 0 to {}", number, count - 1);
    }
  }
  const auto place = static_cast<unsigned>(std::max(turn, 0));
  return numbers.empty() ? static_cast<int>(place % count) : numbers[place % numbers.size()];
}

}  // namespace tucana::grape
