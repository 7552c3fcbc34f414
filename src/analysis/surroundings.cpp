#include "analysis/surroundings.hpp"

#include <numeric>

#include "core/median.hpp"

namespace tucana {

Surroundings surroundings_of(const StarTable& stars, const Field& field, double least_share) {
  if (field.empty()) return {};
  const double G = stars.units.gravitational_constant();
  const Vec3 middle = median(stars.position);
  const double radius = median_distance(stars.position, middle);
  const double own_pull = G * std::reduce(stars.mass.begin(), stars.mass.end()) / (radius * radius);
  const bool central =
      norm(middle) < radius && own_pull >= least_share * norm(field.acceleration({radius, 0, 0}));
  return central ? Surroundings{.well = field, .G = G} : Surroundings{.tide = field, .G = G};
}

}  // namespace tucana
