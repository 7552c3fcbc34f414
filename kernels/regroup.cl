// The host's eyes and hands when it reviews tight groups, between two blocks.
#pragma once
#include "regroup.h"
#include "tides.cl"

/// Lists a star, then its neighbours; or all the others.
KERNEL void sight(Review review, global Sighting* sightings,
                  Parameters parameters STEP_BUFFERS(AS_PARAMETER)) {
  const int focus = review.subject;
  const bool listed = NEIGHBOURS && !review.everyone;
  const int count = listed ? 1 + far[focus].neighbours : parameters.stars;
  for (int k = get_global_id(0); k < count; k += get_global_size(0)) {
    const int star = k == 0   ? focus
                     : listed ? neighbours[(size_t)focus * parameters.list_capacity + k - 1]
                              : k - (k <= focus);
    const Motion m = predict(load_motion(motion + star), review.now);
    const int group = links[star].group;
    const Ellipse orbit = group < 0 ? (Ellipse){0} : predict_ellipse(groups + group, review.now);
    global Sighting* to = sightings + k;
    store3(to->x, m.x);
    store3(to->v, m.v);
    store3(to->e, orbit.e);
    store3(to->j, orbit.j);
    to->wake = group < 0 ? 0 : groups[group].wake;
    to->time = m.time;
    to->star = star;
    to->far_level = NEIGHBOURS ? review.era_exponent - far[star].step_exponent : 0;
    to->sighted = count;
  }
}

/// One work-group for each edit.
KERNEL void edit(Review review, const global Edit* edits, Parameters parameters STEP_BUFFERS(AS_PARAMETER)) {
  const global Edit* edit = edits + get_group_id(0);
  const int star = edit->star, leader = edit->former_leader;
  if (NEIGHBOURS && edit->kind == release_star) {
    const size_t capacity = parameters.list_capacity;
    for (int k = item_in_group(); k < far[leader].neighbours; k += GROUP_SIZE) {
      const int neighbour = neighbours[leader * capacity + k];
      neighbours[star * capacity + k] = neighbour == star ? leader : neighbour;
    }
  }
  if (item_in_group() > 0) return;

  const int vain_level =
      max((int)links[star].vain_level, edit->kind == keep_star ? links[star].asked - 1 : 0);
  links[star] = (Link){edit->group, edit->next_member, 0, edit->patience, vain_level};
  if (edit->kind == keep_star) return;
  store_motion(motion + star,
               (Motion){.x = load3(edit->x), .v = load3(edit->v), .mass = edit->mass, .time = review.now});
  if (CONTACTS) radii[star] = edit->radius;
  if (NEIGHBOURS && PLACES) {
    // A star that is gone is predicted no more, but stays in the lists for a while.
    store3(predictions[star].x, load3(edit->x));
    predictions[star].mass = edit->mass;
  }
  if (edit->group >= 0) groups[edit->group] = edit->record;
  if (!NEIGHBOURS || edit->kind == move_star) return;
  if (edit->kind == release_star) far[star] = far[leader];
  const int far_level = review.era_exponent - far[star].step_exponent;
  atomic_add(counters->far_population + far_level, edit->kind == release_star ? 1 : -1);
}

#if NEIGHBOURS && PLACES
#define BITS 64

/// After a merger. Where a list holds only one of the two stars, a mass has passed between the near and the
/// far force.
KERNEL void bequeath(Review review, Bequest bequest, Parameters parameters STEP_BUFFERS(AS_PARAMETER)) {
  const Motion heir = predict(load_motion(motion + bequest.heir), review.now);
  for (int star = get_global_id(0); star < parameters.stars; star += get_global_size(0)) {
    const global int* list = neighbours + (size_t)star * parameters.list_capacity;
    int leaves_list = 0;
    for (int k = 0; k < far[star].neighbours; ++k)
      leaves_list += (list[k] == bequest.giver) - (list[k] == bequest.heir);
    if (leaves_list == 0) continue;
    const Motion m = predict(load_motion(motion + star), review.now);
    const double3 r = heir.x - m.x;
    if (square(r) <= coincident2(m.x)) continue;
    Sums sum = {0};
    add_pair(&sum, 4, (real)(leaves_list * bequest.mass / LANES), (real)(square(r) + parameters.softening2),
             in_every_lane(r), in_every_lane(heir.v - m.v), in_every_lane(0));
    const double3 a = (double3)(lane_sum(sum.a.x), lane_sum(sum.a.y), lane_sum(sum.a.z));
    const double3 j = (double3)(lane_sum(sum.j.x), lane_sum(sum.j.y), lane_sum(sum.j.z));
    store3(far[star].a, load3(far[star].a) + a - (review.now - far[star].time) * j);
    store3(far[star].j, load3(far[star].j) + j);
  }
}

#undef BITS
#endif
