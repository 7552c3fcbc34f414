#include "core/sky.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tucana::test {
namespace {

TEST(Sky, AgreesWithAstropy) {
  for (const auto& [place, expected] :
       {std::pair<SkyPlace, Body>{{229.019, -0.121, 21940, -2.7298, -2.654, -58.61},
                                  {0, {7197.0586, 223.6452, 15725.6032}, {-45.68376, -149.92448, -11.32242}}},
        {{6.024, -72.081, 4520, 5.2516, -2.5515, -17.45},
         {0, {-6252.6616, -2594.1453, -3173.9588}, {-75.59688, 164.30430, 46.69955}}},
        {{67.447, 16.948, 47.5, 101.005, -28.490, 39.96},
         {0, {-8166.3241, 0.2878, 3.7948}, {-29.42318, 226.58573, 6.22126}}}}) {
    const Body body = from_sky(place, Units::astronomical());
    EXPECT_LT(norm(body.position - expected.position), 1e-4);
    EXPECT_LT(norm(body.velocity - expected.velocity), 1e-5);
  }
}

TEST(Sky, GoesThereAndBackInAnyUnits) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  const Units units = Units::parse("Msun,kpc,kpc/Gyr");
  for (int trial = 0; trial < 100; ++trial) {
    const Body body{0, 9 * Vec3{normal(random), normal(random), normal(random)},
                    200 * Vec3{normal(random), normal(random), normal(random)}};
    const SkyPlace place = on_sky(body, units);
    EXPECT_TRUE(place.ra >= 0 && place.ra <= 360);
    EXPECT_LT(norm(from_sky(place, units).position - body.position), 1e-13);
    EXPECT_LT(norm(from_sky(place, units).velocity - body.velocity), 1e-11);
  }
}

}  // namespace
}  // namespace tucana::test
