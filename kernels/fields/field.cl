// An external field (see field.h). The host defines:
//   FIELD           1 if there is one
//   CHANGING_FIELD  1 if any of its components is not plain
//   TABLE_FIELD     1 if any of them is a spline table
//   GUIDED          1 if the stars' origin follows a guiding centre through it, so that they feel only its
//                   tide
//   FIELD_IS_FAR    1 if it is so smooth among the stars that it is part of their far force
#pragma once
#include "force/near_force.cl"
#include "shared/field_tide.h"

INLINE double field_clock(const local Plan* plan) { return plan->sync_time + plan->now; }

INLINE double time_in_segment(const StepBuffers* buffers, const local Plan* plan) {
  return (plan->sync_time - buffers->guiding_centre->start) + plan->now;
}

INLINE GuidingCentreMotion guiding_centre_at(const StepBuffers* buffers, const local Plan* plan) {
  if (!GUIDED) return (GuidingCentreMotion){0};
  return guiding_centre_motion(buffers->guiding_centre, time_in_segment(buffers, plan));
}

/// What a star feels of the `field` at its place, beside the guiding centre P.
INLINE Force felt_force(GuidingCentreMotion P, FieldForce field) {
  return (Force){field.acceleration - P.acceleration, field.jerk - P.jerk,
                 FIELD_IS_FAR || ORDER < 6 ? 0 : field.snap - P.snap};
}

/// The rate and the change of a TidalWork.
typedef struct {
  double4 rate, change;
} TidalRates;

/// The stars' potential is psi = Phi(P + x, t) + P'^2 / 2 - W + P''.x, where W is the field's work on the
/// guiding centre P. It changes with time as P moves and as the field changes. This finds that change, and
/// the force, for a star in motion `m` in `field`.
INLINE TidalRates tidal_rates(const StepBuffers* buffers, const local Plan* plan, GuidingCentreMotion P,
                              Motion m, FieldForce field) {
  const Force f = felt_force(P, field);
  double4 rate = (double4)(f.a, dot(P.jerk, m.x) - dot(P.velocity, f.a));
  double4 change =
      (double4)(f.j, dot(P.snap, m.x) + dot(P.jerk, m.v) - dot(P.acceleration, f.a) - dot(P.velocity, f.j));
  if (CHANGING_FIELD) {
    const Jet W = GUIDED ? guiding_centre_work(buffers->guiding_centre, time_in_segment(buffers, plan))
                         : constant_jet(0);
    rate.w += field.power - rate_of(W);
    change.w += field.power_change - second_rate_of(W);
  }
  return (TidalRates){rate, change};
}

/// Integrates those along the path of a star, and of the others in its subsystem.
INLINE void book_tidal_work(const StepBuffers* buffers, const local Plan* plan, int star, TidalRates now) {
  for (; star >= 0; star = SUBSYSTEMS ? buffers->links[star].next_member : -1) {
    global TidalWork* work = buffers->tidal_work + star;
    const double h = plan->now - work->time;
    const double4 part =
        buffers->motion[star].mass * h *
        (0.5 * (vload4(0, work->rate) + now.rate) - h * (1.0 / 12) * (now.change - vload4(0, work->change)));
    work->sampled = part.w;
    if (plan->kind == sampling_block) continue;
    vstore4(vload4(0, work->done) + part, 0, work->done);
    vstore4(now.rate, 0, work->rate);
    vstore4(now.change, 0, work->change);
    work->time = plan->stored_now;
  }
}

/// The exponent of the longest step for a star in a field. The integrals of its
/// work must be as accurate as the steps, and no step may skip the field's centre or a sudden change.
INLINE int field_step(const StepBuffers* buffers, const local Plan* plan, Motion m) {
  if (!FIELD || ORDER == 2) return plan->longest_exponent;
  const Parameters* p = &buffers->p;
  const GuidingCentreMotion P = guiding_centre_at(buffers, plan);
  const double radians = p->eta * (ORDER == 6 ? 0.05 : 0.25);
  const double3 x = P.position + m.x, v = P.velocity + m.v;
  // A star that starts at the very centre must climb out of a cusp.
  const double shortest = power_of_two(plan->longest_exponent - 44);
  const double to_centre2 = square(v) > 0 ? max(square(x) / square(v), shortest * shortest) : 1e60;
  double time2 = GUIDED ? min(p->field_time * p->field_time, to_centre2) : min(256 * to_centre2, 1e60);

  // A star's tide is the difference between the field at its place and that at the guiding centre.
  ROLLED
  for (int k = 0; k < (CHANGING_FIELD ? 1 + GUIDED : 0); ++k) {
    const double change = field_change_time(buffers->field, p->field_components, field_clock(plan),
                                            k == 0 ? x : P.position, k == 0 ? v : P.velocity);
    time2 = min(time2, change * change);
  }
  return root_exponent(radians * radians * time2, 2);
}

/// Positions that are counted from a guiding centre have fewer digits at the field's centre.
#define CUSP_RADIUS (GUIDED ? 1e-6 : 1e-8)

/// A star that heads straight for a cusp would take ever shorter steps. Once it is very close, this puts it
/// as far beyond the centre, where the field is the mirror image, and returns true.
INLINE bool mirror_at_cusp(const StepBuffers* buffers, const local Plan* plan, int star, Motion* m) {
  if (!FIELD || plan->kind != ordinary_block) return false;
  const GuidingCentreMotion P = guiding_centre_at(buffers, plan);
  const double3 x = P.position + m->x, v = P.velocity + m->v;
  if (!(square(x) < CUSP_RADIUS * CUSP_RADIUS && dot(x, v) < 0)) return false;
  const double time = -dot(x, v) / square(v);
  // A point mass would turn the star round.
  const bool goes_straight =
      square(x) * square(m->a) < 0.01 * square(v) * square(v) && square(x + time * v) < 1e-4 * square(x);
  if (!goes_straight) return false;
  *m = (Motion){m->x + 2 * time * v, m->v, -m->a, m->j, -m->s, m->c, m->mass, m->time};
  if (GUIDED || CHANGING_FIELD) {
    global double* rate = buffers->tidal_work[star].rate;
    vstore4(-vload4(0, rate), 0, rate);
  }
  return true;
}

/// `force` and that of a field that is not far.
INLINE Force with_near_field(const StepBuffers* buffers, const local Plan* plan, int star, Force force) {
  if (!FIELD || FIELD_IS_FAR) return force;
  // A far step finds the near force a second time.
  const bool ends_step = !NEIGHBOURS || plan->phase == near_phase;
  const Motion m = predicted(buffers, star, plan->now, false);
  const GuidingCentreMotion P = guiding_centre_at(buffers, plan);
  const FieldForce field =
      field_sum(buffers->field, buffers->p.field_components, field_clock(plan), P.position + m.x,
                P.velocity + m.v, P.acceleration + m.a, ORDER < 6 ? 4 : 6);
  if ((GUIDED || CHANGING_FIELD) && ends_step)
    book_tidal_work(buffers, plan, star, tidal_rates(buffers, plan, P, m, field));
  return add_forces(force, felt_force(P, field));
}
