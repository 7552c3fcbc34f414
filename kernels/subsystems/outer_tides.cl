// The tide on a subsystem from beyond its neighbours: that of distant stars, and of an external field.
#pragma once
#include "fields/far_field.cl"

INLINE Tide tide_of_columns(double3 x, double3 y, double3 z) {
  return (Tide){(double3)(x.x, y.y, z.z), (double3)(y.z, z.x, x.y)};
}

/// Whether a field's tide of this strength matters to a subsystem. Asks for an interrupt if it is too strong
/// to average.
INLINE bool check_field_pull(const StepBuffers* buffers, const local Plan* plan,
                             const global SubsystemRecord* subsystem, double strength) {
  const double size = shape_of(subsystem, plan->now).size, n = subsystem->mean_motion;
  if (plan->kind == ordinary_block && strength * size * size * size > subsystem->tolerance.field)
    ask_for_interrupt(buffers, subsystem->first_star, 0);
  // A weaker tide needs a million of the field's own time scales to change the orbit by a per cent.
  return n > 0 && strength >= 1e-16 * n * n;
}

/// The tide on a subsystem at x of a field that is not far.
INLINE Tide near_field_tide(const StepBuffers* buffers, const local Plan* plan,
                            const global SubsystemRecord* subsystem, double3 x) {
  const int count = buffers->p.field_components;
  const double3 place = guiding_centre_at(buffers, plan).position + x;
  const double strength =
      field_pull(buffers->field, count, field_clock(plan), place, shape_of(subsystem, plan->now).size);
  if (!check_field_pull(buffers, plan, subsystem, strength)) return (Tide){0};
  double3 columns[3];
  ROLLED
  for (int axis = 0; axis < 3; ++axis)
    columns[axis] = -field_gradient(buffers->field, count, field_clock(plan), place, along_axis(axis));
  return tide_of_columns(columns[0], columns[1], columns[2]);
}

INLINE Tide far_field_tide(const StepBuffers* buffers, const local Plan* plan,
                           const global SubsystemRecord* subsystem, const global FarField* field) {
  if (!check_field_pull(buffers, plan, subsystem, field->pull)) return (Tide){0};
  return tide_of_columns(vload3(0, field->tide), vload3(1, field->tide), vload3(2, field->tide));
}

/// Adds the mean effect of a tide over the time h to the outcome of a subsystem. A perturbed pair has felt it
/// along its orbit.
INLINE void feel_outer_tide(const StepBuffers* buffers, int index, Tide tide, double h) {
  global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  const double n = buffers->subsystems[index].mean_motion;
  if (n == 0 || h == 0 || square(tide.diagonal) == 0 || next->pair.state == pair_perturbed) return;
  const Ellipse orbit = {load3(next->e), load3(next->j)}, first = secular_rates(orbit, tide, n);
  const Ellipse rates =
      secular_rates((Ellipse){orbit.e + h / 2 * first.e, orbit.j + h / 2 * first.j}, tide, n);
  const Ellipse turned = normalised((Ellipse){orbit.e + h * rates.e, orbit.j + h * rates.j});
  store3(next->e, turned.e);
  store3(next->j, turned.j);
  if (buffers->subsystems[index].nested)
    store_tide(next->impulse, add_tide(load_tide(next->impulse), h, tide));
}

#define BITS SUM_BITS

/// The tide of the distant stars costs as much as their force, and changes an orbit slowly. So it is summed
/// at the end of each longest step, and otherwise only as often as it changes e or j by 1e-3.
INLINE bool needs_distant_tide(const local Plan* plan, const global SubsystemRecord* subsystem) {
  const Tide tide = load_tide(subsystem->distant_tide);
  const double limit = 1e-3 * subsystem->mean_motion * power_of_two(plan->top_level - plan->longest_exponent);
  return plan->kind != sampling_block && subsystem->mean_motion > 0 &&
         (plan->top_level == 0 || 2.5 * strength_of(tide) > limit);
}

/// After a pass. Each warp whose target of the batch wants it finds the tide of the sources that are not in
/// its list. The tree has summed that already.
INLINE void sum_distant_tide(const StepBuffers* buffers, local Workspace* w, int index, bool is_busy) {
  if (!has_subsystems(buffers)) return;
  const local Plan* plan = &w->clock.plan;
  const Batch batch = batch_of(buffers, plan->pass, plan->target_list);
  const bool is_due = is_busy && batch.found.searches[index].wants_tide;
  const Target target = load_target(&batch, index);
  TideSums sums = {0};
  for (int tile = 0; is_due && plan->way != tree_pass && tile < plan->pass.tiles; ++tile) {
    add_far_tide(&sums, batch.sources + tile * PIECES_PER_TILE + item_in_warp(), &target,
                 softened(batch.softening2));
  }
  Tide tide = TIDE_OF(sums);
  if (is_due && plan->way == tree_pass && item_in_warp() == 0) {
    const global scalar* sum = batch.partials + (plan->pass.count + index) * SUM_TERMS;
    tide = (Tide){(double3)(sum[0], sum[1], sum[2]), (double3)(sum[3], sum[4], sum[5])};
  }
  total_tide(w, distant_tide_totals, tide, is_due);
}

#undef BITS

/// At the end of a far step of length H, for a subsystem at x.
INLINE void feel_far_tides(const StepBuffers* buffers, const local Workspace* w, int index, double3 x,
                           const global FarField* far_field, double H) {
  const local Plan* plan = &w->clock.plan;
  global SubsystemRecord* subsystem = buffers->subsystems + index;
  const local double* totals = w->totals[distant_tide_totals][item_in_group()];
  const Tide distant =
      totals[6] > 0 ? (Tide){vload3(0, totals), vload3(1, totals)} : load_tide(subsystem->distant_tide);
  const Tide field = FIELD_IS_FAR ? far_field_tide(buffers, plan, subsystem, far_field)
                     : FIELD      ? near_field_tide(buffers, plan, subsystem, x)
                                  : (Tide){0};
  feel_outer_tide(buffers, index, FIELD_IS_FAR ? add_tide(distant, 1, field) : distant, H);
  if (plan->kind == sampling_block) return;
  store_tide(subsystem->distant_tide, distant);
  store_tide(subsystem->outer_tide, add_tide(distant, 1, field));
}
