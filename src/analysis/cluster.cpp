#include "analysis/cluster.hpp"

#include <algorithm>

namespace tucana {

Cluster find_cluster(const StarTable& stars, double softening, const Field& field) {
  Multiples multiples = find_multiples(stars, softening);
  std::vector<Body>& bodies = multiples.bodies;
  const Surroundings surroundings = surroundings_of(stars, field);
  if (const auto core = find_core(bodies, surroundings)) {
    if (!surroundings.tide.empty()) {
      const double reach =
          surroundings.tidal_radius({centre_of_mass(bodies).mass, core->centre, core->velocity});
      std::vector<Body> within = bodies;
      std::erase_if(within, [&](const Body& body) { return norm(body.position - core->centre) > reach; });
      multiples.kT = kT_of(within);
    }
    return {std::move(multiples), true, *core, surroundings};
  }
  if (bodies.empty()) return {std::move(multiples)};

  const Core centre{.centre = centre_of_mass(bodies).position,
                    .velocity = std::ranges::max(bodies, {}, &Body::mass).velocity};
  bodies.clear();
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (stars.mass[row] == 0) continue;
    multiples.body_of_star[row] = bodies.size();
    bodies.push_back(stars.body(row));
  }
  return {std::move(multiples), false, centre, surroundings};
}

}  // namespace tucana
