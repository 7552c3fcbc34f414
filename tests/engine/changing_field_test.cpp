// Stars in fields that move, turn, grow and fade.

#include "core/guiding_centre.hpp"
#include "engine/features.hpp"
#include "support/reference_orbits.hpp"
#include "support/tables.hpp"

namespace tucana::test {
namespace {

TEST(InChangingField, StarsFarFromTheGuidingCentreFollowGalpy) {
  for (const ReferenceOrbit& orbit : reference_orbits) {
    // The frame follows the three other tracers, so the device alone finds the first one's orbit.
    StarTable stars{.units = Units::astronomical()};
    stars.add(0, orbit.start.position, orbit.start.velocity);
    for (const double x : {-900.0, 0.0, 900.0}) stars.add(0, {x, 15'000, 0}, {-200, 0, 0});
    const double end = parse_quantity("500Myr", Dimension::time, stars.units);
    const Sample last = evolve(with_field(method::direct6, orbit.field, stars.units), stars, end);
    EXPECT_LT(norm(last.position[0] - orbit.later.position), 0.01) << orbit.field;
    EXPECT_LT(norm(last.velocity[0] - orbit.later.velocity), 1e-3) << orbit.field;
  }
}

TEST(InChangingField, IsSeenAtTheTrueTimeInABackwardRun) {
  for (const ReferenceOrbit& orbit : reference_orbits) {
    StarTable star{.units = Units::astronomical()};
    star.add(0, orbit.start.position, orbit.start.velocity);
    Method method = with_field(method::direct6, orbit.field, star.units);
    method.settings.backwards = true;
    const Sample last = evolve(method, star, parse_quantity("-500Myr", Dimension::time, star.units));
    EXPECT_LT(norm(last.position[0] - orbit.earlier.position), 0.01) << orbit.field;
  }
}

TEST(InChangingField, IsSeenAtTheStarsOwnTime) {
  const ReferenceOrbit& orbit = reference_orbits[3];
  StarTable star{.units = Units::astronomical()};
  star.time = -parse_quantity("500Myr", Dimension::time, star.units);
  star.add(0, orbit.earlier.position, orbit.earlier.velocity);
  const Sample last = evolve(with_field(method::direct6, orbit.field, star.units), star, 0);
  EXPECT_LT(norm(last.position[0] - orbit.start.position), 0.01);
}

TEST(InChangingField, ItsWorkOnAClusterInOrbitIsBooked) {
  const StarTable stars = shifted(model({.n = 200}), {30, 0, 0}, {-4, 12, 3});
  for (const char* change : {"bar:strength=40,radius=12,spin=0.6,angle=1rad,grow=0.5..2",
                             "bar:strength=10,radius=29,spin=0.6,angle=1rad",
                             "plummer:mass=300,scale=3,x=20,y=20,vx=6,vy=-2,reflex=yes"}) {
    const History run(with_field(method::split6, std::string("plummer:mass=1e4,scale=10\n") + change), stars,
                      3);
    // The tide does ten times the work that it takes to tear the cluster apart.
    EXPECT_GT(std::abs(run.last.tidal_energy), 2.5);
    EXPECT_LT(std::abs(run.energy_change() / run.last.tidal_energy), 2e-6) << change;
  }
}

TEST(InChangingField, TheWorkOfGasThatOrbitsWithTheClusterIsBooked) {
  const StarTable stars = shifted(model({.n = 200, .virial_ratio = 0.9}), {300, 0, 0}, {0, 57, 0});
  for (const char* change : {"decay=0.05,delay=0.3", "fade=0.3..0.4"}) {
    const History run(
        with_field(method::split6,
                   std::string("point:mass=1e6\nplummer:mass=1,scale=0.6,x=300,vy=57,") + change),
        stars, 1);
    EXPECT_LT(std::abs(run.energy_change()) / 0.25, 4e-6) << change;
  }
}

TEST(InChangingField, TablesGiveTheDeviceTheForcesOfTheirOriginals) {
  const std::string disc = "miyamoto-nagai:mass=1e4,a=10,b=2", halo = "nfw:mass=2e4,scale=20,y-ratio=0.9";
  const std::string turning = ",spin=0.3,angle=1rad";
  const std::string tables =
      table_of(Field::parse(disc, {}), 1, 100) + '\n' + table_of(Field::parse(halo, {}), 1, 100) + turning;
  StarTable stars = shifted(model({.n = 20}), {30, 0, 0}, {-4, 18, 3});
  stars.add(1e-12, {0, 20, 1}, {-25, 0, 4});
  stars.add(1e-12, {0, 0, 90}, {0, 0, 60});  // It leaves along the axis, to twice the tables' radius.
  const History run(with_field(method::direct6, tables), stars, 2);
  const Field original = Field::parse(disc + '\n' + halo + turning, {});
  const auto miss = [&](std::size_t i) {
    return norm(run.last.position[i] - follow_orbit(original, stars.body(i), 2).position);
  };
  // The cluster's own pull moves the first by 1e-3.
  EXPECT_LT(miss(20), 3e-3);
  EXPECT_LT(miss(21), 1e-3 * norm(run.last.position[21]));
  EXPECT_LT(std::abs(run.energy_change()) / 0.25, 4e-6);
}

TEST(InChangingField, ItsWorkOnAClusterAtItsCentreIsBooked) {
  const StarTable stars = model({.n = 200, .virial_ratio = 0.9});
  for (const char* field :
       {"plummer:mass=1,scale=0.6,decay=0.1,delay=0.3", "plummer:mass=1,scale=0.6,fade=0.7..0.701",
        "plummer:mass=2,scale=0.5,x=-20,y=1,vx=30",
        "tidal-tensor:rows=0 0 0 0 0 0 0;0.5 0.2 0.1 0 -0.1 0 -0.1;0.7 0 0 0 0 0 -0.4;2 0.1 0 0 0 0 -0.1"}) {
    const Method method = with_field(method::split6, field);
    const History run(method, stars, 1.5);
    const double work = total_energy(stars_of(run.last), method.settings.field.at(1.5)) -
                        total_energy(stars, method.settings.field);
    EXPECT_GT(std::abs(work), 1e-3) << field;
    EXPECT_LT(std::abs(run.energy_change()) / 0.25, 4e-6) << field;
  }
}

/// All far steps are tiny where a decay begins. The lists of stars that lie outside the cluster overflow
/// again and again.
TEST(InChangingField, OutlyingStarsGetBackToLongSteps) {
  const Method method = with_field(method::split6, "plummer:mass=0.1,scale=1,decay=1,delay=0.1");
  const auto blocks = [&](const StarTable& stars) {
    const auto engine = method.start(stars);
    advance_to(*engine, 0.2);
    return static_cast<double>(engine->counts().blocks);
  };
  StarTable stars = model({.n = 300});
  const double without = blocks(stars);
  for (int k = 0; k < 12; ++k)
    stars.add(1e-3, 25.0 * (4 + k) * Vec3{std::cos(2.4 * k), std::sin(2.4 * k), 0}, {});
  EXPECT_LT(blocks(stars), 1.15 * without);
}

TEST(InChangingField, SlowLossOfTheCentralMassWidensAnOrbitAsJeansSaid) {
  StarTable stars;
  for (const double side : {-1.0, 1.0}) stars.add(1e-12, {side, 0, 0}, {0, side, 0});
  const Sample last = evolve(
      with_field(method::split6.scaled(0.3), "point:mass=0.5\npoint:mass=0.5,fade=0..2000"), stars, 2000);
  EXPECT_NEAR(norm(last.position[0]), 2, 1e-5);
}

TEST(InChangingField, NeitherLookingNorResumingChangesTheBits) {
  const StarTable stars = shifted(model({.n = 100}), {30, 0, 0}, {-4, 12, 3});
  const Method method =
      with_field(method::split6, "plummer:mass=1e4,scale=10\nplummer:mass=300,scale=3,x=9,y=9,vx=9,vy=-9");
  const auto watched = method.start(stars);
  for (int k = 1; k < 10; ++k) advance_to(*watched, 0.13 * k);
  const auto resumed = method.resume(stars, watched->save());
  EXPECT_TRUE(same_bits(advance_to(*resumed, 2), evolve(method, stars, 2)));
}

}  // namespace
}  // namespace tucana::test
