// What the phases of a block share: the buffers, a group's local memory, and the sums of its warps.
#pragma once
#include "force/all_pairs.cl"
#include "hermite/step_size.cl"

#define TICKS_PER_LONGEST_STEP (1L << last_level)

// The host defines:
//   SUBSYSTEMS  1 if stars may ask to form subsystems
//   TIDES       1 if there may be some while this program runs

/// Whether pairs can be followed along their orbits, in perturbed_pairs.cl.
#define FOLLOWS_PAIRS (TIDES && NEIGHBOURS)

#define AS_MEMBER(Type, name) global Type* name;
#define AS_VALUE(Type, name) , name

typedef struct {
  Parameters p;
  STEP_BUFFERS(AS_MEMBER)
  local int* has_news;  ///< that of the work-group's Workspace
} StepBuffers;

/// A step changes what the clock reads of the Counters through this, so that a small block notices.
INLINE global Counters* news_for_clock(const StepBuffers* buffers) {
  *buffers->has_news = 1;
  return buffers->counters;
}

INLINE bool has_subsystems(const StepBuffers* buffers) { return TIDES && buffers->p.subsystem_count > 0; }

/// What the warps of a group add up for their stars.
enum {
  near_totals,
  pass_totals,
  quadrupole_totals,
  tide_totals,
  distant_tide_totals,
  contact_totals,
  relativity_totals,
  kinds_of_totals
};

typedef struct {
  Clock clock;  ///< whole in the scheduling work-group; the others use only its plan
  union {
    Scratch scratch;
#ifndef SORTS_NO_LISTS
    int list[MOST_NEIGHBOURS];
#else
    int list[1];
#endif
  } warp[WARPS];
  double totals[kinds_of_totals][WARPS][MOST_TERMS];
  int arrivals[level_count], far_population[level_count];
  int deepest_arrival, deepest_far;
  int interrupts, far_step_for_all;
  int has_news;  ///< whether this group has changed those since it read them
  int ticket;
  int is_planned;  ///< whether a small block has planned what follows it
  int small_block_stars[WARPS], small_block_levels[WARPS];
} Workspace;

#define BITS 64

/// Adds up what each warp has on its scratch; after a group barrier warp_force() finds it under `place`.
INLINE void total_scratch(local Workspace* w, int place, const int terms) {
  warp_barrier();
  for (int term = item_in_warp(); term < terms; term += WARP_SIZE) {
    w->totals[place][warp_in_group()][term] = warp_total(&w->warp[warp_in_group()].scratch, term);
  }
  warp_barrier();
}

INLINE void total_sums(local Workspace* w, int place, const Sums* sum, const int order,
                       const bool with_potential) {
  post_sums(&w->warp[warp_in_group()].scratch, sum, order, with_potential);
  total_scratch(w, place, 3 * order / 2 + with_potential);
}

/// For what an item has summed without lanes.
INLINE void total_numbers(local Workspace* w, int place, const double* numbers, const int terms) {
  UNROLLED
  for (int term = 0; term < terms; ++term)
    w->warp[warp_in_group()].scratch.sums_64[term][item_in_warp()] = numbers[term];
  total_scratch(w, place, terms);
}

INLINE void total_vectors(local Workspace* w, int place, Force f, const int order) {
  const double numbers[] = {f.a.x, f.a.y, f.a.z, f.j.x, f.j.y, f.j.z, f.s.x, f.s.y, f.s.z};
  total_numbers(w, place, numbers, 3 * order / 2);
}

/// For the partial sums of one target of the batch, under `pass_totals`.
INLINE void total_partials(const StepBuffers* buffers, local Workspace* w, int target) {
  double sums[SUM_TERMS];
  add_chunks(sums, buffers->partials, target, w->clock.plan.pass.chunks);
  total_numbers(w, pass_totals, sums, SUM_TERMS);
}

#undef BITS

/// Item k of the group goes on with the star of warp k, so that the double-precision work of a group's
/// stars shares one warp.
INLINE Force warp_force(const local Workspace* w, int place, const int order) {
  const local double* total = w->totals[place][item_in_group()];
  const double3 none = 0;
  return (Force){vload3(0, total), order >= 4 ? vload3(1, total) : none,
                 order >= 6 ? vload3(2, total) : none};
}

/// The term that follows the force.
INLINE double warp_extra(const local Workspace* w, int place) {
  return w->totals[place][item_in_group()][3 * ORDER / 2];
}

/// The level of a step of 2^exponent.
INLINE int level_of(const local Plan* plan, int exponent) {
  return clamp(plan->longest_exponent - exponent, 0, (int)collapsed_level);
}

/// Whether the stars of this block stay on their levels.
INLINE bool keeps_levels(const local Plan* plan) {
  return plan->kind != first_forces && plan->kind != ordinary_block;
}

/// For a star of the block whose far step is 2 to this power.
INLINE bool is_far_step_due(const local Plan* plan, int far_exponent) {
  return level_of(plan, far_exponent) >= plan->top_level && plan->kind != recompute_block;
}

/// By active index.
INLINE global int* active_stars(const StepBuffers* buffers) { return buffers->order + buffers->p.off_clock; }

/// INDEXED_SOURCES, from the host, is 1 if any star has no mass or may lose it. It is also 1 with
/// BODY_SOURCES, where the first star of a subsystem is a source for all its members. Otherwise a star's
/// place is its row.
INLINE int source_index_of(const StepBuffers* buffers, int star) {
  return INDEXED_SOURCES ? buffers->source_indices[star] : star;
}
INLINE int star_of_source(const StepBuffers* buffers, int place) {
  return INDEXED_SOURCES ? buffers->source_stars[place] : place;
}

/// The batch of the pass in hand.
INLINE Batch batch_of(const StepBuffers* buffers, Pass pass, int target_list) {
  const int first = target_list + pass.first;
  return (Batch){
      pass,
      buffers->sources,
      (NEIGHBOURS || INDEXED_SOURCES ? buffers->targets : active_stars(buffers)) + first,
      buffers->partials,
      buffers->p.softening2,
      !NEIGHBOURS || buffers->counters->needs_remainders,
      {buffers->searches + first, buffers->found_counts, buffers->found_members, buffers->p.list_capacity}};
}

/// Whether a star at x would leave the others behind, were this above 1.
INLINE double fastness(const Parameters* p, double3 x, double3 v) {
  const double plain = square(v) * p->inverse_fast_speed2;
  return GUIDED ? plain / (1 + p->shear2 * square(x) * p->inverse_fast_speed2) : plain;
}

/// The items of the predict phase: the places of the sources, then the active indices of the block, for its
/// tracers.
INLINE int items_to_predict(const Parameters* p, const local Plan* plan) {
  return p->limits[narrow_pass].tiles * TILE + (INDEXED_SOURCES ? plan->active : 0);
}

/// Each target of a far field has the first probe, and a subsystem all of them; see far_field.cl.
enum { force_probe, pull_probe, first_axis_probe, probes_of_a_target = TIDES ? first_axis_probe + 3 : 1 };

INLINE int items_to_probe(const local Plan* plan) {
  return FIELD_IS_FAR && plan->far_targets > 0 ? plan->active * probes_of_a_target : 0;
}

/// Predicts items `first` to `end`, for the near steps and, if there is a pass, as its sources and targets.
INLINE void predict_stars(const StepBuffers* buffers, const local Plan* plan, int first, int end) {
  const int padded = buffers->p.limits[narrow_pass].tiles * TILE;
  for (int item = first + item_in_group(); item < end; item += GROUP_SIZE) {
    int place = item;
    if (INDEXED_SOURCES && item >= padded) {
      place = source_index_of(buffers, active_stars(buffers)[item - padded]);
      if (!NEIGHBOURS) buffers->targets[item - padded] = place;
      if (place < padded) continue;
    } else if (item >= buffers->p.sources) {
      store_padding(buffers->sources, item);
      continue;
    }
    const int star = star_of_source(buffers, place);
    const Motion m = predict(load_motion(buffers->motion + star), plan->now);
    double mass = NEIGHBOURS ? 0 : m.mass;
    int members = 0;
    for (int member = star; NEIGHBOURS && member >= 0;
         member = BODY_SOURCES ? buffers->links[member].next_member : -1) {
      global Prediction* to = buffers->predictions + member;
      STORE_VECTOR(to->x, m.x);
      STORE_VECTOR(to->v, m.v);
      STORE_VECTOR(to->a, m.a);
      const double own_mass = member == star ? m.mass : buffers->motion[member].mass;
      to->mass = own_mass;
      mass += own_mass;
      members += 1;
    }
    // A heavy star is a neighbour from as far as it pulls like an average one, and a fast one from as far as
    // it takes a usual one to come; both within limits. The orbits about a dominant body need its whole
    // force, but its members must not fill the lists.
    const float heavy = mass * buffers->p.inverse_mean_mass, fast = fastness(&buffers->p, m.x, m.v);
    const float weight = 4 * mass > max(members, 4) * buffers->p.dominant_mass
                             ? 1e12f
                             : clamp(max(min(heavy, 8.0f), fast), 1.0f, 1e4f);
    if (plan->far_targets > 0) store_source(buffers->sources, place, mass, weight, m.x, m.v, m.a);
  }
}
