// A pair whose tide is too strong or too sudden to average stays one body on the block clock. In each step of
// its centre of mass it is followed along its orbit, by Kepler drifts with kicks at the Gauss points of the
// eccentric anomaly (Laskar & Robutel 2001).
//
// The clock goes on giving the perturbers and the centre of mass the pull of the mean quadrupole. They get
// the rest of the true force as impulses (see impulse.h), so no step has to resolve the pair's orbit.
#pragma once
#include "shared/kepler_drift.h"
#include "subsystems/tides.cl"

/// The bodies that this item sums for a pair, in the step from `start` to `end`.
typedef struct {
  const global SubsystemRecord* record;
  Motion centre;
  double start, end;
  double first, second;  ///< where the two stars lie, as multiples of their separation
  int count;             ///< of the bodies that are summed one by one
  Tide weak_tide;        ///< of all others
  Shift recoil;          ///< of the centre of mass, at `end`
} Perturbers;

/// How the whole list perturbs the pair at the end of the step.
typedef struct {
  double gamma;
  double passage;  ///< about the least time in which a perturber could reach the orbit
  bool lasts;      ///< whether the tide is still too much to average
} Perturbation;

/// A body with much shorter steps than the pair's has a Taylor series that does not reach back to `time`.
INLINE bool is_erratic(Motion m, double time) {
  const double h2 = (m.time - time) * (m.time - time);
  return m.time > time && h2 * h2 * (square(m.s) * (1.0 / 36) + h2 * square(m.c) * (1.0 / 225)) > square(m.a);
}

/// Takes this item's strong perturbers among the entries `first` to `end` out of the weak tide, and puts them
/// in `strong`, an erratic one as ~star.
INLINE Perturbation find_perturbers(const StepBuffers* buffers, const global int* list, int first, int end,
                                    Perturbers* perturbers, int* strong) {
  const Shape shape = shape_of(perturbers->record, perturbers->end);
  const Tolerance averaging = averaging_tolerance_of(&buffers->p, perturbers->record, shape);
  const Motion here = predict(perturbers->centre, perturbers->end);
  const double size3 = shape.size * shape.size * shape.size;
  double tide = 0, rate4 = 0;
  bool lasts = false;
  for (int k = first; k < end; k += CREW_SIZE) {
    const Motion stored = load_motion(buffers->motion + list[k]), other = predict(stored, perturbers->end);
    const double3 r = other.x - here.x;
    const double d2 = square(r), v2 = square(other.v - here.v), inverse_d = quick_rsqrt(d2);
    if (d2 <= coincident2(here.x) || other.mass == 0) continue;
    const double inverse_d3 = inverse_d * inverse_d * inverse_d, strength = other.mass * inverse_d3;
    const bool disturbs_now = disturbs(averaging, FORMING_MARGIN * shape.size, strength, d2,
                                       FORMING_MARGIN * FORMING_MARGIN * stride2_of(perturbers->record, v2));
    if (!disturbs_now && !feels_quadrupole(&buffers->p, shape, strength, inverse_d3) &&
        strength * size3 < STRONG_SHARE * averaging.sudden)
      continue;
    perturbers->weak_tide = add_tide(perturbers->weak_tide, -1, tide_from(strength, r));
    strong[perturbers->count++] = is_erratic(stored, perturbers->start) ? ~list[k] : list[k];
    const double gap = max(d2 * inverse_d - shape.size, 0.25 * shape.size),
                 rate2 = quick_ratio(v2, gap * gap);
    tide += strength;
    rate4 += rate2 * rate2;
    lasts |= disturbs_now;
  }
  const double3 sums = crew_sum((double3)(tide, rate4, 0)) + 1e-200;
  return (Perturbation){quick_ratio(2 * sums.x * size3, perturbers->record->mass),
                        quick_rsqrt(quick_sqrt(sums.y)), any_in_crew(lasts)};
}

/// Where a strong perturber is at `time`, as seen from the centre of mass. An erratic one comes in a straight
/// line to its place at the end of the step, and no faster than the step can follow.
INLINE double3 place_of(Motion other, bool erratic, const Perturbers* perturbers, double time) {
  const double known = erratic ? perturbers->end : time;
  const Motion there = predict(other, known), here = predict(perturbers->centre, known);
  const double3 R = there.x - here.x, V = there.v - here.v;
  if (!erratic) return R;
  const double h = perturbers->end - perturbers->start;
  return R + V * ((time - known) * min(1.0, 0.3 * sqrt(square(R) / (square(V) * h * h))));
}

INLINE double3 unit_pull(double3 r) {
  const double inverse_r = quick_rsqrt(square(r));
  return r * (inverse_r * inverse_r * inverse_r);
}

/// Hands a star the shift that it is to have at the end of the block.
INLINE void hand_over(const StepBuffers* buffers, const local Plan* plan, int star, Shift shift) {
  global Impulse* impulse = buffers->impulses + star + (plan->kind == sampling_block ? buffers->p.stars : 0);
  const double3 moment = (plan->now * shift.v - shift.x) * power_of_two(-plan->longest_exponent);
  const double numbers[] = {shift.v.x, shift.v.y, shift.v.z, moment.x, moment.y, moment.z};
  UNROLLED
  for (int k = 0; k < 6; ++k)
    add_atomically((global long*)impulse + k, (long)rint(numbers[k] * IMPULSE_SCALE));
}

/// Returns the change of the pair's relative velocity by a kick at `time` that stands for `duration`, and
/// hands the perturbers theirs.
INLINE double3 kick(const StepBuffers* buffers, const local Plan* plan, Perturbers* perturbers,
                    const int* strong, double3 r, double time, double duration) {
  const global SubsystemRecord* record = perturbers->record;
  const Ellipse mean = predict_ellipse(record, time);
  const double left = perturbers->end - time;
  double3 tide = -times(perturbers->weak_tide, r);
  for (int k = 0; k < perturbers->count; ++k) {
    const int star = strong[k] < 0 ? ~strong[k] : strong[k];
    const Motion other = load_motion(buffers->motion + star);
    const double3 R = place_of(other, strong[k] < 0, perturbers, time);
    const double3 first = unit_pull(R - perturbers->first * r),
                  second = unit_pull(R - perturbers->second * r);
    tide += other.mass * (second - first);
    if (record->reduced_mass == 0) continue;

    const double3 on_clock =
        quadrupole_force(record->reduced_mass * record->a * record->a, (VectorJet){mean.e},
                         (VectorJet){mean.j}, (VectorJet){-R}, quick_rsqrt(square(R)))
            .a;
    const double3 beyond_monopole =
        record->mass * (unit_pull(R) - perturbers->second * first + perturbers->first * second);
    const double3 dv = duration * (beyond_monopole - on_clock),
                  recoil = quick_ratio(-other.mass, record->mass) * dv;
    hand_over(buffers, plan, star, (Shift){left * dv, dv});
    perturbers->recoil = (Shift){perturbers->recoil.x + left * recoil, perturbers->recoil.v + recoil};
  }
  return duration * crew_sum(tide);
}

/// The perturbers' potential for each unit of the reduced mass: the true one at the separation r, and the
/// mean one that the clock knows.
typedef struct {
  double at_r, mean;
} TidalPotentials;

INLINE TidalPotentials tidal_potentials(const StepBuffers* buffers, const Perturbers* perturbers,
                                        const int* strong, double3 r, double time) {
  Tide tide = perturbers->weak_tide;
  double at_r = dot(r, times(tide, r)) / 2;
  for (int k = 0; k < perturbers->count; ++k) {
    const Motion other = load_motion(buffers->motion + (strong[k] < 0 ? ~strong[k] : strong[k]));
    const double3 R = place_of(other, strong[k] < 0, perturbers, time);
    const double inverse_d = quick_rsqrt(square(R));
    at_r += other.mass * tidal_potential(r, perturbers->first, perturbers->second, R, 0);
    tide = add_tide(tide, 1, tide_from(other.mass * inverse_d * inverse_d * inverse_d, R));
  }
  const double mean =
      mean_tidal_potential(perturbers->record->a, predict_ellipse(perturbers->record, time), tide);
  const double3 sums = crew_sum((double3)(at_r, mean, 0));
  return (TidalPotentials){sums.x, sums.y};
}

/// An averaged pair at the start of the step. It had the same true longitude at its epoch as it would have
/// had without tides.
INLINE Separation place_on_ellipse(const global SubsystemRecord* record, double since_epoch) {
  const double3 e = load3(record->e), j = load3(record->j), old = load3(record->pair.r);
  const double j2 = square(j), n = record->mean_motion, period = 2 * M_PI / n;
  const double3 in_plane = old - j * (dot(old, j) / j2), direction = in_plane * quick_rsqrt(square(in_plane));
  Separation state = {direction * (record->a * j2 / (1 + dot(e, direction))),
                      cross(j, e + direction) * (n * record->a / j2)};
  state = drifted(
      state, kepler_drift(state.r, state.v, record->mass, since_epoch - period * rint(since_epoch / period)));
  return state;
}

/// Stretches r and v alike, until the pair has its specific energy under the true tide. See also split() in
/// hierarchy.cpp.
INLINE Separation with_energy(Separation state, double mass, double energy, TidalPotentials tidal) {
  const double growing = square(state.v) / 2 + tidal.at_r, potential = mass * quick_rsqrt(square(state.r));
  double stretch = 1;
  for (int round = 0; round < 3; ++round) {
    const double missing = energy + tidal.mean - (growing * stretch * stretch - potential / stretch);
    stretch += clamp(missing / (2 * growing * stretch + potential / (stretch * stretch)), -0.1, 0.1);
  }
  return (Separation){stretch * state.r, stretch * state.v};
}

/// The drift that leads to one of two or four Gauss points, or after them to the end, and the point's weight.
INLINE double2 gauss_stage(int stage, int points) {
  if (points == 2) return (double2)(stage == 1 ? 0.57735026918962576 : 0.21132486540518712, 0.5);
  return (double2)(stage == 2  ? 0.33998104358485626
                   : stage % 2 ? 0.26057763400459816
                               : 0.06943184420297371,
                   stage == 0 || stage == 3 ? 0.17392742256872693 : 0.32607257743127307);
}

/// Takes the pair through the step, in arcs of its orbit.
INLINE Separation integrate_pair(const StepBuffers* buffers, const local Plan* plan, Perturbers* perturbers,
                                 const int* strong, Separation state, Perturbation perturbation) {
  const Parameters* p = &buffers->p;
  const global SubsystemRecord* record = perturbers->record;
  const double mass = record->mass, n = record->mean_motion, h = perturbers->end - perturbers->start;
  // The splitting errs as the square of gamma times the arc.
  const double arc = p->kick_arc * clamp(quick_ratio(p->kick_tide, perturbation.gamma), 0.02, 1.0);
  const double longest_X = quick_ratio(arc, n * record->a);
  double elapsed = 0;
  for (bool is_last = false; !is_last;) {
    // The mean anomaly goes at most twice as far as the eccentric one.
    const double rest =
        n * (h - elapsed) > 2 * arc ? INFINITY : kepler_drift(state.r, state.v, mass, h - elapsed).X;
    is_last = !(rest > longest_X);
    const double X = is_last ? rest : min(longest_X, rest / 2);
    const int points = 4 * X < longest_X && h < p->passage_step * perturbation.passage ? 2 : 4;
    ROLLED
    for (int stage = 0; stage <= points; ++stage) {
      const double2 gauss = gauss_stage(stage, points);
      const Drift d = drift_by_anomaly(state.r, state.v, mass, gauss.x * X);
      state = drifted(state, d);
      elapsed += d.dt;
      double duration = gauss.y * X * quick_sqrt(square(state.r));
      if (stage == points) {
        if (!is_last) break;
        // The kicks have changed a little how long the arc took.
        duration = h - elapsed;
        state = drifted(state, kepler_drift(state.r, state.v, mass, duration));
        elapsed = h;
        if (fabs(duration) < 1e-4 * min(h, quick_ratio(1, n))) break;
      }
      state.v += kick(buffers, plan, perturbers, strong, state.r, perturbers->start + elapsed, duration);
    }
  }
  return state;
}

/// Writes the outcome of a pair that has come to `state`. Returns the longest step that it may take next.
INLINE double end_pair_step(const StepBuffers* buffers, const local Plan* plan, int index, Separation state,
                            TidalPotentials tidal, Tide tide, Perturbation perturbation) {
  const global SubsystemRecord* record = buffers->subsystems + index;
  global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  const double mass = record->mass, old_a = record->a;
  const double kepler_energy = square(state.v) / 2 - mass * quick_rsqrt(square(state.r));
  const bool breaks = !(-2 * kepler_energy * old_a > 0.5 * mass);
  const double a = breaks ? old_a : quick_ratio(mass, -2 * kepler_energy),
               n = mass * quick_rsqrt(mass * a * a * a);
  const double greatest_e = greatest_e_at(a, old_a, record->greatest_e);
  const Ellipse osculating = ellipse_through(state, mass, a), old = predict_ellipse(record, plan->now);

  // The mean quadrupole must not jump for the neighbours, so it only heads for that of the osculating orbit.
  const bool lasts = perturbation.lasts || breaks;
  const double scale = quick_ratio(old_a, a);
  const Ellipse mean = lasts ? (Ellipse){old.e * scale, old.j * scale} : normalised(osculating);
  const double rate = quick_ratio(n, max(8 * n * (plan->now - record->time), 1.0));
  const Ellipse rates = lasts ? (Ellipse){rate * (osculating.e - mean.e), rate * (osculating.j - mean.j)}
                              : secular_rates(mean, tide, n);
  store_orbit(next, mean, rates, tide);
  next->a = a;
  next->mean_motion = n;
  next->greatest_e = greatest_e;
  const bool is_crowded =
      lasts && is_too_crowded(buffers->p.averaging, strength_of(load_tide(record->distant_tide)) / 2, mass,
                              record->reduced_mass, a * (1 + quick_sqrt(square(osculating.e))));
  next->wake = breaks || is_crowded ? plan->now : record->wake;
  store3(next->pair.r, state.r);
  store3(next->pair.v, state.v);
  next->pair.epoch = plan->sync_time + plan->now;
  next->pair.energy = kepler_energy + tidal.at_r - tidal.mean + mean_tidal_potential(old_a, old, tide) -
                      mean_tidal_potential(a, mean, tide);
  next->pair.state = lasts ? pair_perturbed : pair_averaged;
  next->pair.steps = record->pair.steps + 1;

  if (plan->kind == ordinary_block && square(osculating.e) > greatest_e * greatest_e)
    ask_for_interrupt(buffers, record->first_star, 0);
  // The torque must not bring the stars into contact unseen. It changes j by less than gamma in a radian.
  const double room =
      greatest_e < 1 ? quick_sqrt(square(osculating.j)) - quick_sqrt(1 - greatest_e * greatest_e) : 1e30;
  return min(buffers->p.passage_step * perturbation.passage,
             quick_ratio(max(quick_ratio(room, perturbation.gamma), 0.4), n));
}

/// Each warp takes the pair of its star through the block, if sum_tides() has found that it is perturbed.
INLINE void follow_pair(const StepBuffers* buffers, local Workspace* w, int star, const global int* list,
                        int count, TidalSums sums, bool is_busy) {
  if (!FOLLOWS_PAIRS || !has_subsystems(buffers) || item_in_warp() >= CREW_SIZE) return;
  const local Plan* plan = &w->clock.plan;
  const int index = is_busy ? buffers->links[star].subsystem : -1;
  local double* totals = w->totals[tide_totals][warp_in_group()];
  if (index < 0 || totals[perturbation_term] == 0) return;

  const global SubsystemRecord* record = buffers->subsystems + index;
  Perturbers perturbers = {record, load_motion(buffers->motion + star), record->time, plan->now};
  perturbers.second = quick_ratio(perturbers.centre.mass, record->mass);
  perturbers.first = quick_ratio(-record->reduced_mass, perturbers.centre.mass);
  const Tide tide = {vload3(0, totals), vload3(1, totals)};
  if (item_in_crew() == 0) perturbers.weak_tide = add_tide(tide, 1, load_tide(record->outer_tide));
  int strong[MOST_NEIGHBOURS / CREW_SIZE + 1];
  const bool has_own_share = CREW_SIZE == WARP_SIZE;
  const Perturbation perturbation =
      find_perturbers(buffers, list, has_own_share ? sums.first_close : 0,
                      has_own_share ? sums.end_close : count, &perturbers, strong);

  Separation state = {load3(record->pair.r), load3(record->pair.v)};
  if (record->pair.state == pair_averaged) {
    state = place_on_ellipse(record, plan->sync_time + record->time - record->pair.epoch);
    state = with_energy(state, record->mass, record->pair.energy,
                        tidal_potentials(buffers, &perturbers, strong, state.r, record->time));
  }
  if (plan->now > record->time) {
    state = integrate_pair(buffers, plan, &perturbers, strong, state, perturbation);
    if (perturbers.count > 0 && record->reduced_mass > 0) hand_over(buffers, plan, star, perturbers.recoil);
  }
  const TidalPotentials tidal = tidal_potentials(buffers, &perturbers, strong, state.r, plan->now);
  if (item_in_crew() > 0) return;
  totals[pair_step_term] = end_pair_step(buffers, plan, index, state, tidal, tide, perturbation);
}
