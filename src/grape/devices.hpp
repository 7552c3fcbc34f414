#pragma once

#include <filesystem>
#include <vector>

namespace tucana::grape {

/// How a caller names its devices, which it numbers from 0.
struct DeviceRequest {
  int count = 1;             ///< 0 for all; -n for any n
  std::vector<int> numbers;  ///< as many as a positive count, or none for any
  int turn = 0;              ///< picks the first among them, counting round

  /// For the arguments of the `*_special` openers.
  static DeviceRequest from_list(int count, const int* list);
  /// For the plain openers, which read the same numbers from a file if it exists, and else take one device.
  static DeviceRequest from_file(const std::filesystem::path& file, int turn);

  /// Throws if it names a device that is not among the `present`.
  std::vector<int> choose(int present) const;
};

}  // namespace tucana::grape
