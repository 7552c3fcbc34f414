#include "subsystems/subsystem.hpp"

#include <numbers>
#include <utility>

#include "subsystems/regularised.hpp"
#include "subsystems/secular.hpp"

namespace tucana {
namespace {

shared::Tide tide_in(const shared::SubsystemRecord& record) {
  return {load_vec3(record.tide), load_vec3(record.tide + 3)};
}

Vec3 angular_momentum_of(std::span<const Member> stars) {
  Vec3 sum;
  for (const Member& star : stars) sum += star.mass * cross(star.position, star.velocity);
  return sum;
}

}  // namespace

std::vector<int> Subsystem::rows() const {
  std::vector<int> rows;
  if (!is_regularised()) hierarchy.list_stars(rows);
  for (const Member& member : members) rows.push_back(member.star);
  return rows;
}

double Subsystem::catch_up(Instant now, shared::Ellipse ellipse, const SubsystemRules& rules) {
  double duration = now - std::exchange(time, now);
  if (!is_regularised()) {
    constexpr double most_time_scales = 100;
    const auto held = [this] { return Loss{hierarchy.total_energy(), hierarchy.angular_momentum()}; };
    const Loss before = rules.relativity.radiation ? held() : Loss{};
    evolve(hierarchy, duration, rules.few_body() ? INFINITY : most_time_scales, rules.relativity);
    if (rules.relativity.radiation) loss = loss + (before - held());
    apply_tides(hierarchy, ellipse_in(record), ellipse, rules.relativity);
    store_vec3(record.e, ellipse.e);
    store_vec3(record.j, ellipse.j);
    return 0;
  }
  // A softened pair that never wakes is slowed down: it keeps its orbit, and loses its phase.
  const double few_periods = 8 * std::numbers::pi * std::sqrt(std::pow(record.a, 3) / hierarchy.mass);
  if (std::isinf(record.wake)) duration = std::fmod(duration, few_periods);
  if (duration == 0) return 0;
  RegularisedSystem system(members, rules.softening, rules.tolerance, rules.relativity);
  system.advance(duration);
  const std::vector<Member> before = std::exchange(members, system.stars());
  if (rules.relativity.any()) {
    loss = loss + Loss{system.lost_energy(), angular_momentum_of(before) - angular_momentum_of(members)};
  }
  return system.pair_forces();
}

double Subsystem::tidal_energy(const shared::Tide& tide) const {
  return mean_tidal_energy(hierarchy, ellipse_in(record), tide) * std::pow(record.a / hierarchy.orbit.a, 2);
}

Hierarchy Subsystem::settled(const shared::Tide& tide) const {
  Hierarchy whole = hierarchy;
  whole.energy += tidal_energy(tide) - mean_tidal_energy(hierarchy, hierarchy.orbit.ellipse, tide);
  return whole;
}

std::vector<Member> Subsystem::stars() const {
  return is_regularised() ? members : resolve(settled(tide_in(record)), tide_in(record));
}

double Subsystem::energy() const {
  if (is_regularised()) return energy_of(members, hierarchy.softening);
  return hierarchy.total_energy() + tidal_energy(tide_in(record));
}

}  // namespace tucana
