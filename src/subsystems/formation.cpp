#include "subsystems/formation.hpp"

#include <algorithm>

#include "core/median.hpp"
#include "shared/step_state.h"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// The treatment of a nested subsystem is chosen anew when tides have cut its pericentre to this share.
constexpr double pericentre_left = 0.85;
/// The device leaves relativity out of a pair that it follows. So the precession must be below this many
/// radians in a crossing time of the whole system.
constexpr double slowest_precession = 1e-4;

/// About the strength of the tide from beyond the `others`: that of the nearer half of them, if it were all
/// at their median distance.
double distant_strength(std::span<const Placed> others, Vec3 position) {
  if (others.empty()) return 0;
  std::vector<double> distances;
  double mass = 0;
  for (const Placed& other : others) {
    distances.push_back(norm(other.position - position));
    mass += other.hierarchy->mass;
  }
  return mass / 2 / cube(median(distances));
}

/// Lets the device follow a pair along its orbit, where it can, and so widens the tolerance in `record`.
void allow_perturbations(shared::SubsystemRecord& record, const Hierarchy& pair, double distant, Instant now,
                         const SubsystemRules& rules) {
  const Orbit& orbit = pair.orbit;
  const double j2 = dot(orbit.ellipse.j, orbit.ellipse.j),
               precession = precession_rate(pair, rules.relativity);
  if (rules.perturbed_energy == 0 || rules.follows_any_of(pair) || !(precession < slowest_precession / 2) ||
      j2 < 1e-8)
    return;
  shared::Tolerance& tolerance = record.tolerance;
  const shared::AveragingLimits limits = rules.averaging_limits(rules.usual);
  const double size = orbit.apocentre(), mu = pair.reduced_mass();
  // The impulses err less for a pair whose mass is mostly in one star. On the block clock, a fast or a hard
  // one would lose more than that.
  const double lopsided = std::min(rules.longest_period / orbit.period(), pair.mass / (4 * mu));
  const double leeway = std::min(std::max(lopsided, hardness_of(limits, pair.mass, mu, size)), 10.0);
  // The last pair of a small cluster can be far harder than hardness_of() counts.
  const double growth =
      std::max(leeway * leeway, std::min(pair.mass * mu / (size * rules.hard_energy), 3000.0));
  const double strongest =
      std::min(pair.mass / 2 * rules.usual.perturbed_tide, growth * rules.perturbed_energy * size / mu);
  if (strongest <= tolerance.sudden || is_too_crowded(limits, distant, pair.mass, mu, size)) return;
  tolerance.strongest = std::max(tolerance.strongest, strongest);
  tolerance.sudden = strongest;
  // Encounters with each of the two stars are logged only once they are on the clock.
  if (rules.encounter_distance == 0) tolerance.clearance = rules.usual.perturbed_clearance;
  if (precession > 0)
    record.greatest_e = std::min(record.greatest_e, std::sqrt(1 - j2 * precession / slowest_precession));

  const Separation state = orbit.separation();
  record.pair = {.epoch = now.total(), .energy = pair.specific_energy, .state = shared::pair_averaged};
  store_vec3(record.pair.r, state.r);
  store_vec3(record.pair.v, state.v);
}

/// The eccentricity at which tides would have brought the parts too close, or halved the orbit's `life`.
double eccentricity_before_contact(const Hierarchy& pair, double life, const SubsystemRules& rules) {
  const double softened = rules.tolerances_for(pair).softening_lengths * rules.softening / forming_margin;
  const double contact = std::max(contact_distance(pair, rules.relativity), softened);
  const double touching = contact > 0 ? 1 - contact / pair.orbit.a : 2;
  constexpr double longer_than_any_run = 1e7;
  const Vec3 j = pair.orbit.ellipse.j;
  return life < longer_than_any_run ? std::min(touching, std::sqrt(1 - 0.82 * dot(j, j))) : touching;
}

shared::SubsystemRecord record_of(const Hierarchy& hierarchy, const shared::Tide& tide,
                                  const Neighbourhood& neighbourhood, const SubsystemRules& rules) {
  const Orbit& orbit = hierarchy.orbit;
  shared::SubsystemRecord record{.time = neighbourhood.now.since_sync,
                                 .a = orbit.a,
                                 .mass = hierarchy.mass,
                                 .reduced_mass = hierarchy.reduced_mass(),
                                 .mean_motion = orbit.mean_motion(),
                                 .greatest_e = 1 - pericentre_left * (1 - orbit.eccentricity()),
                                 .wake = neighbourhood.now.since_sync,
                                 .tolerance = averaging_tolerance(hierarchy, rules),
                                 .first_star = hierarchy.star,
                                 .nested = hierarchy.is_nested() ? 1 : 0,
                                 .radius = hierarchy.radius};
  if (!hierarchy.is_nested()) {
    const double life = lifetime(hierarchy, rules.relativity);
    record.greatest_e = eccentricity_before_contact(hierarchy, life, rules);
    record.wake = wake_time(neighbourhood, life / 2);
  }
  store_vec3(record.e, orbit.ellipse.e);
  store_vec3(record.j, orbit.ellipse.j);
  store_tide(record.tide, tide);
  return record;
}

}  // namespace

shared::Tolerance averaging_tolerance(const Hierarchy& pair, const SubsystemRules& rules) {
  const Orbit& orbit = pair.orbit;
  const Tolerances& tolerances = rules.tolerances_for(pair);
  shared::AveragingLimits limits = rules.averaging_limits(tolerances);
  if (pair.is_nested() && orbit.period() < fast_orbit && pair.binding_energy() > rules.hard_energy) {
    limits.clearance = tolerances.nested_clearance;
    limits.slow_tide = tolerances.nested_slow_tide;
    limits.sudden_tide = tolerances.nested_sudden_tide;
  }
  shared::Tolerance tolerance =
      shared::averaging_tolerance(limits, pair.mass, pair.reduced_mass(), orbit.a, orbit.eccentricity());
  // That energy is lost once, where a fast or a hard orbit would lose more on the block clock.
  const double haste = std::clamp(std::sqrt(rules.longest_period / orbit.period()), 1.0, 30.0);
  const double size = orbit.apocentre(), mu = pair.reduced_mass();
  const double leeway = std::max(haste, hardness_of(limits, pair.mass, mu, size));
  tolerance.field = std::min(tolerance.strongest, leeway * rules.field_energy * size / mu);
  return tolerance;
}

double wake_time(const Neighbourhood& neighbourhood, double duration) {
  if (std::isinf(duration)) return duration;
  if (!(duration >= std::ldexp(neighbourhood.longest_step, 4 - shared::last_level))) return 0;
  const double step = std::ldexp(1.0, std::ilogb(duration) - 3);
  return step * std::floor((neighbourhood.now.since_sync + duration) / step);
}

double wake_time_before_sync(const Neighbourhood& neighbourhood, double duration) {
  return neighbourhood.now.since_sync + duration >= neighbourhood.longest_step
             ? neighbourhood.longest_step
             : wake_time(neighbourhood, duration);
}

bool is_disturbed(const Node& node, std::span<const Placed> others, double margin,
                  const Neighbourhood& neighbourhood, const SubsystemRules& rules) {
  const shared::SubsystemRecord& record = node.subsystem.record;
  const double size = margin * record.a * (1 + norm(load_vec3(record.e)));
  if (rules.field_pull &&
      rules.field_pull(neighbourhood.origin + node.position, size) * cube(size) > record.tolerance.field) {
    return true;
  }
  return std::ranges::any_of(others, [&](const Placed& other) {
    const double d = norm(other.position - node.position);
    const double stride = norm(other.velocity - node.velocity) / record.mean_motion;
    return d < margin * (node.subsystem.reach() + other.hierarchy->radius) ||
           shared::disturbs(record.tolerance, size, other.hierarchy->mass / cube(d), d * d, stride * stride);
  });
}

bool is_due(const Subsystem& subsystem, const Neighbourhood& neighbourhood) {
  const double e = subsystem.is_perturbed() ? subsystem.hierarchy.orbit.eccentricity()
                                            : norm(load_vec3(subsystem.record.e));
  return neighbourhood.now.since_sync >= subsystem.record.wake ||
         1 - e < (1 + 1e-7) * (1 - subsystem.record.greatest_e);
}

Node hierarchy_node(const Placed& whole, std::span<const Placed> others, const Neighbourhood& neighbourhood,
                    const SubsystemRules& rules) {
  const Hierarchy& hierarchy = *whole.hierarchy;
  Node node{
      .subsystem = {neighbourhood.now, hierarchy}, .position = whole.position, .velocity = whole.velocity};
  if (hierarchy.is_star()) return node;
  node.subsystem.record = record_of(hierarchy, tide_from(others, whole.position), neighbourhood, rules);
  node.subsystem.treatment = hierarchy.is_nested() ? Treatment::direct : Treatment::kepler;
  if (!hierarchy.is_nested())
    allow_perturbations(node.subsystem.record, hierarchy, distant_strength(others, whole.position),
                        neighbourhood.now, rules);
  return node;
}

void renew_record(Node& node, std::span<const Placed> others, const Neighbourhood& neighbourhood,
                  const SubsystemRules& rules) {
  const shared::Tide tide = tide_from(others, node.position);
  node.subsystem.settle(tide);
  node.subsystem.record = record_of(node.subsystem.hierarchy, tide, neighbourhood, rules);
}

}  // namespace tucana
