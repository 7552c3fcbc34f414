// Subsystems on the device (see subsystem_record.h): their quadrupoles, and the tides on them.
#pragma once
#include "force/near_force.cl"
#include "hermite/levels.cl"
#include "subsystems/quadrupole.cl"

/// The host will look at this star and those around it when the block is over.
INLINE void ask_for_interrupt(const StepBuffers* buffers, int star, int level) {
  if (atomic_max(&buffers->links[star].asked, level + 1)) return;
  buffers->interrupts[atomic_inc(&news_for_clock(buffers)->interrupts)] = star;
}

INLINE Ellipse rates_of(const global SubsystemRecord* subsystem) {
  return (Ellipse){load3(subsystem->de), load3(subsystem->dj)};
}

INLINE Ellipse predict_ellipse(const global SubsystemRecord* subsystem, double now) {
  const double h = now - subsystem->time;
  const Ellipse rates = rates_of(subsystem);
  return (Ellipse){load3(subsystem->e) + h * rates.e, load3(subsystem->j) + h * rates.j};
}

/// The outermost orbit of a subsystem at some time.
typedef struct {
  Ellipse orbit;
  double e, size;
  double inertia;  ///< the reduced mass times the squared size
} Shape;

INLINE Shape shape_of(const global SubsystemRecord* subsystem, double now) {
  const Ellipse orbit = predict_ellipse(subsystem, now);
  const double e = quick_sqrt(square(orbit.e)), size = subsystem->a * (1 + e);
  return (Shape){orbit, e, size, subsystem->reduced_mass * size * size};
}

INLINE Tolerance averaging_tolerance_of(const Parameters* p, const global SubsystemRecord* subsystem,
                                        Shape shape) {
  return averaging_tolerance(p->averaging, subsystem->mass, subsystem->reduced_mass, subsystem->a, shape.e);
}

/// The squared distance that a body of this squared speed covers while the orbit turns by a radian.
INLINE double stride2_of(const global SubsystemRecord* subsystem, double v2) {
  return subsystem->mean_motion > 0 ? quick_ratio(v2, subsystem->mean_motion * subsystem->mean_motion)
                                    : INFINITY;
}

/// For a body with m / d^3 = `strength`. One too light to matter for the energy still feels the quadrupole as
/// an average star would.
INLINE bool feels_quadrupole(const Parameters* p, Shape shape, double strength, double inverse_d3) {
  return shape.inertia * max(strength * p->inverse_mean_mass, inverse_d3) >
         p->negligible_energy * p->inverse_mean_mass;
}

/// What passes between a subsystem and a body of the given mass at r, v, a from it or towards it. Returns m /
/// d^3.
INLINE double feel_subsystem(const StepBuffers* buffers, const local Plan* plan, Force* sum,
                             const global SubsystemRecord* subsystem, Shape shape, double mass, double share,
                             double3 r, double3 v, double3 a) {
  const double d2 = square(r), inverse_d = quick_rsqrt(d2), inverse_d3 = inverse_d * inverse_d * inverse_d,
               strength = mass * inverse_d3;
  if (plan->kind == ordinary_block &&
      disturbs(subsystem->tolerance, shape.size, strength, d2, stride2_of(subsystem, square(v))))
    ask_for_interrupt(buffers, subsystem->first_star, 0);
  if (feels_quadrupole(&buffers->p, shape, strength, inverse_d3)) {
    const Ellipse rates = rates_of(subsystem);
    const double strength = share * subsystem->reduced_mass * subsystem->a * subsystem->a;
    *sum = add_forces(*sum,
                      quadrupole_force(strength, (VectorJet){shape.orbit.e, rates.e},
                                       (VectorJet){shape.orbit.j, rates.j}, (VectorJet){r, v, a}, inverse_d));
  }
  return strength;
}

/// Whether a body that is now at r and v, with m / d^3 = `strength`, has come too close for averaging in the
/// pair's step of h.
INLINE bool has_perturbed(Tolerance averaging, const global SubsystemRecord* pair, Shape shape,
                          double strength, double3 r, double3 v, double h) {
  // No step lets a body come from less than half its distance.
  const double d2 = square(r), v2 = square(v);
  if (strength == 0 || !disturbs(averaging, 2 * shape.size, strength, d2, INFINITY)) return false;
  const double least_d2 = square(r - v * clamp(quick_ratio(dot(r, v), v2 + 1e-300), 0.0, h)),
               ratio = quick_ratio(d2, least_d2);
  return disturbs(averaging, shape.size, strength * ratio * quick_sqrt(ratio), least_d2,
                  stride2_of(pair, v2));
}

/// The totals of a subsystem's tide are followed by how many bodies perturb it, if it is a pair that can be
/// followed, and then by the longest step that follow_pair() allows.
enum { perturbation_term = 6, pair_step_term };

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

/// For a tide and one more number.
INLINE void total_tide(local Workspace* w, int place, Tide tide, double extra) {
  const double numbers[] = {
      tide.diagonal.x, tide.diagonal.y, tide.diagonal.z, tide.others.x, tide.others.y, tide.others.z, extra};
  total_numbers(w, place, numbers, 7);
}

/// A perturbed pair sums a body one by one from this share of the sudden tide that can be averaged.
#define STRONG_SHARE 0.1

/// A body of m times the mean mass takes the subsystem of this star for a point while its cubed distance is
/// above 1 + m times this. Unlike tidal_volume(), it holds for the present orbit alone. It is 0 for a single
/// star.
INLINE double close_volume(const StepBuffers* buffers, const local Plan* plan, int star) {
  const Parameters* p = &buffers->p;
  const int index = has_subsystems(buffers) ? buffers->links[star].subsystem : -1;
  if (index < 0) return 0;
  const global SubsystemRecord* subsystem = buffers->subsystems + index;
  const Shape shape = shape_of(subsystem, plan->now);
  const double averaged = averaging_tolerance_of(p, subsystem, shape).sudden,
               own = subsystem->tolerance.sudden;
  const double sudden = subsystem->pair.state == never_perturbed ? own : min(own, averaged);
  // has_perturbed() looks twice as far.
  const double clearance = 2 * subsystem->tolerance.tracer_clearance,
               size3 = shape.size * shape.size * shape.size;
  const double by_tide = quick_ratio(size3, STRONG_SHARE * sudden * p->inverse_mean_mass + 1e-300),
               by_energy = quick_ratio(shape.inertia, p->negligible_energy * p->inverse_mean_mass + 1e-300);
  return max(max(by_tide, by_energy), size3 * clearance * clearance * clearance);
}

/// Each warp sums the quadrupole forces on its star and, if that steps for a subsystem, the tide on it.
/// Without lists `count` only says whether the warp has a star, and a single star looks at all subsystems.
INLINE void sum_tides(const StepBuffers* buffers, local Workspace* w, int star, const global int* list,
                      int count, TidalSums sums) {
  const Parameters* p = &buffers->p;
  const local Plan* plan = &w->clock.plan;
  // Where the warps of a work-group share barriers, all must go the same way.
  const bool may_skip = NVIDIA || WARP_SIZE == 1;
  if (!TIDES || (may_skip && p->subsystem_count == 0)) return;
  const int own = buffers->links[star].subsystem;
  if (!NEIGHBOURS && count > 0) count = own >= 0 ? p->sources : p->subsystem_count;

  const global SubsystemRecord* subsystem = buffers->subsystems + own;
  // The first forces find the lists empty.
  const int state =
      FOLLOWS_PAIRS && own >= 0 && plan->kind != first_forces ? subsystem->pair.state : never_perturbed;
  const int first = NEIGHBOURS ? sums.first_close : item_in_warp(), end = NEIGHBOURS ? sums.end_close : count;
  const bool looks = first < end;
  const Shape shape = looks && own >= 0 ? shape_of(subsystem, plan->now) : (Shape){0};
  const double mass = looks ? body_mass(buffers, star) : 0;

  const bool all_predicted = NEIGHBOURS && plan->predicted;
  Force force = {0};
  Tide tide = sums.tide;
  double perturbers = state == pair_perturbed;
  for (int k = first; k < end; k += WARP_SIZE) {
    if (!NEIGHBOURS && own >= 0) k = next_perturber(buffers, star, k);
    if (k >= end) break;
    const int other = NEIGHBOURS ? list[k]
                      : own >= 0 ? star_of_source(buffers, k)
                                 : buffers->subsystems[k].first_star;
    const int theirs = buffers->links[other].subsystem;
    // A record that is not in use names a star that is not its first.
    if (own < 0 && (NEIGHBOURS ? theirs < 0 : theirs != k)) continue;
    const Motion near = predicted(buffers, other, plan->now, all_predicted);
    const Motion here = predicted(buffers, star, plan->now, all_predicted);
    const double3 r = near.x - here.x, v = near.v - here.v, a = near.a - here.a;
    if (square(r) <= coincident2(here.x)) continue;
    if (own >= 0) {
      const double strength = feel_subsystem(buffers, plan, &force, subsystem, shape, near.mass,
                                             quick_ratio(near.mass, mass), r, v, a);
      if (!NEIGHBOURS) tide = add_tide(tide, 1, tide_from(strength, r));
      if (state == pair_averaged)
        perturbers += has_perturbed(averaging_tolerance_of(p, subsystem, shape), subsystem, shape, strength,
                                    r, v, plan->now - subsystem->time);
    }
    if (theirs >= 0) {
      feel_subsystem(buffers, plan, &force, buffers->subsystems + theirs,
                     shape_of(buffers->subsystems + theirs, plan->now), mass, 1, r, v, a);
    }
  }
  if (may_skip && !any_in_crew(looks)) {
    for (int term = item_in_warp(); term < 9; term += WARP_SIZE)
      w->totals[quadrupole_totals][warp_in_group()][term] = 0;
  } else {
    total_vectors(w, quadrupole_totals, force, ORDER);
  }
  if (!may_skip || own >= 0) total_tide(w, tide_totals, tide, perturbers);
}

/// `force` with what sum_tides() found.
INLINE Force with_quadrupoles(const StepBuffers* buffers, const local Workspace* w, Force force,
                              const int order) {
  if (!has_subsystems(buffers)) return force;
  return add_forces(force, warp_force(w, quadrupole_totals, order));
}

/// Takes an averaged orbit through the step of its centre of mass, by the trapezoid rule.
INLINE void step_on_average(const StepBuffers* buffers, const local Workspace* w, int index) {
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
  if (plan->kind == sampling_block) {
    next->pair = subsystem->pair;
    next->a = subsystem->a;
  }
  next->pair.state = subsystem->pair.state;
  next->pair.steps = subsystem->pair.steps;
  store_orbit(next, orbit, rates, tide);
  if (subsystem->nested) {
    const Tide twice_mean = add_tide(tide, 1, load_tide(subsystem->tide));
    store_tide(next->impulse, add_tide(load_tide(subsystem->impulse), h / 2, twice_mean));
  }
  if (plan->kind == ordinary_block && square(orbit.e) > subsystem->greatest_e * subsystem->greatest_e)
    ask_for_interrupt(buffers, subsystem->first_star, 0);
}

/// Ends the step of a subsystem. Returns the least level that suits it, and does not pass the time at which
/// the host wants to see it.
INLINE int step_subsystem(const StepBuffers* buffers, const local Workspace* w, int index) {
  const local Plan* plan = &w->clock.plan;
  const global SubsystemRecord* subsystem = buffers->subsystems + index;
  global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  const local double* totals = w->totals[tide_totals][item_in_group()];
  const bool was_followed = FOLLOWS_PAIRS && totals[perturbation_term] > 0;
  if (!was_followed) step_on_average(buffers, w, index);

  const double wake = was_followed ? next->wake : subsystem->wake, until_wake = wake - plan->now;
  next->wake = wake - (plan->now - plan->stored_now);
  if (plan->kind == ordinary_block && until_wake <= 0) ask_for_interrupt(buffers, subsystem->first_star, 0);
  const double longest =
      min(until_wake > 0 ? until_wake : INFINITY, was_followed ? totals[pair_step_term] : INFINITY);
  return min(level_of(plan, root_exponent(longest, 1)), (int)last_level);
}
