// An external field: a sum of components, each of which may move, turn, grow and fade. Shared by host and
// device; G = 1.
//
// The parts of a component are passed by pointer. NVIDIA's compiler, in the drivers 575 and 580, can hang on
// a loop that passes a struct from global memory by value.
#pragma once
#include "shared/field_path.h"
#include "shared/field_table.h"

#ifdef __cplusplus
#define CHANGING_FIELD 1
#define TABLE_FIELD 1
namespace tucana::shared {
#elif !defined(CHANGING_FIELD)
#define CHANGING_FIELD 0
#define TABLE_FIELD 0
#endif

/// The times between which an amplitude rises or falls. There is no ramp if they are equal.
typedef struct {
  double start, end;
} Ramp;

/// A plain component is a profile that is fixed at the origin, and only `profile` counts, in the caller's
/// units. Any other keeps the units and the clock in which the user gave it, and is converted at each call.
typedef struct {
  FieldProfile profile;  ///< its kind also selects the shape
  int is_plain;
  int moves;   ///< whether the centre follows `path`; otherwise it stays at the path's first coefficient
  int reflex;  ///< whether its pull on the origin is taken off, since the frame is that of a falling galaxy
  int varies;  ///< whether the amplitude changes

  double length_unit, time_unit;  ///< the caller's, in the user's; the latter is negative in a backward run
  double time_start;              ///< the user's time when the caller's is 0

  double angle, spin;  ///< about z: the angle at the user's time 0, and its rate
  Ramp growth, fading;
  double decay_start, decay_time;  ///< of an exponential decay, if the latter is above 0
  GuidingCentreSegment path;       ///< the host keeps it, and a table's piece, up to date
  union {
    TriaxialShape triaxial;
    BarShape bar;
    ArmsShape arms;
    TensorShape tensor;
    TableShape table;
  } shape;
} FieldComponent;

static inline double user_time(const GLOBAL FieldComponent* c, double time) {
  return c->time_start + c->time_unit * time;
}

/// Goes from 0 to 1 by the quintic of Dehnen (2000), whose first two derivatives vanish at both ends.
static inline Jet ramp_at(const GLOBAL Ramp* ramp, double time) {
  const double rate = 1 / (ramp->end - ramp->start), u = fmin(fmax((time - ramp->start) * rate, 0.0), 1.0);
  const double w = u * (1 - u);
  return function_of(JET(u, rate, 0), u * u * u * (10 + u * (6 * u - 15)), 30 * w * w, 60 * w * (1 - 2 * u));
}

static inline Jet amplitude_at(const GLOBAL FieldComponent* c, double time) {
  Jet amplitude = constant_jet(1);
  if (c->growth.end > c->growth.start) amplitude = ramp_at(&c->growth, time);
  if (c->fading.end > c->fading.start) amplitude = mul(amplitude, add_to(-ramp_at(&c->fading, time), 1));
  if (c->decay_time > 0 && time >= c->decay_start)
    amplitude = mul(amplitude, exp_of((-1 / c->decay_time) * JET(time - c->decay_start, 1, 0)));
  return amplitude;
}

static inline JetVector centre_at(const GLOBAL FieldComponent* c, double time) {
  const GLOBAL double* fixed = c->path.coefficient[0];
  if (!c->moves) return jet_vector(VEC3(fixed[0], fixed[1], fixed[2]), VEC3(0, 0, 0), VEC3(0, 0, 0));
  const GuidingCentreMotion centre = guiding_centre_motion(&c->path, time - c->path.start);
  return jet_vector(centre.position, centre.velocity, centre.acceleration);
}

/// A profile as jets. The potential's value is left at 0 unless it is wanted, since it is costly.
static inline FieldJets profile_jets(const GLOBAL FieldProfile* profile, JetVector p, int order,
                                     bool wants_potential) {
  const Vec3 x = values_of(p), v = first_rates_of(p), a = second_rates_of(p);
  const FieldForce f = profile_force(profile, x, v, a, order);
  const FieldJets field = {JET(wants_potential ? profile_potential(profile, x) : 0, -dot(f.acceleration, v),
                               -dot(f.jerk, v) - dot(f.acceleration, a)),
                           jet_vector(f.acceleration, f.jerk, f.snap)};
  return field;
}

static inline FieldJets shape_jets(const GLOBAL FieldComponent* c, double time, JetVector p) {
  if (c->profile.kind == bar_field) return bar_jets(&c->shape.bar, p);
  if (c->profile.kind == arms_field) return arms_jets(&c->shape.arms, p);
  if (c->profile.kind == triaxial_nfw_field) return triaxial_nfw_jets(&c->shape.triaxial, p);
  if (TABLE_FIELD && c->profile.kind == table_field) return table_jets(&c->shape.table, p);
  return tensor_jets(&c->shape.tensor, time, p);
}

/// A component that is not plain, along the path `p`, in the user's units. Order 0 asks for the potential.
static inline FieldJets component_jets(const GLOBAL FieldComponent* c, double time, JetVector p, int order) {
  const JetVector centre = centre_at(c, time), offset = {p.x - centre.x, p.y - centre.y, p.z - centre.z};
  FieldJets field;
  if (c->profile.kind < profile_count) {
    field = profile_jets(&c->profile, offset, order, order == 0 || c->varies);
  } else {
    const JetPhase turn = phase_of(JET(c->angle + c->spin * time, c->spin, 0));
    field = shape_jets(c, time, turned(offset, turn.cosine, -turn.sine));
    field.acceleration = turned(field.acceleration, turn.cosine, turn.sine);
  }
  if (c->reflex) {
    const JetVector origin = {-centre.x, -centre.y, -centre.z};
    const JetVector pull = profile_jets(&c->profile, origin, 6, false).acceleration;
    field.potential += dot_of(pull, p);
    field.acceleration.x -= pull.x;
    field.acceleration.y -= pull.y;
    field.acceleration.z -= pull.z;
  }
  if (c->varies) {
    const Jet amplitude = amplitude_at(c, time);
    field.potential = mul(amplitude, field.potential);
    field.acceleration = scaled_by(amplitude, field.acceleration);
  }
  return field;
}

/// The force of one component on a body at x with velocity v and total acceleration a. Order 2 gives the
/// acceleration, 4 also the jerk and the power, and 6 also the snap.
static inline FieldForce component_force(const GLOBAL FieldComponent* c, double time, Vec3 x, Vec3 v, Vec3 a,
                                         int order) {
  if (!CHANGING_FIELD || c->is_plain) return profile_force(&c->profile, x, v, a, order);
  const double L = c->length_unit, T = c->time_unit, speed_unit = L / T, per_acceleration = T / speed_unit;
  const Vec3 user_v = speed_unit * v, user_a = speed_unit / T * a;
  const FieldJets field = component_jets(c, user_time(c, time), jet_vector(L * x, user_v, user_a), order);
  const Vec3 g = values_of(field.acceleration), jerk = first_rates_of(field.acceleration);
  // The potential changes along the path because the body moves, and because the field does work.
  const double per_power = per_acceleration / speed_unit;
  const FieldForce f = {
      per_acceleration * g, per_acceleration * T * jerk,
      order < 6 ? VEC3(0, 0, 0) : per_acceleration * T * T * second_rates_of(field.acceleration),
      per_power * (rate_of(field.potential) + dot(g, user_v)),
      per_power * T * (second_rate_of(field.potential) + dot(jerk, user_v) + dot(g, user_a))};
  return f;
}

static inline double component_potential(const GLOBAL FieldComponent* c, double time, Vec3 x) {
  if (!CHANGING_FIELD || c->is_plain) return profile_potential(&c->profile, x);
  const Vec3 none = VEC3(0, 0, 0);
  const double speed_unit = c->length_unit / c->time_unit;
  const FieldJets field =
      component_jets(c, user_time(c, time), jet_vector(c->length_unit * x, none, none), 0);
  return value_of(field.potential) / (speed_unit * speed_unit);
}

/// What some components do to a body.
typedef struct {
  FieldForce force;
  Vec3 plain_acceleration;  ///< of the plain ones
  double other_jerks;       ///< the sum of the lengths of the others' jerks
} FieldProbe;

/// For `count` components, as for component_force().
static inline FieldProbe probe_field(const GLOBAL FieldComponent* field, int count, double time, Vec3 x,
                                     Vec3 v, Vec3 a, int order) {
  const Vec3 none = VEC3(0, 0, 0);
  FieldProbe sum = {{none, none, none, 0, 0}, none, 0};
  ROLLED
  for (int k = 0; k < count; ++k) {
    const FieldForce part = component_force(field + k, time, x, v, a, order);
    sum.force.acceleration += part.acceleration;
    sum.force.jerk += part.jerk;
    sum.force.snap += part.snap;
    sum.force.power += part.power;
    sum.force.power_change += part.power_change;
    if (!CHANGING_FIELD || field[k].is_plain) {
      sum.plain_acceleration += part.acceleration;
    } else {
      sum.other_jerks += norm(part.jerk);
    }
  }
  return sum;
}

static inline FieldForce field_sum(const GLOBAL FieldComponent* field, int count, double time, Vec3 x, Vec3 v,
                                   Vec3 a, int order) {
  return probe_field(field, count, time, x, v, a, order).force;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
