#pragma once

#include <climits>
#include <numeric>
#include <span>
#include <vector>

namespace tucana {

/// One device's part of some work, from 0 to 1.
struct Portion {
  double from = 0, to = 1;
};

/// In proportion to the speeds, one after another and with no gap.
inline std::vector<Portion> portions(std::span<const double> speeds) {
  const double total = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  std::vector<Portion> parts;
  double before = 0;
  for (const double speed : speeds) {
    parts.push_back({before / total, (before + speed) / total});
    before += speed;
  }
  return parts;
}

/// A portion of a list of targets.
struct Share {
  Share(Portion portion, int targets)
      : first(static_cast<int>(portion.from * targets)),
        count(static_cast<int>(portion.to * targets) - first) {}

  int first, count;
};

/// The cost of a pass on the first device alone, and what must travel if it is shared.
struct PassCosts {
  double seconds_per_target = 0, bytes_per_target = 0, bytes_per_pass = 0;
};

/// Of a pass that is over sooner if the first device keeps only its portion; the greatest int if none is.
inline int least_targets_to_share(PassCosts costs, Portion first) {
  // From a card to the host, from rank to rank, and to a card again.
  constexpr double latency = 2e-4, seconds_per_byte = 2.5e-10;
  const double gain = (1 - first.to) * (costs.seconds_per_target - costs.bytes_per_target * seconds_per_byte);
  const double overhead = latency + costs.bytes_per_pass * seconds_per_byte;
  return overhead < gain * (INT_MAX - 1) ? 1 + static_cast<int>(overhead / gain) : INT_MAX;
}

}  // namespace tucana
