// Subsystems on the device (see subsystem_record.h): their quadrupoles, and the tides on them. SUBSYSTEMS,
// from the host, says whether there can be any.
#pragma once
#include "force/near_force.cl"
#include "hermite/levels.cl"
#include "subsystems/quadrupole.cl"

/// The host will look at this star and those around it when the block is over.
INLINE void ask_for_interrupt(const StepBuffers* buffers, int star, int level) {
  if (atomic_max(&buffers->links[star].asked, level + 1)) return;
  buffers->interrupts[atomic_inc(&buffers->counters->interrupts)] = star;
}

INLINE Ellipse rates_of(const global SubsystemRecord* subsystem) {
  return (Ellipse){load3(subsystem->de), load3(subsystem->dj)};
}

INLINE Ellipse predict_ellipse(const global SubsystemRecord* subsystem, double now) {
  const double h = now - subsystem->time;
  const Ellipse rates = rates_of(subsystem);
  return (Ellipse){load3(subsystem->e) + h * rates.e, load3(subsystem->j) + h * rates.j};
}

/// What passes between a subsystem and a body of the given mass at r, v, a from it or towards it. Returns m /
/// d^3.
INLINE double feel_subsystem(const StepBuffers* buffers, const local Plan* plan, Force* sum,
                             const global SubsystemRecord* subsystem, double mass, double share, double3 r,
                             double3 v, double3 a) {
  const double d2 = square(r), inverse_d = rsqrt(d2), strength = mass * inverse_d * inverse_d * inverse_d;
  const Ellipse orbit = predict_ellipse(subsystem, plan->now);
  const double size = subsystem->a * (1 + sqrt(square(orbit.e)));
  const double stride2 = square(v) / (subsystem->mean_motion * subsystem->mean_motion);
  if (plan->kind == ordinary_block && disturbs(subsystem->tolerance, size, strength, d2, stride2))
    ask_for_interrupt(buffers, subsystem->first_star, 0);
  // A body too light to matter for the energy still feels the quadrupole as an average star would.
  const double typical_strength =
      max(strength, inverse_d * inverse_d * inverse_d / buffers->p.inverse_mean_mass);
  if (subsystem->reduced_mass * size * size * typical_strength > buffers->p.negligible_energy) {
    const Ellipse rates = rates_of(subsystem);
    const double strength = share * subsystem->reduced_mass * subsystem->a * subsystem->a;
    *sum = add_forces(*sum, quadrupole_force(strength, (VectorJet){orbit.e, rates.e},
                                             (VectorJet){orbit.j, rates.j}, (VectorJet){r, v, a}, inverse_d));
  }
  return strength;
}

/// Without lists, a subsystem must find its perturbers among all sources. Returns the next place from `first`
/// on that is this item's to look at, or a number past the last. In a large system it skips those whose tide
/// is weaker than that of the system as a whole.
INLINE int next_perturber(const StepBuffers* buffers, int star, int first) {
  const Parameters* p = &buffers->p;
  const float4 here = rough_source(buffers->sources, source_index_of(buffers, star));
  const float mean_mass = 1 / p->inverse_mean_mass, weakest_strength = 0.3f;
  const int at_once = 16;
  for (; first < p->sources && p->sources > 512; first += at_once * WARP_SIZE) {
    int nearest = at_once;
    UNROLLED
    for (int k = at_once - 1; k >= 0; --k) {
      const float4 other = rough_source(buffers->sources, min(first + k * WARP_SIZE, p->sources - 1)),
                   r = other - here;
      const float d2 = r.x * r.x + r.y * r.y + r.z * r.z, mass = other.w > mean_mass ? other.w : mean_mass;
      if (mass * mass > weakest_strength * weakest_strength * d2 * d2 * d2) nearest = k;
    }
    if (nearest < at_once) return first + nearest * WARP_SIZE;
  }
  return first;
}

/// Each warp sums the quadrupole forces on its star and, if that steps for a subsystem, the tide on it.
/// Without lists `count` only says whether the warp has a star, and a single star looks at all subsystems.
INLINE void sum_tides(const StepBuffers* buffers, local Workspace* w, int star, const global int* list,
                      int count) {
  const Parameters* p = &buffers->p;
  const local Plan* plan = &w->clock.plan;
  // Where the warps of a work-group share barriers, all must go the same way.
  const bool may_skip = NVIDIA || WARP_SIZE == 1;
  if (!SUBSYSTEMS || (may_skip && p->subsystem_count == 0)) return;
  const int own = buffers->links[star].subsystem;
  if (!NEIGHBOURS && count > 0) count = own >= 0 ? p->sources : p->subsystem_count;

  Force force = {0};
  Tide tide = {0};
  for (int k = item_in_warp(); k < count; k += WARP_SIZE) {
    if (!NEIGHBOURS && own >= 0) k = next_perturber(buffers, star, k);
    if (k >= count) break;
    const int other = NEIGHBOURS ? list[k]
                      : own >= 0 ? star_of_source(buffers, k)
                                 : buffers->subsystems[k].first_star;
    const int theirs = buffers->links[other].subsystem;
    // A record that is not in use names a star that is not its first.
    if (own < 0 && (NEIGHBOURS ? theirs < 0 : theirs != k)) continue;
    const bool all_predicted = NEIGHBOURS && plan->predicted;
    const Motion near = predicted(buffers, other, plan->now, all_predicted);
    const Motion here = predicted(buffers, star, plan->now, all_predicted);
    const double3 r = near.x - here.x, v = near.v - here.v, a = near.a - here.a;
    if (square(r) <= coincident2(here.x)) continue;
    const global SubsystemRecord* subsystem = buffers->subsystems + own;
    if (own >= 0) {
      const double strength =
          feel_subsystem(buffers, plan, &force, subsystem, near.mass, near.mass / subsystem->mass, r, v, a);
      tide = add_tide(tide, 1, tide_from(strength, r));
    }
    if (theirs >= 0) {
      feel_subsystem(buffers, plan, &force, buffers->subsystems + theirs,
                     own >= 0 ? subsystem->mass : here.mass, 1, r, v, a);
    }
  }
  total_vectors(w, quadrupole_totals, force, ORDER);
  if (may_skip && own < 0) return;
  total_vectors(w, tide_totals, (Force){tide.diagonal, tide.others}, 4);
}

/// `force` with what sum_tides() found.
INLINE Force with_quadrupoles(const StepBuffers* buffers, const local Workspace* w, Force force,
                              const int order) {
  if (!SUBSYSTEMS || buffers->p.subsystem_count == 0) return force;
  return add_forces(force, warp_force(w, quadrupole_totals, order));
}

/// Takes a subsystem's orbit through the step of its centre of mass, by the trapezoid rule. Returns the least
/// level that does not pass the time at which the host wants to see it.
INLINE int step_subsystem(const StepBuffers* buffers, const local Workspace* w, int index) {
  const local Plan* plan = &w->clock.plan;
  const global SubsystemRecord* subsystem = buffers->subsystems + index;
  global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  const Force sums = warp_force(w, tide_totals, 4);
  const Tide tide = {sums.a, sums.j};
  const double n = subsystem->mean_motion, h = plan->now - subsystem->time;
  Ellipse orbit = predict_ellipse(subsystem, plan->now), rates = rates_of(subsystem);
  if (n > 0) {
    const Ellipse old_rates = rates;
    rates = secular_rates(orbit, tide, n);
    orbit = (Ellipse){orbit.e + h / 2 * (rates.e - old_rates.e), orbit.j + h / 2 * (rates.j - old_rates.j)};
    if (h * (square(rates.e) + square(rates.j)) > 0) orbit = normalised(orbit);
  }
  store_orbit(next, orbit, rates, tide);
  if (subsystem->nested) {
    const Tide twice_mean = add_tide(tide, 1, load_tide(subsystem->tide));
    store_tide(next->impulse, add_tide(load_tide(subsystem->impulse), h / 2, twice_mean));
  }

  const double until_wake = subsystem->wake - plan->now;
  next->wake = subsystem->wake - (plan->now - plan->stored_now);
  if (plan->kind == ordinary_block &&
      (until_wake <= 0 || square(orbit.e) > subsystem->greatest_e * subsystem->greatest_e)) {
    ask_for_interrupt(buffers, subsystem->first_star, 0);
  }
  return until_wake <= 0 ? 0 : min(level_of(plan, root_exponent(until_wake, 1)), (int)last_level);
}
