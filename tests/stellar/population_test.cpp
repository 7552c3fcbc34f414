// Stellar evolution on a table of stars, with no dynamics between the updates.

#include "analysis/multiples.hpp"
#include "core/errors.hpp"
#include "physics/population/birth.hpp"
#include "physics/population/columns.hpp"
#include "physics/population/schedule.hpp"
#include "physics/population/update.hpp"
#include "stellar/reference.hpp"
#include "support/errors.hpp"

namespace tucana::population {
namespace {

using namespace stellar;

const SolarScale scale(Units::astronomical());
constexpr Prescriptions as_in_cosmic{.kicks = Prescriptions::Kicks::none, .swallowed_share = 0};

StarTable far_apart(std::initializer_list<double> masses) {
  StarTable stars{.units = Units::astronomical()};
  for (const double mass : masses) stars.add(mass, {100 * static_cast<double>(stars.size()), 0, 0}, {});
  return stars;
}

/// Puts a body on an orbit about the centre of mass of the rows so far. `a` is in Rsun.
void add_companion(StarTable& stars, double mass, const KeplerOrbit& orbit) {
  const Body host = centre_of_mass(stars.bodies());
  const Motion motion = orbit.motion(host.mass + mass);
  stars.add(mass, host.position + motion.r / scale.Rsun, host.velocity + motion.v / scale.speed);
}

Pair orbit_of(const Body& one, const Body& other) {
  return bound_orbit(one, other, Units::astronomical().gravitational_constant(), 0).value_or(Pair{});
}

/// Returns the number of updates that it took.
int evolve(StarTable& stars, double span_in_Myr, const BirthDefaults& birth = {}) {
  give_birth(stars, birth);
  update(stars, never, as_in_cosmic);
  int updates = 0;
  for (double left = span_in_Myr * Myr / scale.years; left > 0; ++updates) {
    const double dt = time_to_next_update(stars);
    for (double& age : stars.age) age += min(dt, left);
    if (dt < left) update(stars, dt, as_in_cosmic);
    left -= dt;
  }
  update_surfaces(stars);
  return updates;
}

TEST(Population, NamedBinariesEndAsTheyDoInOneGo) {
  for (const ReferenceRow& row : reference("binaries.csv")) {
    SCOPED_TRACE(row.line);
    StarTable stars = far_apart({row["m1"]});
    const double M = row["m1"] + row["m2"];
    const KeplerOrbit orbit{cbrt(G * M * square(row["period"] / 365.25 / (2 * pi))), row["e"], 2.4};
    add_companion(stars, row["m2"], orbit);
    EXPECT_LT(evolve(stars, row["age"], {.metallicity = row["z"]}), 1500);

    Binary pair(Star::newborn(1, Type::main_sequence, row["m1"], row["z"]),
                Star::newborn(2, Type::main_sequence, row["m2"], row["z"]), orbit);
    History history;
    pair.evolve_to(row["age"] * Myr, as_in_cosmic, history);
    for (const int i : {0, 1}) {
      EXPECT_EQ(stars.type[i], number(pair.star(i).type()));
      EXPECT_WITHIN(stars.mass[i], pair.star(i).mass(), 0.02);
    }
    if (const auto& last = pair.orbit()) {
      EXPECT_WITHIN(orbit_of(stars.body(0), stars.body(1)).a * scale.Rsun, last->a, 0.04);
    }
  }
}

TEST(Population, WindsWidenOuterOrbitsAndThoseOfPlanets) {
  constexpr double au = 215;
  StarTable stars = far_apart({3});
  add_companion(stars, 1e-3, {.a = 20 * au, .e = 0.1, .mean_anomaly = 1});
  add_companion(stars, 0, {.a = 30 * au, .e = 0.2, .mean_anomaly = 4});
  add_companion(stars, 0.5, {.a = 150 * au, .mean_anomaly = 2});
  add_companion(stars, 0.7, {.a = 600 * au, .e = 0.1, .mean_anomaly = 5});
  const auto orbits = [&] {
    const Body inner = centre_of_mass(std::array{stars.body(0), stars.body(3)});
    return std::array{orbit_of(stars.body(0), stars.body(1)), orbit_of(stars.body(0), stars.body(2)),
                      orbit_of(stars.body(0), stars.body(3)), orbit_of(inner, stars.body(4))};
  };
  const auto before = orbits();
  evolve(stars, 600);
  ASSERT_EQ(stars.type[0], 11);
  const auto after = orbits();
  for (std::size_t k = 0; k < after.size(); ++k) {
    EXPECT_WITHIN(after[k].a * (after[k].m1 + after[k].m2), before[k].a * (before[k].m1 + before[k].m2), 0.01)
        << k;
    EXPECT_NEAR(after[k].e, before[k].e, 1e-3) << k;
  }
}

TEST(Population, StarsMayBeGivenAnAgeOrAType) {
  StarTable aged = far_apart({1, 3, 5}), in_one_go = aged;
  evolve(in_one_go, 200);
  evolve(aged, 150, {.age = 50 * Myr / scale.years});
  EXPECT_EQ(aged.type, (std::vector<double>{1, 1, 11}));
  for (const int i : {0, 1, 2}) {
    EXPECT_WITHIN(aged.mass[i], in_one_go.mass[i], 1e-3);
    EXPECT_WITHIN(aged.radius[i], in_one_go.radius[i], 1e-3);
  }

  StarTable typed = far_apart({1e6, 1.4, 0.6, 2, 1.5, 4});
  typed.type = {14, 13, 11, 7, 3, 4};
  const StarTable given = typed;
  evolve(typed, 0);
  EXPECT_EQ(typed.type, given.type);
  EXPECT_EQ(typed.mass, given.mass);
  EXPECT_WITHIN(typed.radius[0] * si::parsec, 2.953e9, 1e-3);
}

TEST(Population, AnInitialMassSetsTheTrack) {
  StarTable stars = far_apart({0.75, 2.9});
  stars.initial_mass = {3, 3};
  stars.age = {1477 * Myr / scale.years, 430 * Myr / scale.years};
  evolve(stars, 0);
  EXPECT_EQ(stars.type, (std::vector<double>{11, 4}));
  EXPECT_EQ(stars.mass, (std::vector{0.75, 2.9}));
  EXPECT_WITHIN(stars.track_age[0], 1000, 0.01);
}

TEST(Population, ImpossibleStarsAreRefused) {
  const auto birth_with = [](std::vector<double> StarTable::*column, double value) {
    StarTable stars = far_apart({1, 20});
    stars.*column = {column == &StarTable::metallicity ? 0.02 : 1, value};
    give_birth(stars, {});
  };
  EXPECT_ERROR(InputError, birth_with(&StarTable::metallicity, 0.05), "star 2: the metallicity is 0.05");
  EXPECT_ERROR(InputError, birth_with(&StarTable::metallicity, 0), "star 2: the metallicity is 0,");
  EXPECT_ERROR(InputError, birth_with(&StarTable::type, 16), "star 2: there is no stellar type 16");
  EXPECT_ERROR(InputError, birth_with(&StarTable::type, 11), "star 2: type 11 is at most 1.44 Msun");
  EXPECT_ERROR(InputError, birth_with(&StarTable::type, 6), "never has the type 6");
  EXPECT_ERROR(InputError, birth_with(&StarTable::kerr_spin, 2), "spin is at most 1");
}

}  // namespace
}  // namespace tucana::population
