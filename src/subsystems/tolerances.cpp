#include "subsystems/tolerances.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace tucana {
namespace {

/// It falls from 1 to 0 between these counts of stars.
double fineness_between(std::span<const double> masses, double few, double cluster) {
  if (masses.empty()) return 1;
  std::vector<double> heaviest(std::min(masses.size(), static_cast<std::size_t>(cluster)));
  std::ranges::partial_sort_copy(masses, heaviest, std::greater{});
  double missing = 0.99 * (std::reduce(masses.begin(), masses.end()) - heaviest.front());
  std::size_t count = 1;
  while (missing > 0 && count < heaviest.size()) missing -= heaviest[count++];
  return std::clamp(std::log(cluster / static_cast<double>(count)) / std::log(cluster / few), 0.0, 1.0);
}

}  // namespace

double blend(double cluster, double few, double fineness) {
  return cluster * std::pow(few / cluster, fineness);
}

Tolerances Tolerances::of(double coarseness, double fineness) {
  const auto between = [fineness](double cluster, double few) { return blend(cluster, few, fineness); };
  // Errors shrink with a smaller eta as those of a fourth-order step do, down to rounding. A larger eta would
  // gain little from looser limits.
  const double finer = std::pow(std::min(coarseness, 1.0), 4), rounding = 1e-14;
  const auto limit = [&](double cluster, double few) {
    return std::max(finer * between(cluster, few), rounding);
  };
  return {
      // Nearer than this, the tide is no longer linear across the orbit.
      .clearance = between(6, 100),
      // A parabolic passage at this limit changes the eccentricity vector by about 0.01.
      .slow_tide = limit(1e-3, 1e-7),
      // Averaging leaves out the exchange of energy with a body that passes within an orbit or two.
      .sudden_tide = limit(1e-4, 1e-9),
      // Nearly all bodies pass a soft pair so, and those beyond this limit bring about 2% of its heating.
      .soft_tide = limit(3e-3, 1e-9),
      .circular_share = between(0.01, 1),
      // The device cannot follow a hierarchy through its tides, and on the block clock a hard, fast one would
      // lose far more than by averaging. So it takes tides as strong as those within a secular subsystem.
      .nested_clearance = between(3.6, 100),
      .nested_slow_tide = limit(2e-2, 1e-7),
      .nested_sudden_tide = limit(1e-3, 1e-9),
      // Nearer than this, the pull of the centre of mass is a poor start for that of the two stars.
      .perturbed_clearance = between(2, 100),
      .perturbed_tide = limit(0.2, 1e-9),
      // The estimate of that tide is a few times too high, so this is about the limit for a soft orbit.
      .distant_tide = limit(0.03, 1e-9),
      .ignored_tide = limit(2e-5, 2e-10),
      // It keeps 1 - e at the peaks of Kozai cycles to about 5%.
      .secular = limit(1e-2, 1e-5),
      .countless_secular = limit(1e-2, 1e-2),
      // The mean precession is of first order, and errs by about the turn itself over 2 pi.
      .precession = limit(10, 2e-4),
      // Among a few stars the period must keep its digits too.
      .softening_lengths = between(20, 1e6),
      .regularised_step =
          std::clamp(between(1e-12, 1e-13) * std::pow(coarseness, 8), between(1e-13, 1e-14), 1e-2),
      // Among a few stars this leaves all triples to regularised steps.
      .triple_error = finer * finer * between(1e-8, 1e-20),
      // Among a few stars this is so little that each pair keeps its phase.
      .averaged_tide = limit(1e-3, 1e-13),
      .planetary_step = finer * finer * between(1e-3, 1e-5)};
}

double fineness_of(std::span<const double> masses) { return fineness_between(masses, 16, 48); }

double fineness_of_fast_orbits(std::span<const double> masses) {
  // A small group keeps limits that are a few times tighter than a cluster's, which only passages exceed.
  return std::max(fineness_between(masses, 5, 9), fineness_of(masses) / 5);
}

}  // namespace tucana
