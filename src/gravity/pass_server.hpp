#pragma once

#include "device/device.hpp"
#include "parallel/follower.hpp"

namespace tucana {

/// The other end of SharedPass: sums the shares that rank 0 orders, for as long as it does.
[[noreturn]] void serve_passes(Device& device, Follower& follower);

}  // namespace tucana
