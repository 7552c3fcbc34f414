// The options, the books and the decisions of runs with fields, escapers and mergers. No star is moved here.

#include <random>

#include "analysis/bound.hpp"
#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "output/config.hpp"
#include "physics/escape.hpp"
#include "support/clusters.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace tucana::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Rows = std::vector<std::size_t>;

/// A new run up to the point where its engine is made.
struct Start {
  RunSettings settings;
  StarTable stars;
  std::string notes;

  Start(OptionValues options, StarTable given, const std::string& recorded_field = {}) {
    options.insert({{"input", "stars.txt"}, {"until", "1"}});
    settings = choose_settings(options);
    const Notify notify = [this](const std::string& note) { notes += note; };
    Input input{.stars = std::move(given)};
    if (!recorded_field.empty()) {
      input.field = Field::parse(recorded_field, {});
      input.recorded_options["field"] = recorded_field;
    }
    settings.continue_physics_of(input, notify);
    stars = std::move(input.stars);
    settings.resolve(stars);
    settings.prepare(stars, notify);
  }
};

StarTable pair_in(const Units& units = {}, std::vector<double> radii = {}) {
  StarTable stars{.units = units};
  stars.add(1, {}, {});
  stars.add(10, {1, 0, 0}, {0, 1, 0});
  stars.radius = std::move(radii);
  return stars;
}

TEST(Physics, WhatCannotTakeEffectIsRefused) {
  const std::pair<OptionValues, const char*> mistakes[] = {
      {{{"field", "plummer:mass=1"}}, "scale is missing"},
      {{{"field", "point:mass=1\nmw2014"}}, "--field: mw2014 needs physical units"},
      {{{"field", "point:mass=1"}}, "star 1 is at the origin"},
      {{{"position", "1,2"}}, "three values"},
      {{{"position", "8,0,0kpc"}}, "give the unit with each value"},
      {{{"position", "8kpc,0,0"}}, "--position: 8kpc needs physical units"},
      {{{"position", "1e18,0,0"}}, "--position is too large"},
      {{{"escape-radius", "tidal"}}, "needs --field"},
      {{{"escape-radius", "tidl"}}, "nor tidal"},
      {{{"escape-radius", "0"}}, "not above 0"},
      {{{"radius", "main-sequence"}}, "needs physical units"},
      {{{"radius", "column"}}, "no radius column"},
      {{{"radius", "-1"}}, "not above 0"},
      {{{"radius", "1"}, {"integrator", "leapfrog"}, {"dt", "1"}}, "--radius is for the Hermite"},
      {{{"pn", "1"}, {"integrator", "leapfrog"}, {"dt", "1"}}, "--pn is for the Hermite"},
      {{{"pn", "1,3.5"}}, "not one of 1|2|2.5"},
      {{{"pn", "2.5"}}, "--pn needs --light-speed"},
      {{{"light-speed", "100"}}, "--light-speed needs --pn"}};
  for (const auto& mistake : mistakes)
    EXPECT_ERROR(InputError, Start(mistake.first, pair_in()), mistake.second);
  EXPECT_ERROR(
      InputError,
      Start({{"field", "plummer:mass=1,scale=1"}, {"escape-radius", "tidal"}}, make_cluster({.n = 64})),
      "no tidal radius");
}

TEST(Physics, OptionsReachTheStarsAndReadBackFromRunToml) {
  const Start start({{"field", "mw2014\npoint:mass=4e6Msun"},
                     {"position", "8kpc,0,-10pc"},
                     {"velocity", "0,220,0"},
                     {"escape-radius", "0.1kpc"},
                     {"radius", "main-sequence"},
                     {"pn", "2.5, 1.0"}},
                    pair_in(Units::astronomical()));
  EXPECT_EQ(start.stars.position[1], (Vec3{8001, 0, -10}));
  EXPECT_EQ(start.stars.velocity[1], (Vec3{0, 221, 0}));
  EXPECT_NEAR(start.stars.radius[1], 8.89e-8, 1e-10);
  const EngineSettings settings = start.settings.engine();
  EXPECT_TRUE(settings.frequent_checks && settings.relativity.first && !settings.relativity.second &&
              settings.relativity.radiation);
  EXPECT_DOUBLE_EQ(settings.relativity.light_speed, 299792.458);

  const Scratch scratch;
  const std::string toml =
      settings_file(Checkpoint::at_start(start.settings, SimulationState::at_start(start.stars)));
  EXPECT_THAT(toml, HasSubstr(R"(field = ["mw2014", "point:mass=4e6Msun"])"));
  const Start again(read_config(scratch.write("run.toml", toml)), pair_in(Units::astronomical()));
  EXPECT_EQ(again.stars, start.stars);
  EXPECT_EQ(again.settings.values(), start.settings.values());
}

TEST(Physics, FieldOfASnapshotGoesOnUnlessToldOtherwise) {
  const std::string text = "plummer:mass=1,scale=2", &recorded = text;
  EXPECT_EQ(Start({}, pair_in(), recorded).settings.physics.field.description(), text);
  EXPECT_THAT(Start({}, pair_in(), recorded).notes, HasSubstr("--field " + text));
  EXPECT_TRUE(Start({{"field", "none"}}, pair_in(), recorded).settings.physics.field.empty());
  EXPECT_ERROR(InputError, Start({{"field", "none\n" + text}}, pair_in()), "'none' is not a field");
  EXPECT_ERROR(InputError, Start({{"field", "none"}, {"escape-radius", "tidal"}}, pair_in()),
               "needs --field");
}

TEST(Physics, RadiusColumnTurnsMergersOn) {
  const auto start = [](const OptionValues& options) { return Start(options, pair_in({}, {0.1, 0.2})); };
  EXPECT_EQ(start({}).settings.engine().mergers, Mergers::keeping_volume);
  EXPECT_EQ(start({}).settings.values().at("radius"), "column");
  EXPECT_EQ(start({{"radius", "none"}}).settings.engine().mergers, Mergers::none);
  EXPECT_THAT(start({{"integrator", "leapfrog"}, {"dt", "1"}}).notes, HasSubstr("merges none"));
  EXPECT_THAT(start({{"radius", "0.3"}}).stars.radius, ElementsAre(0.3, 0.3));
  EXPECT_EQ(Start({}, pair_in({}, {0, 0})).settings.engine().mergers, Mergers::none);
  EXPECT_EQ(choose_settings({{"input", "b"}}, {{"until", "1"}, {"radius", "column"}}).physics.mergers(),
            Mergers::none);
}

Snapshot snapshot_of(const StarTable& stars) { return {stars, potentials_on_host(stars, 0), stars.id}; }

std::vector<Rows> escaping(const OptionValues& options, const StarTable& stars) {
  const Start start(options, stars);
  const Processes processes = start.settings.processes();
  std::vector<Rows> rows;
  for (const Escaper& one : dynamic_cast<const Escape&>(*processes.at(0)).find(snapshot_of(start.stars), 0))
    rows.push_back(one.places);
  return rows;
}

StarTable cluster_with_strays(std::size_t n = 256) {
  StarTable stars = make_cluster({.n = n});
  stars.add(0.004, {20, 0, 0}, {0.34, 0, 0});  // 256: just unbound
  stars.add(0.004, {0, 20, 0}, {0, 0.29, 0});  // bound
  stars.add(0.004, {0, 0, 5}, {0, 0, 3});      // still near
  stars.add(0.004, {0, 0, 30}, {0, 0, -3});    // on its way in
  stars.add(0, {0, -20, 0}, {0, -1, 0});       // 260: a tracer
  for (const double side : {-1, 1})
    stars.add(0.02, {-20, side * 5e-5, 0}, {side * 10 - 1, 0, 0});                              // 261: a pair
  for (const double side : {-1, 1}) stars.add(0.02, {side * 5e-5, 0, -20}, {0, side * 10, 0});  // a bound one
  return stars;
}

TEST(Escapers, AreUnboundAndFarInAnyFrame) {
  for (const char* shift : {"0,0,0", "1000,0,-50"}) {
    EXPECT_THAT(
        escaping({{"escape-radius", "10"}, {"position", shift}, {"velocity", shift}}, cluster_with_strays()),
        ElementsAre(Rows{256}, Rows{260}, Rows{261, 262}));
  }
  EXPECT_THAT(escaping({{"escape-radius", "21"}}, cluster_with_strays()), ElementsAre());
}

TEST(Escapers, AreTheSameAroundALargeCluster) {
  EXPECT_THAT(escaping({{"escape-radius", "18"}}, cluster_with_strays(2100)),
              ElementsAre(Rows{2100}, Rows{2104}, Rows{2105, 2106}));
}

TEST(Escapers, LeaveAtTwiceTheTidalRadius) {
  StarTable stars = make_cluster({.n = 256});
  stars.add(1e-3, {0, 19, 0}, {0, 1, 0});
  stars.add(1e-3, {0, -21, 0}, {0, 1, 0});
  // The tidal radius is 3000 (1 / 3M)^(1/3) = 10.
  EXPECT_THAT(escaping({{"escape-radius", "tidal"},
                        {"field", "point:mass=9e6"},
                        {"position", "3000,0,0"},
                        {"velocity", "0,54.772,0"}},
                       stars),
              ElementsAre(Rows{257}));
}

TEST(Escapers, AFieldAroundTheClusterHoldsThem) {
  EXPECT_THAT(escaping({{"escape-radius", "10"}, {"field", "plummer:mass=3,scale=1"}}, cluster_with_strays()),
              ElementsAre(Rows{260}, Rows{261, 262}));
}

TEST(Escapers, OneOfAFewBodiesStays) {
  StarTable stars;
  stars.add(1, {-50, 0, 0}, {-1, 0, 0});
  stars.add(1, {50, 0, 0}, {1, 0, 0});
  EXPECT_THAT(escaping({{"escape-radius", "10"}}, stars), ElementsAre(Rows{1}));
  stars.mass = {0, 0};
  EXPECT_EQ(escaping({{"escape-radius", "10"}}, stars).size(), 1);
}

TEST(Escapers, ASubsystemGoesWholeAndTheBooksShowNoJump) {
  StarTable stars = cluster_with_strays();
  stars.add(0.01, {-20, 0.01, 0}, {-1, 9, 0});  // flies past the pair, in one subsystem with it
  stars.type.assign(stars.size(), 1);
  stars.type[262] = 14;
  Snapshot snapshot = snapshot_of(stars);
  snapshot.subsystem[262] = snapshot.subsystem[265] = 262;
  const std::vector<Escaper> escapers = Escape(10, {}, 0).find(snapshot, 0);
  ASSERT_EQ(escapers.size(), 3);
  EXPECT_THAT(escapers[2].event.ids(), ElementsAre(262, 263, 266));
  EXPECT_THAT(escapers[2].event.masses, ElementsAre(0.02, 0.02, 0.01));
  EXPECT_THAT(escapers[2].event.details, ElementsAre(testing::Pair("type1", 1), testing::Pair("type2", 14)));

  Rows staying = rows_by_id(stars);
  double total = 0;
  for (const Escaper& one : escapers) {
    for (const std::size_t row : one.places) std::erase(staying, row);
    total += one.event.energy;
  }
  Ledger ledger{take_reading(snapshot, {})};
  ledger.set_scales(stars, {}, ledger.start);
  Reading after = take_reading(snapshot_of(select(stars, staying)), {});
  const Totals taken = after.book(escape_account, ledger.start);
  const Errors errors = ledger.errors(after);
  EXPECT_LT(
      std::abs(errors.energy) + std::abs(errors.cluster_energy) + errors.momentum + errors.angular_momentum,
      1e-14);
  EXPECT_EQ(taken.stars, 5);
  EXPECT_NEAR(total, taken.energy - 0.004 * 0.05 / 40, 1e-9);  // their pull on each other, twice
}

TEST(Ledger, TailsWidenTheScaleOnlyOnceTheyDwarfTheCluster) {
  const Ledger ledger{{.internal_kinetic = 1, .internal_potential = -2}};
  const auto error_after_work = [&](double work) {
    return ledger
        .errors({.internal_kinetic = 1.5 + work,
                 .internal_potential = -2,
                 .accounts = {{tide_account, {.cluster_energy = -work}}},
                 .most_tidal_energy = work})
        .cluster_energy;
  };
  EXPECT_EQ(error_after_work(64), 0.5);
  EXPECT_EQ(error_after_work(1000), 0.05);
}

TEST(Tails, NeitherMoveNorHeatTheClusterNorCountAsBound) {
  const Field field = Field::parse("log:speed=100,core=0,flattening=1", {});
  const double orbit = 5000;
  StarTable stars =
      Start({{"position", "5000,0,0"}, {"velocity", "0,100,0"}}, make_cluster({.n = 200})).stars;
  const auto measure = [&] {
    const Cluster cluster = find_cluster(stars, 0, field);
    const Boundness bound =
        find_bound(cluster, body_potentials(stars, cluster, potentials_on_host(stars, 0), 0),
                   quick_potential(cluster, {}, 0));
    EXPECT_NEAR(cluster.multiples.kT * 6 * 200, 1, 0.05);
    return std::tuple(cluster.core.centre, centre_of_mass(bound.bodies).mass, bound.tidal_radius);
  };
  const auto [centre, mass, radius] = measure();
  EXPECT_NEAR(mass, 1, 0.03);
  EXPECT_NEAR(radius, std::cbrt(mass * orbit * orbit / (2 * 100 * 100)), 0.01);

  std::mt19937 random(1);
  std::normal_distribution normal;
  stars.add(0.005, {orbit, 0, 15}, {0, 100, 0});  // at rest in the cluster, but beyond its reach
  for (int k = 1; k <= 1500; ++k) {
    const Vec3 outward{std::cos(0.004 * k), std::sin(0.004 * k), 0};
    stars.add(0.005, orbit * outward + 5.0 * Vec3{normal(random), normal(random), normal(random)},
              100.0 * cross({0, 0, 1}, outward));
  }
  const auto [centre_now, mass_now, radius_now] = measure();
  EXPECT_LT(norm(centre_now - centre), 0.02);
  EXPECT_NEAR(mass_now, mass, 0.004);
  EXPECT_NEAR(radius_now, radius, 0.02);
}

}  // namespace
}  // namespace tucana::test
