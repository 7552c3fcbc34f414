#pragma once

#include <span>

namespace tucana {

/// The limits of every approximation that a subsystem may make. None depends on the device. The perturbation
/// of a subsystem of mass M and apocentre Q by a mass m at the distance d is gamma = 2 (m / M) (Q / d)^3.
struct Tolerances {
  double clearance = 0;  ///< other bodies must keep this many apocentres away
  /// The greatest gamma under which the tide on a hard orbit is averaged over that orbit.
  double slow_tide = 0;
  double sudden_tide = 0;     ///< the same for a body that passes within 2.4 orbits
  double soft_tide = 0;       ///< the same for a soft orbit, whatever the speed of the body
  double circular_share = 0;  ///< of the slow tide, for an orbit that is nearly circular
  /// These replace the first three for the outermost orbit of a hard, fast hierarchy.
  double nested_clearance = 0, nested_slow_tide = 0, nested_sudden_tide = 0;
  double perturbed_clearance = 0;  ///< bodies with mass must keep this many apocentres from a perturbed pair
  double perturbed_tide = 0;       ///< the greatest gamma under which it stays one body on the block clock
  double distant_tide = 0;         ///< the same for the stars beyond its neighbours
  double ignored_tide = 0;         ///< the greatest gamma that an isolated subsystem leaves out
  /// The greatest share of the forces between nested orbits that the secular equations leave out.
  double secular = 0;
  double countless_secular = 0;  ///< the same for orbits that are too many to follow one by one
  double precession = 0;         ///< the greatest relativistic turn in one orbit that is averaged, in radians
  double softening_lengths = 0;  ///< an averaged orbit keeps so many between its parts
  double regularised_step = 0;   ///< the relative error of a regularised step
  double triple_error = 0;       ///< the relative error of the energies within a HierarchicalTriple
  double averaged_tide = 0;      ///< the greatest gamma under which a direct integration averages a pair
  double planetary_step = 0;     ///< the relative force between planets above which their steps shorten

  /// `coarseness` is eta over its default, and `fineness` comes from fineness_of().
  static Tolerances of(double coarseness, double fineness);
};

/// Orbits with a shorter period than this, in the engine's frame, are too many to follow one by one for long.
constexpr double countless_period = 1e-4;

/// An orbit is fast if its period is shorter than this, in the engine's frame.
constexpr double fast_orbit = 1e-2;

/// How closely the orbits of a system are followed: 1 where a few stars hold all the energy, so that no error
/// averages out, and 0 in a cluster. It counts the stars that hold 99% of the mass beside the heaviest, so
/// tracers and light bodies do not change it.
double fineness_of(std::span<const double> masses);

/// The same for a fast orbit. On the block clock it would lose more energy than averaging does, and a group
/// of ten stars soon forgets its phase. So it takes fewer stars to make a cluster.
double fineness_of_fast_orbits(std::span<const double> masses);

/// From the value for a cluster, at a fineness of 0, to that for a few stars, at 1.
double blend(double cluster, double few, double fineness);

}  // namespace tucana
