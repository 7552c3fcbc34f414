// A field that is part of the far force. On a GPU it takes as long to find for one star as for many, and can
// take longer than the rest of a block. So it is probed in side jobs, from the block's start to its far
// steps.
#pragma once
#include "fields/field.cl"
#include "subsystems/tides.cl"

INLINE double3 along_axis(int axis) {
  return (double3)(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
}

/// Takes the probes `first` to `end` of items_to_probe(). A star whose far step is shortened meanwhile may
/// get some that it does not need.
INLINE void probe_far_field(const StepBuffers* buffers, const local Plan* plan, int first, int end) {
  for (int item = first + item_in_group(); item < end; item += GROUP_SIZE) {
    const int probe = item / plan->active, active_index = item - probe * plan->active;
    const int star = active_stars(buffers)[active_index],
              subsystem = TIDES ? buffers->links[star].subsystem : -1;
    if (!is_far_step_due(plan, buffers->far[star].step_exponent) || (probe != force_probe && subsystem < 0))
      continue;
    const Motion m = predicted(buffers, star, plan->now, false);
    const GuidingCentreMotion P = guiding_centre_at(buffers, plan);
    double3 x = P.position + m.x;
    if (probe == pull_probe) x.x += shape_of(buffers->subsystems + subsystem, plan->now).size;
    const double3 v =
        probe == force_probe
            ? P.velocity + m.v
            : GREAT_SPEED * (probe == pull_probe ? OBLIQUE : along_axis(probe - first_axis_probe));
    const FieldProbe found = probe_field(buffers->field, buffers->p.field_components, field_clock(plan), x, v,
                                         P.acceleration + m.a, 4);

    global FarField* field = buffers->far_fields + active_index;
    if (probe == force_probe) {
      const TidalRates rates = tidal_rates(buffers, plan, P, m, found.force);
      vstore4(rates.rate, 0, field->rate);
      vstore4(rates.change, 0, field->change);
      field->step_exponent = field_step(buffers, plan, m);
      field->is_near_centre = square(x) < 100 * CUSP_RADIUS * CUSP_RADIUS;
    } else if (probe == pull_probe) {
      field->pull = pull_in(found, x);
    } else {
      vstore3(found.force.jerk * (-1 / GREAT_SPEED), probe - first_axis_probe, field->tide);
    }
  }
}

/// `force` and that of a far field, at the end of a far step.
INLINE Force with_far_field(const StepBuffers* buffers, const local Plan* plan, int star,
                            const global FarField* found, Force force) {
  if (!FIELD_IS_FAR) return force;
  const TidalRates rates = {vload4(0, found->rate), vload4(0, found->change)};
  book_tidal_work(buffers, plan, star, rates);
  return add_forces(force, (Force){rates.rate.xyz, rates.change.xyz});
}
