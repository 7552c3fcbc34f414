#pragma once

#include <vector>

#include "analysis/potentials.hpp"

namespace tucana {

/// Which of a cluster's bodies are bound: those that have negative energy in the potential and the frame of
/// the bound ones alone, and that lie within their tidal radius.
struct Boundness {
  std::vector<Body> bodies;    ///< the bound ones
  std::vector<bool> is_bound;  ///< for each of the cluster's bodies
  std::vector<double> energy;  ///< likewise, for a unit of mass; empty if none is bound
  double tidal_radius = 0;     ///< of the bound bodies; infinite without a tide

  /// For each star, whether its body is bound. A star without mass is not.
  std::vector<bool> stars(const Cluster& cluster) const;
};

/// `phi` is from `body_potentials`.
Boundness find_bound(const Cluster& cluster, const std::vector<double>& phi,
                     const PartialPotential& potential_from);

/// The same without a device, by `quick_potential`. `star_potential` is that at each star from all the
/// others.
Boundness find_bound_quickly(const StarTable& stars, const Cluster& cluster,
                             std::span<const double> star_potential, double softening);

/// The same for a snapshot that was read from a file. If it holds no potentials, `quick_potential` gives
/// them.
Boundness find_bound_of_snapshot(const StarTable& stars, const Cluster& cluster, double softening);

}  // namespace tucana
