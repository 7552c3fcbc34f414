#include "subsystems/treatment.hpp"

#include <algorithm>

#include "subsystems/averaging.hpp"
#include "subsystems/formation.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// A stable hierarchy whose secular equations are not accurate enough is integrated directly for so many time
/// scales of its cycles, within these counts of its innermost orbits. That costs seconds. After that it is
/// averaged all the same.
constexpr double direct_time_scales = 1000, least_direct_orbits = 2e4, most_direct_orbits = 2e5;
/// One that suits the block clock stays there for so many of its orbits from the start of the run.
constexpr double orbits_on_the_clock = 2000;
/// In a population of hierarchies only statistics count, so up to this many share those orbits.
constexpr int most_sharers = 20;
/// One that fails the criterion of stability counts as stable once it has lasted for so many outer orbits
/// too.
constexpr double outer_orbits_of_proof = 1e4;
/// A direct integration looks ahead by so many innermost orbits: few at first, and more while it lasts.
constexpr double least_run = 2, first_run = 32, longest_run = 4096;
/// A pair that a direct integration averages still takes about so many orbits in each passage of its
/// companion.
constexpr double resolved_orbits = 32;
/// One that precesses so many times faster than its companion goes round would take too many steps.
constexpr double fastest_direct_precession = 3;
/// A secular forecast looks ahead by so many of the clock's longest steps.
constexpr double forecast_steps = 16;
/// The nominal cost of a forecast, in pair forces.
constexpr double forecast_cost = 1e5;

/// Whether the outermost orbit keeps its parts apart, and relativity and softening change it slowly.
bool can_average(const Hierarchy& pair, const SubsystemRules& rules) {
  const Relativity& terms = rules.relativity;
  const Tolerances& limits = rules.tolerances_for(pair);
  const Orbit& orbit = pair.orbit;
  if (orbit.pericentre() < limits.softening_lengths * rules.softening) return false;
  if (!rules.contacts) return true;
  if (orbit.pericentre() <= 1.000001 * contact_distance(pair, terms)) return false;
  // An inspiral has too many orbits to follow, however fast it precesses.
  return decay_rate(pair, terms) * orbit.period() < 0.1 &&
         (terms.radiation || precession_rate(pair, terms) * orbit.period() < limits.precession);
}

/// Whether a part of the `outer` orbit is so tight that it can be averaged on its own. Far out on a nearly
/// radial orbit it is, however close the next passage will be. One with very many orbits to each outer one
/// has a weak octupole, and may come closer.
bool is_tight(const Hierarchy& part, const Hierarchy& outer, const SubsystemRules& rules) {
  if (part.is_star()) return false;
  const double tight = outer.orbit.period() > 1000 * part.orbit.period() ? 0.1 : 0.03;
  const double distance = std::max(outer.orbit.pericentre(), norm(outer.orbit.separation().r) / 16);
  const double closeness = forming_margin * part.orbit.apocentre() / distance;
  return closeness < tight &&
         (outer.mass - part.mass) * cube(closeness) < averaging_tolerance(part, rules).strongest;
}

/// Whether a direct integration can average a part of the `outer` orbit while the other part is far enough.
bool is_averaged_directly(const Hierarchy& part, const Hierarchy& outer, const SubsystemRules& rules) {
  if (part.is_star() || part.is_nested() || rules.softening > 0) return false;
  const Clearance clearance(part, rules.tolerances_for(outer).averaged_tide, rules.relativity);
  return Clearance::to_average * clearance.least_distance(outer.mass - part.mass) < outer.orbit.a &&
         precession_rate(part, rules.relativity) < fastest_direct_precession * outer.orbit.mean_motion();
}

bool any_part(const Hierarchy& hierarchy, const auto& test) {
  bool any = false;
  hierarchy.for_each_orbit([&](const Hierarchy& outer) {
    for (const Hierarchy& part : outer.parts) any = any || test(part, outer);
  });
  return any;
}

bool has_many_stars(const Hierarchy& hierarchy) {
  constexpr std::size_t most_stars = 6;
  constexpr double planetary = 0.01;
  return hierarchy.star_count() > most_stars && any_part(hierarchy, [&](auto&, const Hierarchy& outer) {
           return outer.reduced_mass() >= planetary * hierarchy.mass;
         });
}

/// Whether the block clock would be cheaper than a direct integration: for many stars, or where a part is
/// tight and only the clock can average it.
bool suits_the_clock(const Hierarchy& hierarchy, const SubsystemRules& rules) {
  if (hierarchy.star_count() == 3) return false;
  return has_many_stars(hierarchy) || any_part(hierarchy, [&](const Hierarchy& part, const Hierarchy& outer) {
           return is_tight(part, outer, rules) && !is_averaged_directly(part, outer, rules);
         });
}

/// The time for which a direct integration costs about as much as for one orbit of a pair.
double direct_period(const Hierarchy& outer, const SubsystemRules& rules) {
  double shortest = outer.orbit.period();
  for (const Hierarchy& part : outer.parts) {
    if (part.is_star()) continue;
    const double averaged =
        is_averaged_directly(part, outer, rules) ? outer.orbit.period() / resolved_orbits : 0;
    shortest = std::min(shortest, std::max(direct_period(part, rules), averaged));
  }
  return shortest;
}

/// The shortest period of the orbits that the block clock would have to follow.
double period_on_the_clock(const Hierarchy& outer, const SubsystemRules& rules) {
  double shortest = outer.orbit.period();
  for (const Hierarchy& part : outer.parts) {
    if (!part.is_star() && !is_tight(part, outer, rules))
      shortest = std::min(shortest, period_on_the_clock(part, rules));
  }
  return shortest;
}

/// Whether so many orbits are enough for a hierarchy that would have the `full` number if it were the only
/// one.
bool are_enough(double orbits, double full, const SubsystemRules& rules) {
  return orbits * most_sharers > full && orbits * std::max(rules.count_hierarchies(most_sharers), 1) > full;
}

/// Whether a hierarchy has been followed orbit by orbit for as long as a run can afford.
bool has_had_its_turn(const Subsystem& subsystem, bool too_many, double now, const SubsystemRules& rules) {
  const Hierarchy& hierarchy = subsystem.hierarchy;
  const auto is_tight_part = [&](const Hierarchy& part, const Hierarchy& outer) {
    return is_tight(part, outer, rules);
  };
  if (hierarchy.star_count() > 3 && (has_many_stars(hierarchy) || any_part(hierarchy, is_tight_part))) {
    const double period = period_on_the_clock(hierarchy, rules);
    return too_many && period < fast_orbit && are_enough(now / period, orbits_on_the_clock, rules);
  }
  if (!too_many)
    return rules.relativity.radiation && are_enough(subsystem.direct_orbits, most_direct_orbits, rules);
  const double orbits = direct_time_scales / (cycle_frequency(hierarchy) * hierarchy.shortest_period());
  return are_enough(subsystem.direct_orbits, std::clamp(orbits, least_direct_orbits, most_direct_orbits),
                    rules);
}

bool is_secular_enough(const Subsystem& subsystem, double now, const SubsystemRules& rules) {
  const Hierarchy& hierarchy = subsystem.hierarchy;
  const double lasted = subsystem.direct_orbits * hierarchy.shortest_period();
  const bool is_proven = lasted > outer_orbits_of_proof * hierarchy.orbit.period();
  if (rules.follows_any_of(hierarchy) || !(is_proven || is_stable(hierarchy))) return false;
  bool averageable = true;
  hierarchy.for_each_orbit(
      [&](const Hierarchy& pair) { averageable = averageable && can_average(pair, rules); });
  // The finer limit of a small system is for orbits that are few enough to follow.
  const bool too_many =
      hierarchy.shortest_period() < countless_period || subsystem.treatment == Treatment::secular;
  const double limit = too_many ? rules.usual.countless_secular : rules.tolerances_for(hierarchy).secular;
  return averageable &&
         (secular_error(hierarchy) < limit || has_had_its_turn(subsystem, too_many, now, rules));
}

bool make_secular(Subsystem& subsystem, const Neighbourhood& neighbourhood, const SubsystemRules& rules,
                  double& pair_forces) {
  if (!is_secular_enough(subsystem, neighbourhood.now.total(), rules)) return false;
  Hierarchy mean = subsystem.treatment == Treatment::secular ? subsystem.hierarchy
                                                             : with_mean_elements(subsystem.hierarchy);
  Forecast ahead{.duration = INFINITY, .cycles = Cycles::skipped};
  if (rules.contacts || std::ranges::any_of(mean.parts, &Hierarchy::is_nested)) {
    const double horizon = forecast_steps * neighbourhood.longest_step;
    ahead = forecast(mean, horizon, rules.relativity, rules.contacts);
    pair_forces += forecast_cost;
    // What is shorter than this is the last stretch before a contact or a break-up.
    if (ahead.duration < std::min(first_run * mean.shortest_period(), horizon)) return false;
  }
  subsystem.hierarchy = std::move(mean);
  subsystem.treatment = Treatment::secular;
  subsystem.cycles = ahead.cycles;
  subsystem.record.wake = wake_time(neighbourhood, ahead.duration);
  return true;
}

bool make_direct(Subsystem& subsystem, const Neighbourhood& neighbourhood, const SubsystemRules& rules,
                 double& pair_forces) {
  if (suits_the_clock(subsystem.hierarchy, rules)) return false;
  Hierarchy hierarchy = subsystem.treatment == Treatment::secular
                            ? with_osculating_elements(subsystem.hierarchy)
                            : subsystem.hierarchy;
  const double period = direct_period(hierarchy, rules), now = neighbourhood.now.since_sync;
  const double orbits = std::clamp(4 * subsystem.run_orbits, first_run, longest_run);
  double wake = wake_time_before_sync(neighbourhood, orbits * period);
  if (wake <= now) return false;
  // The same difference as the next catch_up() takes.
  const double duration = Instant{neighbourhood.now.sync_time, wake} - neighbourhood.now;
  auto run = std::make_shared<const DirectRun>(integrate(hierarchy, duration, Stopping::at_a_change,
                                                         rules.tolerances_for(hierarchy), rules.relativity));
  pair_forces += run->pair_forces;
  if (run->duration < duration) {
    wake = wake_time(neighbourhood, run->duration - period);
    if (wake < now + least_run * period) return false;
  }
  subsystem.hierarchy = std::move(hierarchy);
  subsystem.treatment = Treatment::direct;
  subsystem.record.wake = wake;
  subsystem.run_orbits = run->duration < duration ? 0 : orbits;
  subsystem.foreseen = std::move(run);
  return true;
}

}  // namespace

bool choose_treatment(Subsystem& subsystem, const Neighbourhood& neighbourhood, const SubsystemRules& rules,
                      double& pair_forces) {
  if (!subsystem.hierarchy.is_nested()) return can_average(subsystem.hierarchy, rules);
  // A nearly radial orbit would be due again at once, and a pair goes through its last moments on its own.
  bool is_ending = subsystem.hierarchy.orbit.eccentricity() > 1 - 1e-6;
  subsystem.hierarchy.for_each_orbit([&](const Hierarchy& pair) {
    is_ending = is_ending || lifetime(pair, rules.relativity) < 8 * unresolved_time(neighbourhood);
  });
  if (is_ending) return false;
  return make_secular(subsystem, neighbourhood, rules, pair_forces) ||
         make_direct(subsystem, neighbourhood, rules, pair_forces);
}

}  // namespace tucana
