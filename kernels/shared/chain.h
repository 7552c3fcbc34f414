// The state of a regularised chain; subsystems/regularised.hpp describes the method. Shared by host and
// device; G = 1.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
#include <subsystems/averaged_pair.hpp>
#include <subsystems/relativity_terms.hpp>
#define MOST_CHAIN_STARS 32
namespace tucana::shared {
#endif

/// A star of a chain, and its link to the next star. The last star's link is unused.
typedef struct {
  double r[3], v[3];  ///< of the next star, as seen from this one
  double ballast;     ///< of the link
  double mass, radius;
  int place;  ///< among the stars as they were given
  int unused;
} ChainStar;

/// A device has room for fewer stars than the host, and its Chain is the start of the host's.
typedef struct {
  double time;
  double binding;  ///< minus the energy, that of the ballast included
  double lost;     ///< what post-Newtonian terms have taken from the Newtonian energy
  double mass, softening2;
  double tolerance;    ///< the relative error of a step
  double offset;       ///< keeps the time running evenly where the potential is weak
  double sigma;        ///< the step to try next
  double pair_forces;  ///< how many have been computed
  int links;           ///< one fewer than the stars
  int can_touch;
  ChainStar stars[MOST_CHAIN_STARS];
#ifdef __cplusplus
  Relativity relativity;
  std::span<AveragedPair> averaged;  ///< those of its stars that are pairs
#endif
} Chain;

/// A stretch of steps between two looks at a chain. It also ends where two stars touch.
typedef struct {
  double end;       ///< the chain's time at which it ends at the latest; it may be infinite
  double enough;    ///< after its first few steps, it ends once it has lasted longer than this
  int steps;        ///< how many it has taken
  int has_stalled;  ///< whether it ended since no step was accurate enough
} Stint;

/// The two stars of a chain that are nearest to touching, among those on a collision course.
typedef struct {
  double time;   ///< in which they close at most half of the gap; 0 if they touch, and infinite for no stars
  int stars[2];  ///< by their places among those given
} ChainContact;

static inline Vec3 link_position(const Chain* chain, int link) { return load_vec3(chain->stars[link].r); }
static inline Vec3 link_velocity(const Chain* chain, int link) { return load_vec3(chain->stars[link].v); }

static inline bool has_reached(const Chain* chain, double end) {
  return fabs(end) < INFINITY && fabs(end - chain->time) <= 0x1p-51 * fabs(end);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
