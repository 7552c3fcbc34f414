#include <gtest/gtest.h>

#include "engine/engine.hpp"
#include "support/devices.hpp"

namespace tucana::test {
namespace {

// The planets take very different steps, so most pauses find the outer one in the middle of a step.
TEST(Glimpse, ShowsEveryStarAtTheTimeOfTheLatestStep) {
  constexpr Vec3 home{1000, 0, 0}, drift{0, 0, 50};
  constexpr std::array radii{1.0, 16.0};
  StarTable stars{.time = 7};
  stars.add(1, home, drift);
  for (const double r : radii) stars.add(1e-12, home + Vec3{r, 0, 0}, drift + Vec3{0, 1 / std::sqrt(r), 0});
  const auto engine = make_engine(shared_device(), stars, {});
  EXPECT_LT(norm(engine->predicted_stars().position[2] - stars.position[2]), 1e-12);

  for (const double time : {8.3, 9.9, 12.1, 17.7}) {
    while (engine->advance(time) != Engine::Pause::reached) continue;
    const Sample predicted_stars = engine->predicted_stars();
    const double t = engine->time() - stars.time;
    for (std::size_t planet = 0; planet < radii.size(); ++planet) {
      const double r = radii[planet], angle = t / std::pow(r, 1.5);
      const Vec3 outward{std::cos(angle), std::sin(angle), 0};
      EXPECT_LT(norm(predicted_stars.position[planet + 1] - (home + t * drift + r * outward)), 1e-3 * r);
      EXPECT_LT(norm(predicted_stars.velocity[planet + 1] - drift - cross({0, 0, 1}, outward) / std::sqrt(r)),
                1e-3);
    }
  }
}

}  // namespace
}  // namespace tucana::test
