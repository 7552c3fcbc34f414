#pragma once

#include <vector>

#include "analysis/potentials.hpp"

namespace tucana {

/// Those of the cluster's bodies that have negative energy in the potential and the frame of the bound ones
/// alone, and that lie within their tidal radius. `phi` is from `body_potentials`.
std::vector<Body> bound_bodies(const Cluster& cluster, const std::vector<double>& phi,
                               const PartialPotential& potential_from);

/// Of the `bound` bodies. Infinite without a tide.
double tidal_radius(const Cluster& cluster, std::span<const Body> bound);

}  // namespace tucana
