#include "run/ledger.hpp"

#include <algorithm>
#include <limits>

#include "core/moments.hpp"

namespace tucana {
namespace {

struct Energies {
  double kinetic, potential;
  double groups = 0;  ///< counts in a change, but not in the scale

  double total() const { return kinetic + potential + groups; }
  double larger() const { return std::max(kinetic, std::abs(potential)); }
  /// What a change is compared with: the total, unless the two parts nearly cancel.
  double scale() const {
    const double own = std::abs(kinetic + potential);
    return own < 0.01 * larger() ? larger() : own;
  }
};

Energies whole(const Reading& reading) { return {reading.kinetic, reading.potential}; }

/// Without two masses that attract each other there is no cluster, and the whole stands in for it.
Energies cluster(const Reading& reading, const Reading& start) {
  if (start.internal_potential == 0) return whole(reading);
  return {reading.internal_kinetic, reading.internal_potential, reading.group_energy};
}

/// The scale is zero only where nothing with mass moves or pulls, and then so is the change.
double relative(double change, double scale) { return scale == 0 ? change : change / scale; }

}  // namespace

bool Reading::is_finite() const { return std::isfinite(energy() + internal_energy()); }

Reading take_reading(const Particles& stars, const Sample& sample, double time) {
  const Moments sum = moments({.mass = stars.mass, .position = sample.position, .velocity = sample.velocity});
  return {.time = time,
          .kinetic = sum.kinetic,
          .potential = potential_energy(stars, sample.potential),
          .internal_kinetic = sample.internal_kinetic,
          .internal_potential = sample.internal_potential,
          .group_energy = sample.group_energy,
          .momentum = sum.momentum,
          .angular_momentum = sum.angular_momentum};
}

Ledger Ledger::open(const Particles& stars, const Reading& start) {
  double mass = 0;
  double inertia = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    mass += stars.mass[i];
    inertia += stars.mass[i] * dot(stars.position[i], stars.position[i]);
  }
  // M V and M R V, with the rms distance R and the speed V of M V^2 / 2 = max(K, |U|). The momenta
  // themselves will not do, since they usually start at zero.
  const double twice_energy = 2 * whole(start).larger();
  return {.start = start,
          .momentum_scale = std::sqrt(mass * twice_energy),
          .angular_momentum_scale = std::sqrt(inertia * twice_energy)};
}

Errors Ledger::errors(const Reading& now) const {
  const Energies first = cluster(start, start);
  return {.energy = relative(now.energy() - start.energy(), whole(start).scale()),
          .cluster_energy = relative(cluster(now, start).total() - first.total(), first.scale()),
          .momentum = relative(norm(now.momentum - start.momentum), momentum_scale),
          .angular_momentum =
              relative(norm(now.angular_momentum - start.angular_momentum), angular_momentum_scale)};
}

double Ledger::jump(const Reading& before, const Reading& now) const {
  // A random walk of a million last-digit errors in any part.
  const auto largest = [](const Reading& reading) {
    return std::max({reading.internal_kinetic, -reading.internal_potential, std::abs(reading.group_energy)});
  };
  const double rounding =
      1000 * std::numeric_limits<double>::epsilon() * std::max(largest(before), largest(now));
  return relative(std::max(0.0, std::abs(now.internal_energy() - before.internal_energy()) - rounding),
                  cluster(start, start).scale());
}

}  // namespace tucana
