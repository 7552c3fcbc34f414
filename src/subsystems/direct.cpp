#include "subsystems/direct.hpp"

#include "core/kepler.hpp"
#include "shared/contact.h"
#include "subsystems/partly_averaged.hpp"
#include "subsystems/planetary.hpp"
#include "subsystems/relativity.hpp"
#include "subsystems/triple.hpp"

namespace tucana {
namespace {

/// The centre of mass of the next of `stars`, which belong to `former`. Clears `intact` if an orbit's size
/// has changed by much, or it reaches beyond `room`.
Body compare(const Hierarchy& former, const Member*& stars, double room, bool& intact) {
  if (former.is_star()) return *stars++;
  const Body first = compare(former.parts[0], stars, room, intact);
  const Body second = compare(former.parts[1], stars, room, intact);
  const double distance = norm(second.position - first.position);
  const double binding =
      former.orbit.a / semi_major_axis(distance, second.velocity - first.velocity, former.mass);
  intact = intact && binding > 0.5 && binding < 2 && distance < room;
  // The parts must stay outside each other, unless their quadrupoles are as slight as a planetary system's.
  // The tide on each must be weaker than its own force, or its mean energy in that tide would mean nothing.
  for (const Hierarchy& part : former.parts) {
    const double size = part.is_star() ? 0 : part.orbit.apocentre();
    intact = intact && 4 * part.reduced_mass() * size * size <= part.mass * distance * distance &&
             2 * (former.mass - part.mass) * cube(size) <= part.mass * cube(distance);
  }
  return centre_of_mass(std::array{first, second});
}

bool is_intact(const Hierarchy& former, std::span<const Member> stars) {
  bool intact = true;
  const Member* next = stars.data();
  compare(former, next, room_of(former), intact);
  return intact;
}

/// A single star may have no mass.
Body body_of(std::span<const Member> stars) {
  return stars.size() == 1 ? Body(stars.front())
                           : centre_of_mass(std::vector<Body>(stars.begin(), stars.end()));
}

/// No star of an intact hierarchy gets farther from its centre of mass.
double extent_of(const Hierarchy& hierarchy) {
  if (hierarchy.is_star()) return 0;
  return room_of(hierarchy) + std::max(extent_of(hierarchy.parts[0]), extent_of(hierarchy.parts[1]));
}

/// Whether any orbit brings its two parts within reach of each other. Otherwise a star of one part that heads
/// for a star of the other will be turned back by its own partner.
bool may_collide(const Hierarchy& former, std::span<const Member> stars, const Relativity& relativity) {
  if (former.is_star()) return false;
  const std::size_t count = former.parts[0].star_count();
  const std::array parts{stars.first(count), stars.subspan(count)};
  double contact = 0;
  for (const Member& one : parts[0]) {
    for (const Member& other : parts[1])
      contact =
          std::max(contact, contact_distance(one.mass, one.radius, other.mass, other.radius, relativity));
  }
  const Body first = body_of(parts[0]), second = body_of(parts[1]);
  const double reach = contact + extent_of(former.parts[0]) + extent_of(former.parts[1]);
  return shared::on_collision_course(second.position - first.position, second.velocity - first.velocity,
                                     former.mass, reach) ||
         may_collide(former.parts[0], parts[0], relativity) ||
         may_collide(former.parts[1], parts[1], relativity);
}

}  // namespace

DirectRun integrate(const Hierarchy& hierarchy, double duration, Stopping stopping,
                    const Tolerances& tolerances, const Relativity& relativity) {
  DirectRun run{.stars = resolve(hierarchy, {})};
  const auto gets_there = [&](auto& map) {
    const double left = duration - run.duration, done = map.advance(left);
    if (done > 0) run.stars = map.stars();
    run.duration = done == left ? duration : run.duration + done;
    run.pair_forces += map.pair_forces();
    return done == left;
  };
  if (!relativity.any() && hierarchy.softening == 0) {
    PlanetarySystem planets(run.stars, tolerances.planetary_step);
    run.planetary = gets_there(planets);
    if (run.planetary) return run;
  }

  // A triple takes regularised steps only while its third star is too near for the map, or far enough to
  // average the binary.
  const bool has_map = hierarchy.softening == 0 && run.stars.size() == 3;
  const auto map_gets_there = [&] {
    HierarchicalTriple map(hierarchy, run.stars, tolerances, relativity);
    const double start = run.duration;
    const bool is_there = gets_there(map);
    if (run.duration > start) run.lost_energy += map.lost_energy();
    return is_there;
  };
  while (!(has_map && map_gets_there())) {
    PartlyAveraged system(hierarchy, run.stars, tolerances, relativity);
    const RegularisedSystem& steps = system.regularised();
    // It takes Kepler's equation to place an averaged pair's stars, so that is done only if a test below
    // needs them.
    const bool needs_stars = stopping == Stopping::at_a_change || (has_map && !system.averages_any());
    std::vector<Member> stars;
    if (needs_stars) stars = system.mean_stars();
    const auto has_changed = [&] {
      return !is_intact(hierarchy, stars) ||
             (steps.is_on_collision_course() && may_collide(hierarchy, stars, relativity));
    };
    const auto suits_the_map = [&] {
      return has_map && !system.averages_any() &&
             HierarchicalTriple(hierarchy, stars, tolerances, relativity).can_step();
    };
    const double left = duration - run.duration;
    double last_look = 0;
    bool stops = false;
    for (bool goes_on = true; goes_on && !steps.has_reached(left);) {
      stops = stopping == Stopping::at_a_change && has_changed();
      if (stops) break;
      last_look = steps.time();
      system.step(left);
      if (needs_stars) stars = system.mean_stars();
      goes_on = !system.is_outdated() && !suits_the_map();
    }
    run.stars = system.finish();
    run.lost_energy += system.lost_energy();
    run.pair_forces += steps.pair_forces();
    run.duration = steps.has_reached(left) ? duration : run.duration + (stops ? last_look : steps.time());
    if (stops || run.duration == duration) break;
  }
  return run;
}

}  // namespace tucana
