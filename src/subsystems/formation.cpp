#include "subsystems/formation.hpp"

#include <algorithm>
#include <numbers>

#include "core/kepler.hpp"
#include "shared/step_state.h"
#include "subsystems/regularised.hpp"
#include "subsystems/relativity.hpp"
#include "subsystems/secular.hpp"

namespace tucana {
namespace {

using std::numbers::pi;

/// A nested orbit is given up only well past the limit at which it was taken on.
constexpr double staying_stability = 0.85;

/// An averaged orbit keeps this many softening lengths between its parts. In a few-body problem the period
/// must keep its digits too.
double least_pericentre(const SubsystemRules& rules) {
  return (rules.few_body() ? 1e6 : 20) * rules.softening;
}

double clearance(const SubsystemRules& rules) { return rules.few_body() ? 100 : 6; }

/// The limits are on the perturbation 2 (m / M) (apocentre / d)^3. Averaging leaves out the exchange of
/// energy with a body that passes within an orbit or two. Nearly all bodies pass a soft pair so, and those
/// beyond its limit bring about 2% of its heating.
shared::Tolerance averaging_tolerance(const Hierarchy& pair, const SubsystemRules& rules) {
  const double half_mass = pair.mass / 2;
  if (rules.few_body()) return {clearance(rules), 1e-7 * half_mass, 1e-9 * half_mass};
  const bool hard = pair.reduced_mass() * half_mass / pair.orbit.a > rules.hard_energy;
  return {clearance(rules), (hard ? 1e-3 : 3e-3) * half_mass, (hard ? 1e-4 : 3e-3) * half_mass};
}

bool is_too_close(const shared::Tolerance& tolerance, double size, double mass, double d, double stride) {
  return shared::disturbs(tolerance, size, mass / (d * d * d), d * d, stride * stride);
}

/// The radius of a Kepler orbit with the same energy; not positive if the two are not bound.
double mean_radius(const Member& one, const Member& other, double softening) {
  return semi_major_axis(std::hypot(norm(other.position - one.position), softening),
                         other.velocity - one.velocity, one.mass + other.mass);
}

/// The shortest period or, of two that are not bound, the time to circle each other.
double shortest_time(std::span<const Member> stars, double softening) {
  double shortest = INFINITY;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    for (const Member& other : stars.first(i)) {
      if (stars[i].mass + other.mass == 0) continue;
      const double a = mean_radius(stars[i], other, softening);
      const double r = std::hypot(norm(other.position - stars[i].position), softening);
      shortest = std::min(shortest, 2 * pi *
                                        (a > 0 ? std::sqrt(a * a * a / (stars[i].mass + other.mass))
                                               : r / norm(other.velocity - stars[i].velocity)));
    }
  }
  return shortest;
}

/// The energy that a step on the block clock would lose to the rounding of positions near `place`.
double rounding_loss(std::span<const Member> stars, Vec3 place, double softening) {
  double force = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    for (const Member& other : stars.first(i)) {
      const double r = norm(other.position - stars[i].position);
      if (r > 0) force += stars[i].mass * other.mass * r / std::pow(std::hypot(r, softening), 3);
    }
  }
  return 0x1p-50 * norm(place) * force;
}

/// A time after the longest step's beginning that is at most `duration` from now, and a multiple of a long
/// step; 0 if there is none.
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

/// Whether the outermost orbit keeps its parts apart, and relativity changes it slowly.
bool stays_apart(const Hierarchy& pair, const SubsystemRules& rules) {
  const Relativity& terms = rules.relativity;
  const Orbit& orbit = pair.orbit;
  if (orbit.pericentre() <= 1.000001 * contact_distance(pair, terms)) return false;
  // Mean rates hold to first order in v^2 / c^2. A few bodies get more, unless they have an inspiral ahead.
  const double turn = precession_rate(pair, terms) * orbit.period();
  return decay_rate(pair, terms) * orbit.period() < 0.1 &&
         (!rules.few_body() || terms.radiation || turn < 2e-4);
}

/// The least time in which any of its orbits could spiral in.
double shortest_life(const Hierarchy& hierarchy, const Relativity& terms) {
  double shortest = INFINITY;
  if (!terms.radiation) return shortest;
  for (const Hierarchy& pair : at_most_eccentric(hierarchy, terms))
    shortest = std::min(shortest, lifetime(pair, terms));
  return shortest;
}

/// The eccentricity at which tides would have brought the parts too close, or halved the orbit's `life`.
double eccentricity_before_contact(const Hierarchy& pair, double life, const SubsystemRules& rules) {
  const double contact =
      std::max(contact_distance(pair, rules.relativity), least_pericentre(rules) / forming_margin);
  const double touching = contact > 0 ? 1 - contact / pair.orbit.a : 2;
  constexpr double longer_than_any_run = 1e7;
  const Vec3 j = pair.orbit.ellipse.j;
  return life < longer_than_any_run ? std::min(touching, std::sqrt(1 - 0.82 * dot(j, j))) : touching;
}

}  // namespace

bool is_disturbed(const Node& node, std::span<const Placed> others, double margin,
                  const Neighbourhood& neighbourhood, const SubsystemRules& rules) {
  const shared::SubsystemRecord& record = node.subsystem.record;
  const double size = margin * record.a * (1 + norm(load_vec3(record.e)));
  if (rules.field_pull &&
      rules.field_pull(neighbourhood.origin + node.position, size) * cube(size) > record.tolerance.sudden) {
    return true;
  }
  return std::ranges::any_of(others, [&](const Placed& other) {
    const double d = norm(other.position - node.position);
    return d < margin * (node.subsystem.reach() + other.hierarchy->radius) ||
           is_too_close(record.tolerance, size, other.hierarchy->mass, d,
                        norm(other.velocity - node.velocity) / record.mean_motion);
  });
}

bool is_unstable(const Subsystem& subsystem) {
  return 1 - norm(load_vec3(subsystem.record.e)) < (1 + 1e-7) * (1 - subsystem.record.greatest_e);
}

bool stays_clear(const Hierarchy& hierarchy, const SubsystemRules& rules) {
  if (!rules.contacts) return true;
  const bool nested = !hierarchy.parts[0].is_star() || !hierarchy.parts[1].is_star();
  return std::ranges::all_of(at_most_eccentric(hierarchy, rules.relativity), [&](const Hierarchy& pair) {
    return stays_apart(pair, rules) &&
           (!nested || lifetime(pair, rules.relativity) > 100 * hierarchy.orbit.period());
  });
}

bool can_nest(const Hierarchy& hierarchy, const SubsystemRules& rules) {
  const Orbit& outer = hierarchy.orbit;
  if (outer.eccentricity() > greatest_eccentricity(hierarchy, 1)) return false;
  const double pericentre = outer.pericentre();
  if (pericentre < least_pericentre(rules)) return false;
  // With few stars in all, only what would stay a subsystem on its own.
  return !rules.few_body() || std::ranges::none_of(hierarchy.parts, [&](const Hierarchy& part) {
    return !part.is_star() && is_too_close(averaging_tolerance(part, rules), part.orbit.apocentre(),
                                           hierarchy.mass - part.mass, pericentre, 0);
  });
}

Node averaged_node(const Placed& whole, std::span<const Placed> others, const Neighbourhood& neighbourhood,
                   const SubsystemRules& rules) {
  Node node{.subsystem = {neighbourhood.now, *whole.hierarchy},
            .position = whole.position,
            .velocity = whole.velocity};
  const Hierarchy& hierarchy = node.subsystem.hierarchy;
  if (hierarchy.is_star()) return node;
  shared::SubsystemRecord& record = node.subsystem.record;
  const double life = shortest_life(hierarchy, rules.relativity);
  record = {.time = neighbourhood.now.since_sync,
            .a = hierarchy.orbit.a,
            .mass = hierarchy.mass,
            .reduced_mass = hierarchy.reduced_mass(),
            .mean_motion = hierarchy.orbit.mean_motion(),
            .greatest_e = std::min(greatest_eccentricity(hierarchy, staying_stability),
                                   eccentricity_before_contact(hierarchy, life, rules)),
            .wake = wake_time(neighbourhood, life / 2),
            .tolerance = averaging_tolerance(hierarchy, rules),
            .leader = hierarchy.star};
  const shared::Tide tide = tide_from(others, whole.position);
  store_vec3(record.e, hierarchy.orbit.ellipse.e);
  store_vec3(record.j, hierarchy.orbit.ellipse.j);
  store_vec3(record.tide, tide.diagonal);
  store_vec3(record.tide + 3, tide.others);
  return node;
}

std::optional<Node> regularised_node(std::vector<Member> stars, std::span<const Placed> others,
                                     const Neighbourhood& neighbourhood, const SubsystemRules& rules,
                                     double& pair_forces) {
  const bool whole_system = stars.size() == neighbourhood.all_stars, pair = stars.size() == 2;
  const Body centre = centre_of_mass(std::vector<Body>(stars.begin(), stars.end()));
  if (centre.mass == 0 || (others.empty() && !whole_system)) return std::nullopt;
  double inertia = 0, radius = 0;
  for (Member& star : stars) {
    radius = std::max(radius, star.radius);
    star.position -= centre.position;
    star.velocity -= centre.velocity;
    inertia += star.mass * dot(star.position, star.position);
  }

  // The subsystem may grow until a tide on it matters, or costs more than rounding would on the block clock.
  const double size = diameter(stars);
  const double loss = rounding_loss(stars, neighbourhood.origin + centre.position, rules.softening);
  const double negligible = std::max(rules.negligible_energy, loss);
  // A tide must also be small beside the subsystem's own force, whatever the masses.
  const double strongest = (rules.few_body() ? 1e-10 : 1e-5) * centre.mass;
  double limit = (pair ? 1e4 : 4) * size;
  const auto allow = [&](double room, double pull) {
    limit = std::min(limit, std::min({room, size * std::sqrt(negligible / (inertia * pull)),
                                      std::cbrt(strongest / pull)}) /
                                forming_margin);
  };
  for (const Placed& other : others) {
    const double d = norm(other.position - centre.position);
    allow(std::min(d / clearance(rules), (d - other.hierarchy->radius - radius) / 2),
          other.hierarchy->mass / cube(d));
  }
  if (rules.field_pull) allow(INFINITY, rules.field_pull(neighbourhood.origin + centre.position, size));
  const double a = pair ? mean_radius(stars[0], stars[1], rules.softening) : 0;
  const double shortest = shortest_time(stars, rules.softening);
  const bool lasting =
      rules.softening > 0 && !rules.contacts && a > 0 && 2 * a < limit && shortest < rules.longest_period;
  if (lasting) limit = 2 * a;

  double wake = INFINITY;
  if (whole_system && !lasting && !rules.contacts && !rules.field_pull && rules.encounter_distance == 0) {
    wake = wake_time_before_sync(neighbourhood, 64 * shortest);
  } else if (!lasting) {
    const bool parting = pair && !whole_system && dot(stars[0].position, stars[0].velocity) > 0 &&
                         loss < rules.negligible_energy;
    if (!(limit >= 2 * size) || (parting && !(a > 0))) return std::nullopt;
    RegularisedSystem system(stars, rules.softening, rules.tolerance, rules.relativity);
    wake = wake_time_before_sync(
        neighbourhood, system.explore(neighbourhood.longest_step - neighbourhood.now.since_sync, limit, 1000,
                                      rules.encounter_distance));
    pair_forces += system.pair_forces();
  }
  if (wake <= neighbourhood.now.since_sync) return std::nullopt;

  const double tide_limit = std::min(strongest, negligible * limit * size * size / (inertia * limit * limit));
  const shared::SubsystemRecord record{.time = neighbourhood.now.since_sync,
                                       .a = limit,
                                       .mass = centre.mass,
                                       .greatest_e = 2,
                                       .wake = wake,
                                       .tolerance = {clearance(rules), tide_limit, tide_limit},
                                       .leader = stars[0].star};
  return Node{.subsystem = {neighbourhood.now,
                            {.star = record.leader,
                             .mass = centre.mass,
                             .radius = radius,
                             .softening = rules.softening},
                            std::move(stars),
                            record},
              .position = centre.position,
              .velocity = centre.velocity};
}

}  // namespace tucana
