// The state of an integration as it lies on the device. Shared by host and device.
//
// Time passes in longest steps, at whose ends all stars are in step. A star on level l takes steps of longest
// step / 2^l. Within a longest step, time is a whole number of ticks of longest step / 2^last_level, which a
// double holds exactly.
#pragma once
#include "shared/field.h"
#include "shared/impulse.h"
#include "shared/pass.h"
#include "shared/post_newtonian_terms.h"
#include "shared/search.h"
#include "shared/subsystem_record.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// A star that cannot go on is put on a level past the last, which stops the clock.
enum { last_level = 52, collapsed_level, not_finite_level, level_count = 56 };

/// A star at its own time, with the time derivatives of its whole acceleration a: jerk, snap and crackle.
typedef struct __attribute__((aligned(16))) {
  double x[3], v[3], a[3], j[3], s[3], c[3];
  double mass;  ///< times G
  double time;  ///< since the longest step began
} StoredMotion;

/// A star at the time of the block.
typedef struct __attribute__((aligned(16))) {
  double x[3], mass, v[3], a[3];
} Prediction;

/// The force on a star from all but its neighbours, at the time of its last far step.
typedef struct __attribute__((aligned(16))) {
  double a[3], j[3], s[3];
  double deferred[3];  ///< the part of a that makes up for the last far step
  double v[3];         ///< of the star
  double time;
  double deferred_time;       ///< for how long that part should act
  double radius, look_ahead;  ///< for the next search
  int step_exponent;          ///< the far step is 2 to this power
  int neighbours;
} FarForce;

/// A star's part in a subsystem.
typedef struct __attribute__((aligned(16))) {
  int subsystem;             ///< whose first star it is, or -1
  int next_member;           ///< or -1
  int asked;                 ///< 0, or one more than the level on which it asked for an interrupt
  short steps_to_interrupt;  ///< short steps left before it asks
  short refused_level;       ///< the deepest on which it has lately asked in vain
} Link;

enum { first_steps_to_interrupt = 128, most_neighbours = 384 };

/// What a tide has added to a star's momentum and, as a fourth number, to its potential energy (see
/// field.cl).
typedef struct {
  double done[4];             ///< until `time`
  double rate[4], change[4];  ///< for a unit mass, and its derivative
  double time;
  double sampled;  ///< the energy from then to the last sample
} TidalWork;

/// What post-Newtonian terms on the block clock have added to a star's angular momentum and, as a fourth
/// number, to its Newtonian energy (see relativity.cl).
typedef struct {
  double done[4];             ///< until its last step
  double rate[4], change[4];  ///< then, and its derivative
  double sampled[4];          ///< from then to the last sample
} RelativisticWork;

/// A far field at a star whose far step is due (see far_field.cl).
typedef struct {
  double rate[4], change[4];  ///< as in TidalWork, and so they begin with the force and the jerk
  double pull, tide[9];       ///< on a subsystem; the tide is stored by columns
  int step_exponent;          ///< of the longest step that the field allows
  int is_near_centre;
} FarField;

/// The outcome of a star's step, which waits here until no other star needs the old state.
typedef struct __attribute__((aligned(16))) {
  StoredMotion motion;
  int star;
  int subsystem;  ///< whose first star it is, or -1
  int rank;       ///< among the stars that arrive on this level
  short level, wanted_level;
} Outcome;

enum Phase { idle_phase, predict_phase, near_phase, sum_phase, finish_phase, commit_phase, phase_count };

enum BlockKind {
  first_forces,  ///< a step of no length, which finds a and j
  /// Sums the forces of the last block's stars again, and leaves their levels. Sixth order needs it after the
  /// first forces, since the snap depends on every star's a; a change of subsystems needs it too.
  recompute_block,
  /// Gives every star a far step now, and leaves all levels: a star has become too fast for the others'
  /// lists.
  far_step_for_all_block,
  ordinary_block,
  sampling_block,  ///< takes all stars to any time, and changes nothing but the outcomes
};

/// A narrow pass is a phase like any other, a wide one has launches of its own, and the host takes one
/// through the tree.
enum PassWay { narrow_pass, wide_pass, tree_pass, pass_ways };

/// The phase in hand: all that a work-group needs to know to do a share of it.
typedef struct __attribute__((aligned(16))) {
  double now;
  double stored_now;  ///< 0 at the end of a longest step
  double sync_time;
  int kind;
  int longest_exponent;
  int active;     ///< the stars of this block are the first so many of `order`
  int top_level;  ///< the longest step that ends now
  int phase;
  int tickets;
  int share;      ///< stars or jobs for each ticket
  int predicted;  ///< whether the block began by predicting all stars
  int far_targets;
  int target_list;  ///< where the targets of the pass begin
  int way;          ///< of the pass
  Pass pass;
} Plan;

enum Status { running, handed_over, reached, check_due, yield, failed, interrupt_due, request_done };

/// What the host wants of a call.
enum Request { take_steps, take_sample, only_recompute };

typedef struct __attribute__((aligned(16))) {
  Plan plan;
  double longest_step;
  double origin;  ///< the present longest step began at origin + longest_steps * longest_step
  Int64 longest_steps, tick;
  Int64 steps, far_steps, blocks;
  double work;           ///< nominal seconds since the last check
  double call_work;      ///< and since the host's call
  int started;           ///< whether the first forces are summed
  int recomputes;        ///< blocks of that kind still to come
  int interrupts;        ///< stars that wait for the host
  int first_interrupt;   ///< one of them, which saves the host a read if it is the only one
  int far_step_for_all;  ///< whether a block of that kind is to come
  int status;
  int call;
  int deepest_level;
  int at_or_below[level_count];  ///< how many stars are on this level or a deeper one
  Int64 phase_calls[phase_count], phase_time[phase_count];
  double pairs[pass_ways];
} Clock;

/// What work-groups change with atomic operations. The gaps keep busy counters in cache lines of their own.
typedef struct {
  int unclaimed_tickets, gap1[63];
  int finished_tickets, gap2[63];
  int groups_come, groups_gone, gap3[62];
  int targets, wants_remainders, interrupts, far_step_for_all, gap4[60];
  int needs_remainders, gap5[63];  ///< what was wanted when the pass began
  int side_jobs, gap6[63];
  int arrivals[level_count];
  int far_population[level_count];
} Counters;

/// Nominal seconds. They pace energy checks and pauses, and must not come from a timer.
typedef struct {
  double block, step, pair, tree, tree_target;
} Costs;

/// Squared relative errors: of a sum of forces, and of the positions in it.
typedef struct {
  double sum2, position2;
} Rounding;

typedef struct {
  // Of the call.
  double until;  ///< for a sample, counted from the beginning of the longest step
  int request;
  int call;  ///< a new number ends the last call's pause
  int timed;
  int keeps_sample;     ///< whether there is room for the far forces and lists of a sample
  int off_clock;        ///< members of subsystems that do not step
  int subsystem_count;  ///< records in use or free
  int had_subsystems;   ///< whether there have been any, and so buffers for impulses and tidal volumes
  int sources;          ///< stars that have mass
  double shear2;        ///< in a field, stars at x may move at this times x^2, squared, and not count as fast
  double field_time;    ///< in which the field about the guiding centre changes
  double field_noise2;  ///< the squared rounding of the field's tide

  // Of the stars.
  int stars;
  int field_components;
  double softening2;
  double encounter_distance;  ///< 0 unless encounters are logged
  PostNewtonian relativity;
  double dominant_mass;  ///< a heavier star is a neighbour of all others
  double least_mass, inverse_mean_mass, greatest_speed, inverse_fast_speed2;

  // Of accuracy: see step_size.cl and tides.cl.
  double eta, far_eta, inverse_energy_scale, keplerian_weight;
  double inverse_dense_radius;  ///< smaller neighbour spheres get shorter far steps
  Rounding rounding;
  double opening_angle;  ///< as in tree.h; 0 if there is no tree
  double far_noise2;     ///< the squared relative error of a far force
  double negligible_energy, rounding_matters, short_step;
  AveragingLimits averaging;
  double kick_arc, kick_tide, passage_step;  ///< of perturbed_pairs.cl; see step_tuning.hpp
  int lone_step_weight;                      ///< of interrupt_criteria.cl
  int leapfrog_level;
  int wanted_neighbours, list_capacity;

  // Of the device.
  int work_groups;       ///< that share a phase
  int most_unpredicted;  ///< a larger block predicts every star once, rather than each neighbour
  PassLimits limits[pass_ways];
  double wide_pairs;       ///< larger passes are wide
  int wide_block;          ///< more near steps at once get a launch of their own
  int least_tree_targets;  ///< of a pass through the tree
  Costs costs;
  double work_between_checks;
  /// If above 0, a check also comes after each span of this length, or each longest step if that is longer.
  double time_between_checks;
} Parameters;

/// A body of mass m, or of the mean mass if that is more, has nothing to do with a subsystem's inside while
/// it is further away than (m times this)^(1/3).
static inline double tidal_volume(const GLOBAL SubsystemRecord* record, const Parameters* p) {
  const double size = 2.2 * record->a, clearance = record->tolerance.tracer_clearance;
  const double disturbing =
      fmax(1 / record->tolerance.sudden, clearance * clearance * clearance * p->inverse_mean_mass);
  return size * size * fmax(record->reduced_mass / p->negligible_energy, size * disturbing);
}

/// X(element type, name) for every buffer of the step kernels.
#define STEP_BUFFERS(X)                                                                     \
  X(Clock, clock)                                                                           \
  X(Counters, counters)                                                                     \
  X(StoredMotion, motion)                                                                   \
  X(int, order)         /* a gap for each star off the clock, then the others by level */   \
  X(int, shortest_step) /* the least exponent of 2 that each star has wanted */             \
  X(Outcome, outcomes)  /* by active index, a star's place in `order` */                    \
  X(Piece, sources)                                                                         \
  X(SumScalar, partials)                                                                    \
  X(Prediction, predictions)                                                                \
  X(FarForce, far)                                                                          \
  X(int, neighbours) /* a list of list_capacity for each star */                            \
  X(int, targets)    /* two lists of places: of this pass, and of those that must repeat */ \
  X(Search, searches)                                                                       \
  X(int, found_counts)                                                                      \
  X(int, found_members)                                                                     \
  X(FarForce, sampled_far) /* as the last sample found it, if that is kept */               \
  X(int, sampled_neighbours)                                                                \
  X(Link, links)                                                                            \
  X(SubsystemRecord, subsystems)                                                            \
  X(SubsystemRecord, subsystem_outcomes)                                                    \
  X(Impulse, impulses)     /* for each star, and then those of a sample */                  \
  X(double, tidal_volumes) /* by star; see tidal_volume() */                                \
  X(int, interrupts)                                                                        \
  X(int, source_indices) /* in `sources`, by star; those with mass come first */            \
  X(int, source_stars)   /* by place */                                                     \
  X(RelativisticWork, relativistic_work)                                                    \
  X(double, radii)                                                                          \
  X(FieldComponent, field)                                                                  \
  X(FarField, far_fields) /* by active index */                                             \
  X(GuidingCentreSegment, guiding_centre)                                                   \
  X(TidalWork, tidal_work)

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
