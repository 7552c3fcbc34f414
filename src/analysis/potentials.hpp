#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/cluster.hpp"

namespace tucana {

/// The potential at x from the `sources`, with G = 1. The source at the place `own` is left out.
double potential_at(Vec3 x, std::span<const Body> sources, double softening,
                    std::size_t own = Multiples::no_body);

/// Returns the potential at each of the cluster's bodies from the stars of all other bodies. `star_potential`
/// is that at each star from all other stars.
std::vector<double> body_potentials(const StarTable& stars, const Cluster& cluster,
                                    std::span<const double> star_potential, double softening);

/// The potential at each of a cluster's bodies from those of them that are listed, a body's own left out.
/// It refers to the cluster, which must outlive it.
using PartialPotential = std::function<std::vector<double>(std::span<const std::size_t> sources)>;

/// The potential at each star from all the others.
using DeviceSum = std::function<std::vector<double>(const StarTable& stars)>;

/// Sums every pair: on the host while they are few, else through `sum`, which must use the same softening.
PartialPotential potential_of_points(const Cluster& cluster, const Units& units, double softening,
                                     DeviceSum sum);

/// Spreads each source over a sphere about the cluster's centre, and so sums no pairs.
PartialPotential potential_of_shells(const Cluster& cluster, const Units& units, double softening);

/// Sums over points in a small cluster and over shells in a large one, in microseconds a body and with no
/// device.
PartialPotential quick_potential(const Cluster& cluster, const Units& units, double softening);

/// The column "Potential" that a run stored in a snapshot. Empty if there is none, or if sums at a few stars
/// show that it is not of these stars and this softening.
std::span<const double> stored_potential(const StarTable& stars, double softening);

}  // namespace tucana
