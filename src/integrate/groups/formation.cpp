#include "integrate/groups/formation.hpp"

#include <algorithm>
#include <numbers>

#include "integrate/groups/regularised.hpp"
#include "step_state.h"

namespace tucana {
namespace {

using std::numbers::pi;

/// A nested orbit is given up only well past the limit at which it was taken on.
constexpr double staying_stability = 0.85;

double clearance(const GroupRules& rules) { return rules.few_body() ? 100 : 6; }

/// The limits are on the perturbation 2 (m / M) (apocentre / d)^3. Averaging leaves out the exchange of
/// energy with a body that passes within an orbit or two. Nearly all bodies pass a soft pair so, and those
/// beyond its limit bring about 2% of its heating.
shared::Tolerance averaging_tolerance(const Hierarchy& pair, const GroupRules& rules) {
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
  const Vec3 v = other.velocity - one.velocity;
  return 1 / (2 / std::hypot(norm(other.position - one.position), softening) -
              dot(v, v) / (one.mass + other.mass));
}

/// The shortest period or, of two that are not bound, the time to circle each other.
double shortest_time(std::span<const Member> stars, double softening) {
  double shortest = INFINITY;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    for (const Member& other : stars.first(i)) {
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
      force += stars[i].mass * other.mass * r / std::pow(std::hypot(r, softening), 3);
    }
  }
  return 0x1p-50 * norm(place) * force;
}

/// A time of the era that is at most `duration` from now, and a multiple of a long step; 0 if there is none.
double wake_time(const Scene& scene, double duration) {
  if (scene.now.in_era + duration >= scene.era) return scene.era;
  if (!(duration >= std::ldexp(scene.era, 4 - shared::last_level))) return 0;
  const double step = std::ldexp(1.0, std::ilogb(duration) - 3);
  return step * std::floor((scene.now.in_era + duration) / step);
}

}  // namespace

bool is_disturbed(const Actor& actor, std::span<const Placed> others, double margin) {
  const shared::TightGroup& record = actor.group.record;
  const double size = margin * record.a * (1 + norm(load_vec3(record.e)));
  return std::ranges::any_of(others, [&](const Placed& other) {
    return is_too_close(record.tolerance, size, other.hierarchy->mass, norm(other.position - actor.position),
                        norm(other.velocity - actor.velocity) / record.mean_motion);
  });
}

bool is_unstable(const Group& group) {
  return norm(load_vec3(group.record.e)) > 0.999 * group.record.greatest_e;
}

bool can_nest(const Hierarchy& hierarchy, const GroupRules& rules) {
  const Orbit& outer = hierarchy.orbit;
  if (outer.eccentricity() > greatest_eccentricity(hierarchy, 1)) return false;
  // With few stars in all, only what would stay a group on its own.
  const double pericentre = outer.a * (1 - outer.eccentricity());
  return !rules.few_body() || std::ranges::none_of(hierarchy.parts, [&](const Hierarchy& part) {
    return !part.is_star() && is_too_close(averaging_tolerance(part, rules), part.orbit.apocentre(),
                                           hierarchy.mass - part.mass, pericentre, 0);
  });
}

Actor averaged_actor(const Placed& whole, std::span<const Placed> others, Instant now,
                     const GroupRules& rules) {
  Actor actor{.group = {now, *whole.hierarchy}, .position = whole.position, .velocity = whole.velocity};
  const Hierarchy& hierarchy = actor.group.hierarchy;
  if (hierarchy.is_star()) return actor;
  shared::TightGroup& record = actor.group.record;
  record = {.time = now.in_era,
            .a = hierarchy.orbit.a,
            .mass = hierarchy.mass,
            .reduced_mass = hierarchy.reduced_mass(),
            .mean_motion = hierarchy.orbit.mean_motion(),
            .greatest_e = greatest_eccentricity(hierarchy, staying_stability),
            .wake = INFINITY,
            .tolerance = averaging_tolerance(hierarchy, rules),
            .leader = hierarchy.star};
  const shared::Tide tide = tide_from(others, whole.position);
  store_vec3(record.e, hierarchy.orbit.ellipse.e);
  store_vec3(record.j, hierarchy.orbit.ellipse.j);
  store_vec3(record.tide, tide.diagonal);
  store_vec3(record.tide + 3, tide.others);
  return actor;
}

std::optional<Actor> regularised_actor(std::vector<Member> stars, std::span<const Placed> others,
                                       const Scene& scene, const GroupRules& rules, double& pair_forces) {
  const bool whole_system = stars.size() == rules.stars, pair = stars.size() == 2;
  const Body centre = centre_of_mass(std::vector<Body>(stars.begin(), stars.end()));
  if (centre.mass == 0 || (others.empty() && !whole_system)) return std::nullopt;
  double inertia = 0;
  for (Member& star : stars) {
    star.position -= centre.position;
    star.velocity -= centre.velocity;
    inertia += star.mass * dot(star.position, star.position);
  }

  // The group may grow until a tide on it matters, or costs more than rounding would on the block clock.
  const double size = diameter(stars);
  const double loss = rounding_loss(stars, scene.origin + centre.position, rules.softening);
  const double negligible = std::max(rules.negligible_energy, loss);
  // A tide must also be small beside the group's own force, whatever the masses.
  const double strongest = 1e-5 * centre.mass;
  double limit = (pair ? 1e4 : 4) * size;
  for (const Placed& other : others) {
    const double d = norm(other.position - centre.position), pull = other.hierarchy->mass / (d * d * d);
    const double allowed = std::min(
        {d / clearance(rules), size * std::sqrt(negligible / (inertia * pull)), std::cbrt(strongest / pull)});
    limit = std::min(limit, allowed / forming_margin);
  }
  const double a = pair ? mean_radius(stars[0], stars[1], rules.softening) : 0;
  const double shortest = shortest_time(stars, rules.softening);
  const bool lasting = rules.softening > 0 && a > 0 && 2 * a < limit && shortest < rules.longest_period;
  if (lasting) limit = 2 * a;

  double wake = INFINITY;
  if (whole_system && !lasting) {
    wake = wake_time(scene, 64 * shortest);
  } else if (!lasting) {
    const bool parting =
        pair && dot(stars[0].position, stars[0].velocity) > 0 && loss < rules.negligible_energy;
    if (!(limit >= 2 * size) || (parting && !(a > 0))) return std::nullopt;
    RegularisedSystem system(stars, rules.softening, rules.tolerance);
    wake = wake_time(scene, system.explore(scene.era - scene.now.in_era, limit, 1000));
    pair_forces += system.pair_forces();
  }
  if (wake <= scene.now.in_era) return std::nullopt;

  const double tide_limit = std::min(strongest, negligible * limit * size * size / (inertia * limit * limit));
  const shared::TightGroup record{.time = scene.now.in_era,
                                  .a = limit,
                                  .mass = centre.mass,
                                  .greatest_e = 2,
                                  .wake = wake,
                                  .tolerance = {clearance(rules), tide_limit, tide_limit},
                                  .leader = stars[0].star};
  return Actor{.group = {scene.now, {.star = record.leader, .mass = centre.mass}, std::move(stars), record},
               .position = centre.position,
               .velocity = centre.velocity};
}

}  // namespace tucana
