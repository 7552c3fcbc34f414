#pragma once

#include <cstddef>

#include "device/device.hpp"
#include "gravity/precision.hpp"

namespace tucana::bench {

/// 131,072 on a GPU; on a CPU, as many as make a pass last about a tenth of a second.
std::size_t usual_kernel_size(const Device& device);

struct KernelRate {
  std::size_t targets = 0;  ///< all stars, unless the device would need seconds for that
  double interactions_per_second = 0;
};

/// Of a sum with potential over `n` stars, from its launch until the totals lie on the device.
KernelRate kernel_rate(Device& device, int order, Precision precision, std::size_t n);

constexpr std::size_t transfer_bytes = std::size_t{64} << 20;

/// In bytes per second.
struct TransferRates {
  double to_device = 0, to_host = 0;
};

TransferRates transfer_rates(Device& device, bool pinned);

/// Seconds for each launch of a kernel that does next to nothing.
struct Latency {
  double queued = 0;     ///< one of many, with no wait between them
  double with_read = 0;  ///< followed by a blocking read of one number
};

Latency launch_latency(Device& device);

/// Seconds to get the Hermite 4 sum ready.
struct BuildTime {
  double from_source = 0, from_binary = 0;
};

BuildTime build_time(Device& device);

}  // namespace tucana::bench
