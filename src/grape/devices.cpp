#include "grape/devices.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>

#include "core/errors.hpp"

namespace tucana::grape {

DeviceRequest DeviceRequest::from_list(int count, const int* list) {
  if (count <= 0) return {.count = count};
  if (list == nullptr) throw InputError("{} devices are asked for, but their list is null", count);
  return {.count = count, .numbers{list, list + count}};
}

DeviceRequest DeviceRequest::from_file(const std::filesystem::path& file, int turn) {
  DeviceRequest request{.turn = turn};
  if (!std::filesystem::exists(file)) return request;
  std::ifstream text(file);
  text >> request.count;
  for (int number = 0; std::ssize(request.numbers) < request.count && text >> number;)
    request.numbers.push_back(number);
  if (!text) {
    throw InputError("'{}' must hold a count of devices, then that many device numbers, one on each line",
                     file.string());
  }
  return request;
}

std::vector<int> DeviceRequest::choose(int present) const {
  for (const int number : numbers) {
    if (number < 0 || number >= present) {
      throw InputError("there is no device {}; the numbers go from 0 to {}", number, present - 1);
    }
  }
  std::vector<int> chosen = numbers;
  if (chosen.empty()) {
    chosen.resize(present);
    std::iota(chosen.begin(), chosen.end(), 0);
  }
  std::rotate(chosen.begin(), chosen.begin() + std::max(turn, 0) % std::ssize(chosen), chosen.end());
  if (count != 0) chosen.resize(std::min<std::size_t>(chosen.size(), std::labs(count)));
  return chosen;
}

}  // namespace tucana::grape
