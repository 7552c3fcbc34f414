#pragma once

#include "device/device.hpp"
#include "parallel/worker.hpp"

namespace tucana {

/// The other end of SharedPass: sums the shares that rank 0 orders, for as long as it does.
[[noreturn]] void serve_passes(Device& device, Worker& follower);

}  // namespace tucana
