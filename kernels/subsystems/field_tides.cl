// The tide of an external field on a subsystem.
#pragma once
#include "fields/field.cl"
#include "subsystems/tides.cl"

/// The second derivatives of the field's potential at x, from the field's own origin.
INLINE Tide field_tide(const StepBuffers* buffers, const local Plan* plan, double3 x) {
  double3 columns[3];
#pragma unroll 1
  for (int axis = 0; axis < 3; ++axis) {
    const double3 offset = (double3)(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
    columns[axis] =
        -field_gradient(buffers->field, buffers->p.field_components, field_clock(plan), x, offset);
  }
  return (Tide){(double3)(columns[0].x, columns[1].y, columns[2].z),
                (double3)(columns[1].z, columns[2].x, columns[0].y)};
}

/// Adds the field's mean effect over the time h to the outcome of a subsystem at x. Asks for an interrupt if
/// the tide is too strong to average.
INLINE void feel_field_tide(const StepBuffers* buffers, const local Plan* plan, int index, double3 x,
                            double h) {
  const global SubsystemRecord* subsystem = buffers->subsystems + index;
  global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  const double3 place = guiding_centre_at(buffers, plan).position + x;
  const Ellipse orbit = {load3(next->e), load3(next->j)};
  const double size = subsystem->a * (1 + sqrt(square(orbit.e))), n = subsystem->mean_motion;
  const double strength =
      field_pull(buffers->field, buffers->p.field_components, field_clock(plan), place, size);
  if (plan->kind == ordinary_block && strength * size * size * size > subsystem->tolerance.field)
    ask_for_interrupt(buffers, subsystem->first_star, 0);
  // A weaker tide needs a million of the field's own time scales to change the orbit by a per cent.
  if (n == 0 || h == 0 || strength < 1e-16 * n * n) return;

  const Tide tide = field_tide(buffers, plan, place);
  const Ellipse first = secular_rates(orbit, tide, n);
  const Ellipse rates =
      secular_rates((Ellipse){orbit.e + h / 2 * first.e, orbit.j + h / 2 * first.j}, tide, n);
  const Ellipse turned = normalised((Ellipse){orbit.e + h * rates.e, orbit.j + h * rates.j});
  store3(next->e, turned.e);
  store3(next->j, turned.j);
  if (subsystem->nested) store_tide(next->impulse, add_tide(load_tide(next->impulse), h, tide));
}
