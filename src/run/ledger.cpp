#include "run/ledger.hpp"

#include <algorithm>
#include <limits>

#include "core/moments.hpp"

namespace tucana {
namespace {

/// An energy that is under this share of its parts is no measure for an error.
constexpr double least_share = 0.01;

struct Energies {
  double kinetic, potential;

  double larger() const { return std::max(kinetic, std::abs(potential)); }
  /// What a change is compared with: the total, unless the two parts nearly cancel.
  double scale() const {
    const double own = std::abs(kinetic + potential);
    return own < least_share * larger() ? larger() : own;
  }
};

Energies whole(const Reading& reading) { return {reading.kinetic, reading.potential + reading.field_energy}; }

/// Without two masses that attract each other there is no cluster, and the whole stands in for it.
bool has_cluster(const Reading& start) { return start.internal_potential != 0; }

/// The cluster's first energy, until the tide has given its tails a hundred times as much.
double cluster_scale(const Reading& start, const Reading& now) {
  if (!has_cluster(start)) return whole(start).scale();
  return std::max(Energies{start.internal_kinetic, start.internal_potential}.scale(),
                  least_share * now.most_tidal_energy);
}

Vec3 booked_angular_momentum(const Reading& reading) {
  return reading.angular_momentum + reading.dissipated_angular_momentum + reading.escaped.angular_momentum;
}

/// The scale is zero only where nothing with mass moves or pulls, and then so is the change.
double relative(double change, double scale) { return scale == 0 ? change : change / scale; }

}  // namespace

bool Reading::is_finite() const { return std::isfinite(booked_energy() + booked_internal_energy()); }

void Reading::book_escape(const Reading& before) {
  escaped.stars += stars_lost - before.stars_lost;
  escaped.energy += before.booked_energy() - booked_energy();
  escaped.internal_energy += before.booked_internal_energy() - booked_internal_energy();
  escaped.momentum += before.momentum - momentum;
  escaped.angular_momentum += before.angular_momentum - angular_momentum;
}

Reading take_reading(const StarTable& stars, const Field& field, const Sample& sample, double time,
                     const Reading& marked) {
  const StarTable now{.mass = sample.mass, .position = sample.position, .velocity = sample.velocity};
  const Moments sum = moments(now);
  return {.time = time,
          .kinetic = sum.kinetic,
          .potential = potential_energy(now, sample.potential),
          .internal_kinetic = sample.internal_kinetic,
          .internal_potential = sample.internal_potential,
          .subsystem_energy = sample.subsystem_energy,
          .momentum = sum.momentum,
          .angular_momentum = sum.angular_momentum,
          .field_energy = field.energy(now.mass, now.position),
          .stars_lost = stars.size() - now.size(),
          .escaped = marked.escaped,
          .tidal_energy = sample.tidal_energy,
          .dissipated_energy = sample.dissipated_energy,
          .dissipated_angular_momentum = sample.dissipated_angular_momentum,
          .most_tidal_energy = std::max(marked.most_tidal_energy, std::abs(sample.tidal_energy))};
}

Ledger Ledger::open(const StarTable& stars, const Field& field, const Reading& start) {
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
          .angular_momentum_scale = std::sqrt(inertia * twice_energy),
          .axial = !field.is_spherical()};
}

Errors Ledger::errors(const Reading& now) const {
  const double change = now.booked_energy() - start.booked_energy();
  const double own_change = now.booked_internal_energy() - start.booked_internal_energy();
  const Vec3 torque = booked_angular_momentum(now) - booked_angular_momentum(start);
  return {.energy = relative(change, whole(start).scale()),
          .cluster_energy = relative(has_cluster(start) ? own_change : change, cluster_scale(start, now)),
          .momentum = relative(norm(now.momentum + now.escaped.momentum - start.momentum), momentum_scale),
          .angular_momentum = relative(axial ? std::abs(torque.z) : norm(torque), angular_momentum_scale)};
}

double Ledger::jump(const Reading& before, const Reading& now) const {
  // A random walk of a million last-digit errors in any part.
  const auto largest = [](const Reading& reading) {
    return std::max({reading.internal_kinetic, -reading.internal_potential,
                     std::abs(reading.subsystem_energy), std::abs(reading.dissipated_energy),
                     std::abs(reading.tidal_energy), std::abs(reading.escaped.internal_energy)});
  };
  const double rounding =
      1000 * std::numeric_limits<double>::epsilon() * std::max(largest(before), largest(now));
  const double change = now.booked_internal_energy() - before.booked_internal_energy();
  return relative(std::max(0.0, std::abs(change) - rounding), cluster_scale(start, now));
}

}  // namespace tucana
