// Decides when a star asks the host for an interrupt: when it may form a subsystem, or touches another.
#pragma once
#include "subsystems/outer_tides.cl"
#include "subsystems/relativity.cl"
#include "subsystems/tides.cl"

/// The force of one body stays in the plane of the orbit, as that of a crowd does not.
INLINE bool has_one_partner(Force f) {
  const double volume = dot(f.a, cross(f.j, f.s)), flatness = 0.05;
  return volume * volume <= flatness * flatness * square(f.a) * square(f.j) * square(f.s);
}

/// Whether the one body that exerts this force is bound to the star. With the separation r, the speed v and
/// alpha = (dr / dt) / r, Kepler's motion has j = (a / r)(v - 3 alpha r) and s.a / a^2 = 2 M / r^3 + 9
/// alpha^2 - 3 v^2 / r^2.
INLINE bool is_bound_by(Force f) {
  const double a2 = square(f.a), alpha = quick_ratio(-0.5 * dot(f.a, f.j), a2);
  return dot(f.s, f.a) + 2 * square(f.j + 3 * alpha * f.a) > 9 * alpha * alpha * a2;
}

/// A star that goes on taking short steps may be in a subsystem, and one whose force is so strong that its
/// rounded position spoils the energy must be. After an interrupt that changed nothing, it waits long unless
/// its steps become much shorter still.
INLINE int next_steps_to_interrupt(const Parameters* p, const local Plan* plan, Link link, Motion m,
                                   Force rough, int level) {
  const int first = first_steps_to_interrupt, steps_to_interrupt = link.steps_to_interrupt;
  const bool deeper = level > link.refused_level + 1;
  if (level > last_level - 8 ||
      (deeper && m.mass * m.mass * square(rough.a) * square(m.x) > p->rounding_matters)) {
    return min(steps_to_interrupt, first) - first / 4;
  }
  // A subsystem for a tracer is no use while many stars take the same steps.
  if (power_of_two(plan->longest_exponent - level) >= p->short_step ||
      (INDEXED_SOURCES && m.mass == 0 && plan->active > 16))
    return clamp(first, steps_to_interrupt - steps_to_interrupt / 32, steps_to_interrupt + 2);
  // In a dense core, steps are short without any partner.
  if (p->short_step < INFINITY && !has_one_partner(rough)) return steps_to_interrupt;
  // A pair that has blocks to itself soon costs more than an interrupt.
  const bool holds_up_clock = NEIGHBOURS && plan->active <= 8 && is_bound_by(rough);
  return steps_to_interrupt - (holds_up_clock ? p->lone_step_weight : 0) -
         (deeper ? 1 + steps_to_interrupt / first : 1);
}

/// For a star that has taken its step, on the way to `level`.
INLINE int check_for_interrupt(const StepBuffers* buffers, const local Workspace* w, int active_index,
                               int star, Link link, Motion m, Force rough, int level) {
  if (!SUBSYSTEMS) return level;
  const local Plan* plan = &w->clock.plan;
  buffers->outcomes[active_index].subsystem = link.subsystem;
  const double contact = contact_rate2(w) + horizon_rate2(w);
  if (contact >= TOUCHED / 2) {
    // Stars that overlap at the start, or after a merger, do so before they take a step.
    if (plan->kind == ordinary_block || (plan->kind == recompute_block && buffers->p.request == take_steps))
      ask_for_interrupt(buffers, star, 0);
  } else if (contact > 0) {
    level = max(level, min(level_of(plan, root_exponent(1 / contact, 2)), (int)last_level));
  }
  const int steps_to_interrupt = plan->kind == ordinary_block
                                     ? next_steps_to_interrupt(&buffers->p, plan, link, m, rough, level)
                                     : link.steps_to_interrupt;
  if (steps_to_interrupt != link.steps_to_interrupt) {
    buffers->links[star].steps_to_interrupt = steps_to_interrupt;
    if (steps_to_interrupt == first_steps_to_interrupt && link.steps_to_interrupt > steps_to_interrupt)
      buffers->links[star].refused_level = 0;
    if (steps_to_interrupt <= 0) ask_for_interrupt(buffers, star, level);
  }
  if (!TIDES || link.subsystem < 0) return level;
  level = max(level, step_subsystem(buffers, w, link.subsystem));
  if (FIELD && !FIELD_IS_FAR) {
    const global SubsystemRecord* subsystem = buffers->subsystems + link.subsystem;
    // The step may be long, so the tide is that at the middle of its path.
    const double h = plan->now - subsystem->time;
    const double3 middle = m.x - h / 2 * (guiding_centre_at(buffers, plan).velocity + m.v);
    feel_outer_tide(buffers, link.subsystem, near_field_tide(buffers, plan, subsystem, middle), h);
  }
  return level;
}
