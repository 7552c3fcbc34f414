// Encounters and backward runs, against the closed forms of a hyperbola.
#include <gmock/gmock.h>

#include "engine/harness.hpp"
#include "support/clusters.hpp"

namespace tucana::test {
namespace {

constexpr double pair_mass = 0.01, pericentre = 2e-4, eccentricity = 3;

/// Adds two stars on a hyperbola about `centre`, and returns the time to their pericentre.
double add_flyby(StarTable& stars, Vec3 centre) {
  const double a = pericentre / (eccentricity - 1), F = -3.5, n = std::sqrt(pair_mass / cube(a));
  const double root = std::sqrt(eccentricity * eccentricity - 1),
               rate = n / (eccentricity * std::cosh(F) - 1);
  const Vec3 r = a * Vec3{eccentricity - std::cosh(F), root * std::sinh(F), 0};
  const Vec3 v = a * rate * Vec3{-std::sinh(F), root * std::cosh(F), 0};
  stars.add(0.7 * pair_mass, centre - 0.3 * r, -0.3 * v);
  stars.add(0.3 * pair_mass, centre + 0.7 * r, 0.7 * v);
  return (F - eccentricity * std::sinh(F)) / n;
}

std::vector<Event> encounters(Method method, const StarTable& stars, double distance, double until) {
  method.settings.encounter_distance = distance;
  const auto engine = method.start(stars);
  advance_to(*engine, until);
  std::vector<Event> events = engine->take_events();
  std::erase_if(events, [](const Event& event) { return event.kind != Event::Kind::encounter; });
  return events;
}

TEST(Encounters, FlybyHasItsPericentreAloneAndInACluster) {
  for (const std::size_t others : {0, 200}) {
    SCOPED_TRACE(others);
    const Method& method = others > 0 ? method::split6 : method::direct6;
    StarTable stars = others > 0 ? model({.n = others}) : StarTable();
    const double time = add_flyby(stars, {0.3, 0.2, 0.1});
    EXPECT_THAT(encounters(method, stars, 0.99 * pericentre, 3 * time), testing::IsEmpty());
    const std::vector<Event> events = encounters(method, stars, 1.01 * pericentre, 3 * time);
    ASSERT_FALSE(events.empty());
    for (const Event& event : events) {
      EXPECT_THAT(event.ids(), testing::ElementsAre(others + 1, others + 2));
      EXPECT_NEAR(event.time / time, 1, 1e-5);
      EXPECT_NEAR(event.distance / pericentre, 1, 1e-4);
      EXPECT_NEAR(event.speed / std::sqrt(pair_mass * (1 + eccentricity) / pericentre), 1, 1e-4);
    }
  }
}

TEST(Encounters, TightBinaryPassesAsOneBodyAndNeverMeetsItself) {
  StarTable flyby, stars;
  const double time = add_flyby(flyby, {});
  add_binary(stars, 0.4 * pair_mass, 0.3 * pair_mass, pericentre / 50, 0.3, flyby.position[0],
             flyby.velocity[0]);
  stars.add(flyby.mass[1], flyby.position[1], flyby.velocity[1]);
  const std::vector<Event> events = encounters(method::direct6, stars, 2 * pericentre, 2 * time);
  ASSERT_FALSE(events.empty());
  for (const Event& event : events) {
    EXPECT_THAT(event.ids(), testing::ElementsAre(1, 3, 2));
    EXPECT_NEAR(event.time / time, 1, 1e-3);
    EXPECT_NEAR(event.distance / pericentre, 1, 1e-3);
  }
}

TEST(Backwards, ClusterReturnsToItsStart) {
  StarTable stars = model({.n = 64});
  add_binary(stars, 0.01, 0.01, 1e-4, 0.5, {0.4, 0, 0}, {0, 0.3, 0});
  StarTable later = moved(stars, evolve(method::direct6, stars, 0.25));
  later.time = 0.25;
  Method reversed = method::direct6;
  reversed.settings.backwards = true;
  const Sample back = evolve(reversed, later, 0);
  EXPECT_GT(greatest_distance(later.position, stars.position), 0.1);
  EXPECT_LT(greatest_distance(back.position, stars.position), 1e-5);
}

}  // namespace
}  // namespace tucana::test
