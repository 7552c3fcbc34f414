#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/cluster.hpp"

namespace tucana {

/// The potential at each of a cluster's bodies from those of them that are listed, a body's own left out.
using PartialPotential = std::function<std::vector<double>(std::span<const std::size_t> sources)>;

/// Which of the cluster's bodies have negative energy in the potential and the frame of the bound ones
/// alone. `star_potential` is that at each star from all the others.
std::vector<bool> find_bound(const Particles& stars, const Cluster& cluster,
                             std::span<const double> star_potential, double softening,
                             const PartialPotential& potential_from);

/// Spreads each source over a sphere about the cluster's centre, and so sums no pairs.
PartialPotential potential_of_shells(const Cluster& cluster, double G, double softening);

/// The bodies that are marked.
std::vector<Body> marked(std::span<const Body> bodies, const std::vector<bool>& marks);

}  // namespace tucana
