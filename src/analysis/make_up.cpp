#include "analysis/make_up.hpp"

#include <algorithm>
#include <map>

namespace tucana {

void MakeUp::add(const ChosenBody& member) {
  ++systems;
  multiples += member.is_multiple ? 1 : 0;
  stars += member.star_masses.size();
  mass += member.mass;
}

MakeUp make_up_of(std::span<const ChosenBody> members) {
  MakeUp sum;
  for (const ChosenBody& member : members) sum.add(member);
  return sum;
}

std::vector<std::vector<ChosenBody>> members_by_bin(std::span<const ChosenBody> members,
                                                    std::span<const Bin> bins, Vec3 centre,
                                                    const ProfileSettings& settings) {
  std::vector<std::vector<ChosenBody>> sorted(bins.size());
  for (const ChosenBody& member : members) {
    const double radius = norm(settings.offset(member.position, centre));
    const auto bin = std::ranges::lower_bound(bins, radius, {}, &Bin::outer);
    if (bin != bins.end() && (radius > bin->inner || bin->inner == 0))
      sorted[bin - bins.begin()].push_back(member);
  }
  return sorted;
}

std::vector<MassBin> mass_function_of(std::span<const ChosenBody> members, std::size_t bins_per_decade) {
  const auto per_decade = static_cast<double>(bins_per_decade);
  const auto bin_of = [&](double mass) {
    return static_cast<int>(std::floor(per_decade * std::log10(mass) + 1e-12));
  };
  std::map<int, MassBin> filled;
  for (const ChosenBody& member : members) {
    for (const double mass : member.star_masses) ++filled[bin_of(mass)].stars;
    filled[bin_of(std::ranges::max(member.star_masses))].primaries.add(member);
  }
  std::vector<MassBin> bins;
  if (filled.empty()) return bins;
  for (int k = filled.begin()->first, last = filled.rbegin()->first; k <= last; ++k) {
    MassBin& bin = bins.emplace_back(filled[k]);
    bin.low = std::pow(10, k / per_decade);
    bin.high = std::pow(10, (k + 1) / per_decade);
  }
  return bins;
}

}  // namespace tucana
