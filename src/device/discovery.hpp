#pragma once

#include <vector>

#include "device/device.hpp"
#include "device/opencl.hpp"

namespace tucana {

/// The handles of the devices that list_devices() describes, in the same order.
std::vector<cl::Device> find_devices();

}  // namespace tucana
