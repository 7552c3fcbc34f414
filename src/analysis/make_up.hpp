#pragma once

#include <span>
#include <vector>

#include "analysis/profile.hpp"
#include "analysis/selection.hpp"

/// Which stars a cluster is made of, and where: mass functions, binary fractions and segregation.
namespace tucana {

/// The counts of some of a cluster's members.
struct MakeUp {
  std::size_t systems = 0, multiples = 0, stars = 0;
  double mass = 0;

  void add(const ChosenBody& member);
  double mean_star_mass() const { return mass / static_cast<double>(stars); }
  /// The share of the systems that have more than one star.
  double binary_fraction() const { return static_cast<double>(multiples) / static_cast<double>(systems); }
};

MakeUp make_up_of(std::span<const ChosenBody> members);

/// The members in each of the bins, which are from `radial_profile` with the same centre and settings.
std::vector<std::vector<ChosenBody>> members_by_bin(std::span<const ChosenBody> members,
                                                    std::span<const Bin> bins, Vec3 centre,
                                                    const ProfileSettings& settings);

struct MassBin {
  double low = 0, high = 0;
  std::size_t stars = 0;
  MakeUp primaries;  ///< the members whose heaviest chosen star is in the bin
};

/// Bins from the lightest star to the heaviest. Their edges are at the powers of 10^(1 / bins_per_decade),
/// and so are the same for every snapshot. A star on an edge belongs to the bin above.
std::vector<MassBin> mass_function_of(std::span<const ChosenBody> members, std::size_t bins_per_decade);

}  // namespace tucana
