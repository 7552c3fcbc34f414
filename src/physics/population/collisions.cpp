#include "physics/population/collisions.hpp"

#include "physics/population/columns.hpp"
#include "physics/stellar/collision.hpp"
#include "physics/stellar/single.hpp"

namespace tucana::population {

using namespace stellar;

Vec3 orbital_axis(const StarTable& two) {
  const Vec3 h = cross(two.position[1] - two.position[0], two.velocity[1] - two.velocity[0]);
  return norm(h) > 0 ? h / norm(h) : Vec3{0, 0, 1};
}

void collide(StarTable& stars, std::size_t row, const StarTable& parents, const Prescriptions& prescriptions,
             Update& done) {
  const SolarScale scale(stars.units);
  // The parents catch up with the present. One whose supernova is overdue does not live to see it.
  const auto present = [&](std::size_t i) {
    Single ahead{read_star(parents, i, scale), (parents.evolved_age[i] - parents.age[i]) * scale.years};
    Star last = ahead.star;
    for (History history; ahead.time < 0; last = ahead.star) {
      ahead.step(0, prescriptions, history);
      if (!history.empty()) break;
    }
    return last;
  };
  const Star keeper = present(0), other = present(1);
  const Product merged =
      merge_stars(keeper, other, keeper.mass() + other.mass(), orbital_axis(parents), prescriptions);
  done.history.push_back({.kind = Episode::Kind::merger,
                          .star = keeper.state(),
                          .partner = other.state(),
                          .outcome = merged.star.state(),
                          .kick = merged.recoil});
  Single product{.star = merged.star, .kick = merged.recoil};
  product.evolve_to(0, prescriptions, done.history);
  write_star(stars, row, product.star, product.star.radius(), scale);
  stars.velocity[row] += product.kick / scale.speed;
  done.kicks[row] += product.kick / scale.speed;
}

}  // namespace tucana::population
