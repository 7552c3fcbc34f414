#include "subsystems/subsystem.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "subsystems/regularised.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

Vec3 angular_momentum_of(std::span<const Member> stars) {
  Vec3 sum;
  for (const Member& star : stars) sum += star.mass * cross(star.position, star.velocity);
  return sum;
}

std::vector<Member> members_at(const Hierarchy& pair, Separation state) {
  const auto [first, second] = stars_at(pair, state);
  return {first, second};
}

/// A hard hierarchy can hold thousands of times the energy of its cluster, beside which the small errors of
/// many orbits would pass for an accident. So it makes up for them, up to this share of its energy. A greater
/// error stays, for the guard to see.
constexpr double greatest_restored_share = 1e-5;

/// The orbit with the most energy takes the change.
void restore_energy(Hierarchy& hierarchy, double energy) {
  Hierarchy* hardest = &hierarchy;
  hierarchy.for_each_orbit([&](Hierarchy& pair) {
    if (pair.binding_energy() > hardest->binding_energy()) hardest = &pair;
  });
  const double share = (hierarchy.total_energy() - energy) / hardest->binding_energy();
  if (std::abs(share) < greatest_restored_share) hardest->specific_energy *= 1 + share;
}

/// Divides the energy of some stars by `stretch`.
void stretch_all(std::span<Member> stars, double stretch) {
  for (Member& star : stars) {
    star.position = stretch * star.position;
    star.velocity = star.velocity / std::sqrt(stretch);
  }
}

}  // namespace

bool SubsystemRules::follows(int star) const { return std::ranges::binary_search(followed, star); }

bool SubsystemRules::follows_any_of(const Hierarchy& hierarchy) const {
  if (hierarchy.is_star() || followed.empty()) return follows(hierarchy.star);
  return follows_any_of(hierarchy.parts[0]) || follows_any_of(hierarchy.parts[1]);
}

std::vector<int> Subsystem::rows() const {
  std::vector<int> rows;
  rows.reserve(is_isolated() ? members.size() : hierarchy.star_count());
  if (!is_isolated()) hierarchy.list_stars(rows);
  for (const Member& member : members) rows.push_back(member.star);
  return rows;
}

double Subsystem::catch_up(Instant now, const TidalState& tides, const SubsystemRules& rules) {
  const double duration = now - std::exchange(time, now);
  double pair_forces = 0;
  if (is_isolated()) return move_in_isolation(duration, rules);
  if (tides.pair.state == shared::pair_perturbed || tides.pair.steps != record.pair.steps) {
    take_over(tides);
  } else if (treatment != Treatment::direct) {
    move_on_average(duration, tides, rules.relativity);
  } else if (duration > 0) {
    pair_forces = move_directly(duration, tides, rules);
  }
  store_vec3(record.e, tides.ellipse.e);
  store_vec3(record.j, tides.ellipse.j);
  store_tide(record.impulse, tides.impulse);
  return pair_forces;
}

/// For a pair that the device has followed along its orbit since the host last looked.
void Subsystem::take_over(const TidalState& tides) {
  record.greatest_e = shared::greatest_e_at(tides.a, record.a, record.greatest_e);
  record.a = tides.a;
  record.mean_motion = std::sqrt(record.mass / cube(record.a));
  record.pair = tides.pair;
  const Separation state{load_vec3(tides.pair.r), load_vec3(tides.pair.v)};
  const std::optional<Orbit> orbit = Orbit::through(state, hierarchy.mass);
  if (!orbit) return isolate(members_at(hierarchy, state));
  hierarchy.specific_energy = tides.pair.energy;
  hierarchy.orbit = *orbit;
  hierarchy.orbit.advance(time.total() - tides.pair.epoch);
  if (!is_perturbed()) hierarchy.orbit.reshape(tides.ellipse);
}

/// For stars that are no longer a hierarchy. They dissolve at the next interrupt.
void Subsystem::isolate(std::vector<Member> stars) {
  members = std::move(stars);
  hierarchy.parts.clear();
  treatment = Treatment::isolated;
}

void Subsystem::move_on_average(double duration, const TidalState& tides, const Relativity& relativity) {
  const auto held = [&] {
    return relativity.radiation ? Loss{hierarchy.total_energy(), hierarchy.angular_momentum()} : Loss{};
  };
  const Loss before = held();
  if (treatment == Treatment::secular) {
    evolve(hierarchy, duration, cycles, relativity,
           shared::add_tide(tides.impulse, -1, load_tide(record.impulse)));
  } else {
    advance_orbit(hierarchy, duration, relativity);
  }
  loss = loss + (before - held());
  if (treatment == Treatment::kepler) apply_tides(hierarchy, ellipse_in(record), tides.ellipse, relativity);
}

double Subsystem::move_directly(double duration, const TidalState& tides, const SubsystemRules& rules) {
  const bool is_foreseen = foreseen && foreseen->duration == duration;
  const DirectRun run = is_foreseen ? *foreseen
                                    : integrate(hierarchy, duration, Stopping::never,
                                                rules.tolerances_for(hierarchy), rules.relativity);
  foreseen.reset();
  if (!run.planetary) direct_orbits += duration / hierarchy.shortest_period();
  if (rules.relativity.any()) {
    const Vec3 before = angular_momentum_of(resolve(hierarchy, {}));
    loss = loss + Loss{run.lost_energy, before - angular_momentum_of(run.stars)};
  }
  const bool restores = !run.planetary && hierarchy.shortest_period() < countless_period;
  const double energy = hierarchy.total_energy() - run.lost_energy;
  if (std::optional<Hierarchy> moved = rejoin(hierarchy, run.stars)) {
    if (restores) restore_energy(*moved, energy);
    hierarchy = std::move(*moved);
    apply_tidal_impulse(hierarchy, shared::add_tide(tides.impulse, -1, load_tide(record.impulse)));
  } else {
    // An orbit is unbound for the moment, which the steps of the look ahead did not see.
    isolate(run.stars);
    const double stretch = energy_of(members, hierarchy.softening) / energy;
    if (restores && std::abs(stretch - 1) < greatest_restored_share) stretch_all(members, stretch);
  }
  return run.pair_forces;
}

double Subsystem::move_in_isolation(double duration, const SubsystemRules& rules) {
  // A softened pair that never wakes is slowed down: it keeps its orbit, and loses its phase.
  const double few_periods = 8 * std::numbers::pi * std::sqrt(std::pow(record.a, 3) / hierarchy.mass);
  if (std::isinf(record.wake)) duration = std::fmod(duration, few_periods);
  if (duration == 0) return 0;
  RegularisedSystem system(members, rules.softening, rules.usual.regularised_step, rules.relativity);
  system.advance(duration);
  const std::vector<Member> before = std::exchange(members, system.stars());
  if (rules.relativity.any())
    loss = loss + Loss{system.lost_energy(), angular_momentum_of(before) - angular_momentum_of(members)};
  return system.pair_forces();
}

double Subsystem::tidal_potential(const shared::Tide& tide) const {
  return mean_tidal_potential(record.a, ellipse_in(record), tide);
}

double Subsystem::true_tidal_potential() const {
  return hierarchy.specific_energy + tidal_potential(load_tide(record.tide)) +
         hierarchy.mass / (2 * hierarchy.orbit.a);
}

void Subsystem::settle(const shared::Tide& tide) {
  hierarchy.specific_energy +=
      tidal_potential(tide) - mean_tidal_potential(hierarchy.orbit.a, hierarchy.orbit.ellipse, tide);
}

Hierarchy Subsystem::settled(const shared::Tide& tide) const {
  Hierarchy whole = treatment == Treatment::secular ? with_osculating_elements(hierarchy) : hierarchy;
  whole.specific_energy +=
      tidal_potential(tide) - mean_tidal_potential(whole.orbit.a, whole.orbit.ellipse, tide);
  return whole;
}

std::vector<Member> Subsystem::members_under(const shared::Tide& tide) const {
  std::vector<Member> stars = members;
  if (record.nested == 0) return stars;
  const double own = energy_of(stars, hierarchy.softening);
  double wanted = own + record.reduced_mass * tidal_potential(tide);
  for (const Member& star : stars) wanted -= star.mass * dot(star.position, times(tide, star.position)) / 2;
  if (own * wanted > 0) stretch_all(stars, std::clamp(own / wanted, 0.9, 1.1));
  return stars;
}

std::vector<Member> Subsystem::stars() const {
  if (is_isolated()) return members_under(load_tide(record.tide));
  if (is_perturbed()) return members_at(hierarchy, hierarchy.orbit.separation());
  return resolve(settled(load_tide(record.tide)), load_tide(record.tide));
}

double Subsystem::energy() const {
  if (is_isolated()) {
    const double tidal =
        record.nested != 0 ? record.reduced_mass * tidal_potential(load_tide(record.tide)) : 0;
    return energy_of(members, hierarchy.softening) + tidal;
  }
  return hierarchy.total_energy() + hierarchy.reduced_mass() * tidal_potential(load_tide(record.tide));
}

}  // namespace tucana
