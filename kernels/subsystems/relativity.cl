// Post-Newtonian terms between bodies on the block clock. RELATIVITY, from the host, says whether there are
// any.
#pragma once
#include "shared/post_newtonian.h"
#include "subsystems/contacts.cl"

/// The terms for two bodies whose relative motion is `m`, with their first two time derivatives. Those come
/// from differences along the motion, which keep the formula in one place and err by 1e-8 of the terms.
INLINE Force post_newtonian_force(Motion m, double nu, PostNewtonian terms) {
  const double r = sqrt(square(m.x)), dt = 1e-4 * r * rsqrt(square(m.v) + m.mass / r);
  double3 a[3];
  ROLLED
  for (int k = 0; k < 3; ++k) {
    const double h = (k - 1) * dt;
    a[k] =
        post_newtonian(m.x + h * (m.v + 0.5 * h * m.a), m.v + h * (m.a + 0.5 * h * m.j), m.mass, nu, terms);
  }
  return (Force){a[1], (a[2] - a[0]) / (2 * dt), (a[2] - 2 * a[1] + a[0]) / (dt * dt)};
}

/// As predict(), with the acceleration and the jerk at every order.
INLINE Motion predict_with_jerk(const StepBuffers* buffers, int star, double now) {
  const Motion m0 = load_motion(buffers->motion + star);
  const double h = now - m0.time;
  Motion m = predict(m0, now);
  if (ORDER == 4) m.a += h * m0.j;
  m.j += h * (m0.s + 0.5 * h * m0.c);
  return m;
}

/// Each warp sums the terms on its star over a list, and after them 1 / time_before_contact^2 for the
/// distance of 10 M / c^2 at which two bodies merge. An item looks at its share only if it is `suspicious` of
/// it.
INLINE void sum_relativity(const StepBuffers* buffers, local Workspace* w, int star, const global int* list,
                           int count, bool suspicious) {
  if (!RELATIVITY) return;
  const Parameters* p = &buffers->p;
  const double now = w->clock.plan.now;
  Force sum = {0};
  double rate2 = 0;
  if (suspicious) {
    const Motion here = predict_with_jerk(buffers, star, now);
    const double own_mass = body_mass(buffers, star), inverse_c = p->relativity.inverse_light_speed;
    for (int k = item_in_warp(); k < count; k += WARP_SIZE) {
      const Motion other = predict_with_jerk(buffers, list[k], now);
      const double mass = own_mass + other.mass, reach = relativistic_reach(p) * mass;
      const Motion m = {here.x - other.x, here.v - other.v, here.a - other.a, here.j - other.j, .mass = mass};
      if (square(m.x) >= reach * reach || square(m.x) <= coincident2(here.x)) continue;
      const double share = other.mass / mass, horizon = 10 * mass * inverse_c * inverse_c;
      rate2 += contact_rate2_of(m.x, m.v, mass, horizon);
      // Softened bodies are not points, and the terms mean nothing within them.
      if (square(m.x) < max(p->softening2, 0.25 * horizon * horizon)) continue;
      const Force f = post_newtonian_force(m, share * (1 - share), p->relativity);
      sum = add_forces(sum, (Force){share * f.a, share * f.j, share * f.s});
    }
  }
  const double numbers[] = {sum.a.x, sum.a.y, sum.a.z, sum.j.x, sum.j.y,
                            sum.j.z, sum.s.x, sum.s.y, sum.s.z, rate2};
  total_numbers(w, relativity_totals, numbers, 10);
}

/// `force` with what sum_relativity() found.
INLINE Force with_relativity(const local Workspace* w, Force force) {
  return RELATIVITY ? add_forces(force, warp_force(w, relativity_totals, ORDER)) : force;
}

INLINE double horizon_rate2(const local Workspace* w) {
  return RELATIVITY ? w->totals[relativity_totals][item_in_group()][9] : 0;
}

/// Integrates the torque and the power of the terms over a step of h, which has brought the star to `m`.
INLINE void book_relativistic_work(const StepBuffers* buffers, const local Workspace* w, int star, Motion m,
                                   double h) {
  if (!RELATIVITY) return;
  const Force f = warp_force(w, relativity_totals, 4);
  const double mass = body_mass(buffers, star);
  const double4 rate = mass * (double4)(cross(m.x, f.a), dot(m.v, f.a));
  const double4 change = mass * (double4)(cross(m.v, f.a) + cross(m.x, f.j), dot(m.a, f.a) + dot(m.v, f.j));
  global RelativisticWork* work = buffers->relativistic_work + star;
  const double4 part =
      h * (0.5 * (vload4(0, work->rate) + rate) - h * (1.0 / 12) * (change - vload4(0, work->change)));
  if (w->clock.plan.kind == sampling_block) return vstore4(part, 0, work->sampled);
  vstore4(vload4(0, work->done) + part, 0, work->done);
  vstore4(rate, 0, work->rate);
  vstore4(change, 0, work->change);
}
