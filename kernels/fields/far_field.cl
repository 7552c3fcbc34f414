// A field that is part of the far force. On a GPU it takes as long to find for one target as for many. So
// each item of a work-group probes it once, for the targets of several turns at a time.
#pragma once
#include "fields/field.cl"
#include "subsystems/tides.cl"

/// Each target has the first probe, and a subsystem all of them.
enum { force_probe, pull_probe, first_axis_probe, probes_of_a_target = TIDES ? first_axis_probe + 3 : 1 };

INLINE double3 along_axis(int axis) {
  return (double3)(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
}

/// Fills `far_fields` for the first of `count` targets. The last warps begin, which most often have no star.
INLINE void probe_far_field(const StepBuffers* buffers, local Workspace* w, const global int* targets,
                            int count) {
  const local Plan* plan = &w->clock.plan;
  const int places = FIELD_IS_FAR ? min(count, FAR_FIELDS_AT_ONCE) : 0;
  for (int k = GROUP_SIZE - 1 - item_in_group(); k < places * probes_of_a_target; k += GROUP_SIZE) {
    const int probe = k / places, place = k - probe * places;
    const int star = star_of_source(buffers, targets[place]),
              subsystem = TIDES ? buffers->links[star].subsystem : -1;
    if (probe != force_probe && subsystem < 0) continue;
    const Motion m = predicted(buffers, star, plan->now, true);
    const GuidingCentreMotion P = guiding_centre_at(buffers, plan);
    double3 x = P.position + m.x;
    if (probe == pull_probe) x.x += shape_of(buffers->subsystems + subsystem, plan->now).size;
    const double3 v =
        probe == force_probe
            ? P.velocity + m.v
            : GREAT_SPEED * (probe == pull_probe ? OBLIQUE : along_axis(probe - first_axis_probe));
    const FieldProbe found = probe_field(buffers->field, buffers->p.field_components, field_clock(plan), x, v,
                                         P.acceleration + m.a, 4);

    local FarField* field = w->far_fields + place;
    if (probe == force_probe) {
      vstore3(found.force.acceleration, 0, field->acceleration);
      vstore3(found.force.jerk, 0, field->jerk);
      field->power = found.force.power;
      field->power_change = found.force.power_change;
    } else if (probe == pull_probe) {
      field->pull = pull_in(found, x);
    } else {
      vstore3(found.force.jerk * (-1 / GREAT_SPEED), probe - first_axis_probe, field->tide);
    }
  }
}

/// `force` and that of a far field, at the end of a far step.
INLINE Force with_far_field(const StepBuffers* buffers, const local Plan* plan, int star,
                            const local FarField* found, Force force) {
  if (!FIELD_IS_FAR) return force;
  const FieldForce field = {vload3(0, found->acceleration), vload3(0, found->jerk), .power = found->power,
                            .power_change = found->power_change};
  return add_forces(force, feel_field(buffers, plan, star, guiding_centre_at(buffers, plan),
                                      predicted(buffers, star, plan->now, true), field, true));
}
