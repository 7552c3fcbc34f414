#include "run/ledger.hpp"

#include <algorithm>
#include <limits>

#include "core/moments.hpp"

namespace tucana {
namespace {

struct Energies {
  double kinetic, potential;

  double total() const { return kinetic + potential; }
  double larger() const { return std::max(kinetic, std::abs(potential)); }
  /// What a change is compared with: the total, unless the two parts nearly cancel.
  double scale() const { return std::abs(total()) < 0.01 * larger() ? larger() : std::abs(total()); }
};

Energies whole(const Reading& reading) { return {reading.kinetic, reading.potential}; }

/// Without two masses that attract each other there is no cluster, and the whole stands in for it.
Energies cluster(const Reading& reading, const Reading& start) {
  if (start.internal_potential == 0) return whole(reading);
  return {reading.internal_kinetic, reading.internal_potential};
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
  const Energies from = cluster(before, start);
  const Energies to = cluster(now, start);
  // A random walk of a million last-digit errors in either part.
  const double rounding =
      1000 * std::numeric_limits<double>::epsilon() * std::max(from.larger(), to.larger());
  return relative(std::max(0.0, std::abs(to.total() - from.total()) - rounding),
                  cluster(start, start).scale());
}

}  // namespace tucana
