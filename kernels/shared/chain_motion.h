// A regularised chain from step to step: the length of a step, the order of the stars, their ballast and
// their contacts. Shared by host and device.
#pragma once
#include "shared/chain_step.h"
#include "shared/contact.h"

#ifdef __cplusplus
#include <subsystems/relativity.hpp>
namespace tucana::shared {
#endif

enum { most_failed_steps = 200, most_steps_of_stint = 32 };

static inline void set_ballast(Chain* chain, int link, double ballast) {
  ChainStar* star = &chain->stars[link];
  if (ballast == star->ballast) return;
  const Vec3 r = link_position(chain, link), v = link_velocity(chain, link);
  const double mass = star[0].mass + star[1].mass;
  chain->binding += (ballast - star->ballast) * (mass / sqrt(dot(r, r) + chain->softening2) - dot(v, v) / 2);
  star->ballast = ballast;
}

/// By how much the reduced mass of a link falls short of a ten-thousandth of the whole mass.
static inline double missing_mass(const Chain* chain, int link) {
  const double one = chain->stars[link].mass, other = chain->stars[link + 1].mass;
  return one + other > 0 ? 1e-4 * chain->mass - one * other / (one + other) : 0;
}

/// Ballast makes up the missing mass of each link that is mostly under its own force.
static inline void trim_ballast(Chain* chain) {
  const int n = chain->links;
  int k = 0;
  while (k < n && missing_mass(chain, k) <= 0) ++k;
  if (k == n) return;
  ChainCopies copies;
  start_copies(chain, n, &copies);
  find_forces(chain, n, &copies);
  count_forces(chain, 1);
  for (; k < n; ++k) {
    if (missing_mass(chain, k) <= 0) continue;
    const bool is_ruled_by_own = norm(in_lane(own_acceleration(chain, &copies, k), 0)) >=
                                 norm(in_lane(perturbation(chain, n, &copies, k), 0));
    set_ballast(chain, k, is_ruled_by_own ? missing_mass(chain, k) : 0);
  }
}

/// Returns dt / d sigma.
CHAIN_HOT double time_rate(Chain* chain) {
  ChainCopies copies;
  start_copies(chain, chain->links, &copies);
  count_forces(chain, 1);
  return 1 / (IN_LANE(find_forces(chain, chain->links, &copies), 0) + chain->offset);
}

/// Whether two stars have come much closer than the links at either of them.
static inline bool is_tangled(const Chain* chain) {
  for (int i = 0; i + 1 < chain->links; ++i) {
    const Vec3 first = link_position(chain, i);
    Vec3 r = first;
    for (int k = i + 1; k < chain->links; ++k) {
      const Vec3 last = link_position(chain, k);
      r += last;
      if (16 * dot(r, r) < greater_of(dot(first, first), dot(last, last))) return true;
    }
  }
  return false;
}

/// The position or velocity of one star as seen from another. Stars that are not yet linked hold their own
/// coordinates in place of their links.
static inline Vec3 between_stars(const Chain* chain, bool is_linked, int from, int to, bool of_velocity) {
  if (!is_linked) {
    return of_velocity ? link_velocity(chain, to) - link_velocity(chain, from)
                       : link_position(chain, to) - link_position(chain, from);
  }
  Vec3 sum = VEC3(0, 0, 0);
  for (int k = from < to ? from : to; k < (from < to ? to : from); ++k)
    sum += of_velocity ? link_velocity(chain, k) : link_position(chain, k);
  return from < to ? sum : -sum;
}

static inline double star_distance(const Chain* chain, bool is_linked, int from, int to) {
  return norm(between_stars(chain, is_linked, from, to, false));
}

/// Starts from the closest pair, and adds at either end the star that is nearest to it.
static inline void rechain(Chain* chain, bool is_linked) {
  const int n = chain->links;
  int order[2 * MOST_CHAIN_STARS];  // the new chain grows from the middle
  int front = n, back = n + 1;
  order[front] = 0;
  order[back] = 1;
  for (int i = 0; i <= n; ++i) {
    for (int k = 0; k < i; ++k) {
      if (star_distance(chain, is_linked, k, i) <
          star_distance(chain, is_linked, order[front], order[back])) {
        order[front] = k;
        order[back] = i;
      }
    }
  }
  for (unsigned taken = 1U << order[front] | 1U << order[back]; back - front < n;) {
    int next = -1;
    double to_front = 0, to_back = 0;
    for (int i = 0; i <= n; ++i) {
      if ((taken >> i & 1) != 0) continue;
      const double one = star_distance(chain, is_linked, order[front], i);
      const double other = star_distance(chain, is_linked, order[back], i);
      if (next >= 0 && !(lesser_of(one, other) < lesser_of(to_front, to_back))) continue;
      next = i;
      to_front = one;
      to_back = other;
    }
    order[to_front < to_back ? --front : ++back] = next;
    taken |= 1U << next;
  }

  for (int k = 0; k < n; ++k) set_ballast(chain, k, 0);
  ChainStar stars[MOST_CHAIN_STARS];
  for (int k = 0; k <= n; ++k) {
    const int from = order[front + k], to = k < n ? order[front + k + 1] : from;
    stars[k] = chain->stars[from];
    store_vec3(stars[k].r, between_stars(chain, is_linked, from, to, false));
    store_vec3(stars[k].v, between_stars(chain, is_linked, from, to, true));
  }
  for (int k = 0; k <= n; ++k) chain->stars[k] = stars[k];
}

/// Makes the change, and mends the order of the stars and their ballast.
static inline void accept_step(Chain* chain, const ChainChange* change) {
  chain->time += change->of[change_of_time];
  chain->binding += change->of[change_of_binding];
  chain->lost += change->of[change_of_lost];
  for (int k = 0; k < chain->links; ++k) {
    store_vec3(chain->stars[k].r, link_position(chain, k) + link_change(change, k));
    store_vec3(chain->stars[k].v, link_velocity(chain, k) + link_change(change, chain->links + k));
  }
#ifdef __cplusplus
  for (int p = 0, k = 2 * chain->links; p < averaged_count(chain); ++p, k += 2) {
    Orbit& orbit = chain->averaged[p].pair.orbit;
    orbit.reshape({orbit.ellipse.e + link_change(change, k), orbit.ellipse.j + link_change(change, k + 1)});
  }
#endif
  if (is_tangled(chain)) rechain(chain, true);
  trim_ballast(chain);
}

/// The attempts at one step. It starts as zeros, and is ready for the next step after a success.
typedef struct {
  int failures;
  double span, rate;  ///< how long the next attempt may last, and dt / d sigma
} StepAttempts;

static inline bool has_stalled(const StepAttempts* attempts) {
  return attempts->failures > most_failed_steps;
}

/// Attempts a step towards the time `end`, which may be infinite, that lasts about `longest` at most. Returns
/// true if the step was taken.
static inline bool attempt_step(Chain* chain, StepAttempts* attempts, double end, double longest) {
  // Near the end this is Newton's method, which may overshoot and come back.
  const double left = end - chain->time;
  if (attempts->failures++ == 0) {
    attempts->span = lesser_of(fabs(left), longest);
    attempts->rate = attempts->span < INFINITY ? time_rate(chain) : 1;  // an endless span needs none
  }
  const double sigma = copysign(lesser_of(chain->sigma, attempts->span / attempts->rate), left);
  ChainChange change;
  if (!try_step(chain, sigma, &change)) return false;
  const double time = change.of[change_of_time];
  if (!(time != 0 && fabs(time) < 1.5 * fabs(left))) {
    attempts->span = fabs(sigma * attempts->rate) / 2;
    return false;
  }
  accept_step(chain, &change);
  attempts->failures = 0;
  return true;
}

/// It looks at the Kepler orbit of every pair of stars.
static inline ChainContact next_contact(const Chain* chain) {
  ChainContact next = {INFINITY, {0, 0}};
  for (int i = 0; chain->can_touch != 0 && i < chain->links; ++i) {
    Vec3 r = VEC3(0, 0, 0), v = r;
    for (int k = i + 1; k <= chain->links; ++k) {
      r += link_position(chain, k - 1);
      v += link_velocity(chain, k - 1);
      const ChainStar *one = &chain->stars[i], *other = &chain->stars[k];
      if (one->mass + other->mass == 0) continue;
#ifdef __cplusplus
      const double R =
          contact_distance(one->mass, one->radius, other->mass, other->radius, chain->relativity);
      const double mass = softened_mass(one->mass + other->mass, r, chain->softening2);
#else
      // A device gets no chain with relativity or softening.
      const double R = one->radius + other->radius, mass = one->mass + other->mass;
#endif
      if (!on_collision_course(r, v, mass, R)) continue;
      const double time = dot(r, r) < 1.001 * R * R ? 0 : time_before_contact(r, v, mass, R);
      if (!(time < next.time)) continue;
      next.time = time;
      next.stars[0] = one->place;
      next.stars[1] = other->place;
    }
  }
  return next;
}

/// Its steps shorten so that they end where two stars touch. It is one loop over attempts, so that on a
/// device no chain waits while another repeats a step.
static inline void run_stint(Chain* chain, Stint* stint) {
  const double start = chain->time;
  StepAttempts attempts = {0, 0, 0};
  while (stint->steps < most_steps_of_stint && !has_reached(chain, stint->end) && !has_stalled(&attempts)) {
    const double before_contact = next_contact(chain).time;
    if (before_contact == 0 || (stint->steps > 3 && chain->time - start > stint->enough)) break;
    stint->steps += attempt_step(chain, &attempts, stint->end, before_contact) ? 1 : 0;
  }
  stint->has_stalled = has_stalled(&attempts) ? 1 : 0;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
