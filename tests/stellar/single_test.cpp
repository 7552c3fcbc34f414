#include "physics/stellar/single.hpp"

#include "core/random.hpp"
#include "physics/stellar/supernova.hpp"
#include "stellar/reference.hpp"

namespace tucana::stellar {
namespace {

Single born(double mass, double Z, std::uint64_t id = 1) {
  return {Star::newborn(id, Type::main_sequence, mass, Z)};
}

Single at_age(double mass, double Z, double age, const Prescriptions& prescriptions = {},
              std::uint64_t id = 1) {
  Single single = born(mass, Z, id);
  History history;
  single.evolve_to(age * Myr, prescriptions, history);
  return single;
}

TEST(Structure, IsThatOfTheFits) {
  for (const ReferenceRow& row : reference("structure.csv")) {
    SCOPED_TRACE(row.line);
    const Star star({.type = static_cast<Type>(row["type"]),
                     .metallicity = row["z"],
                     .mass = row["current_mass"],
                     .track_mass = row["track_mass"],
                     .track_age = row["track_age"]});
    EXPECT_EQ(number(star.type()), row["type"]);
    EXPECT_WITHIN(star.core_mass(), row["core_mass"], 1e-4);
    EXPECT_WITHIN(star.radius(), row["radius"], 1e-4);
    EXPECT_WITHIN(star.luminosity(), row["luminosity"], 1e-4);
  }
}

TEST(SingleStars, LiveAndDieAsInCosmic) {
  for (const ReferenceRow& row : reference("single-fates.csv")) {
    SCOPED_TRACE(row.line);
    Single single = born(row["mass"], row["z"]);
    History history;
    while (is_main_sequence(single.star.type())) single.step(never, {}, history);
    EXPECT_WITHIN(single.time / Myr, row["t_ms"], 0.01);
    while (!is_remnant(single.star.type())) single.step(never, {}, history);
    EXPECT_WITHIN(single.time / Myr, row["t_remnant"], 0.02);
    EXPECT_EQ(number(single.star.type()), row["type"]);
    EXPECT_WITHIN(single.star.mass(), row["remnant_mass"], row["type"] < 13 ? 0.02 : 0.08);
    EXPECT_EQ(history.size(), row["type"] < 13 ? 0 : 1);
  }
}

TEST(SingleStars, LookAsInCosmicAtEveryAge) {
  for (const ReferenceRow& row : reference("single-ages.csv")) {
    SCOPED_TRACE(row.line);
    const Star star = at_age(row["mass"], row["z"], row["age"]).star;
    const double tolerance = row["type"] <= 1 ? 0.05 : 0.25;
    EXPECT_EQ(number(star.type()), row["type"]);
    EXPECT_WITHIN(star.mass(), row["current_mass"], 0.04);
    EXPECT_WITHIN(star.luminosity(), row["luminosity"], tolerance);
    // COSMIC gives these white dwarfs another limiting mass.
    if (star.type() != Type::oxygen_white_dwarf) {
      EXPECT_WITHIN(star.radius(), row["radius"], tolerance);
    }
  }
}

TEST(SingleStars, AKroupaPopulationLosesMassAsInCosmic) {
  constexpr int bins = 400;
  std::map<double, std::vector<Single>> populations;
  const auto mass_of_bin = [](int k) { return log_lerp(0.08, 150, (k + 0.5) / bins); };
  for (const ReferenceRow& row : reference("kroupa-mass.csv")) {
    std::vector<Single>& stars = populations[row["z"]];
    double first = 0, left = 0;
    for (int k = 0; k < bins; ++k) {
      const double m = mass_of_bin(k), count = m < 0.5 ? pow(m, -0.3) : 0.5 * pow(m, -1.3);
      if (stars.size() < bins) stars.push_back(born(m, row["z"]));
      History history;
      stars[k].evolve_to(row["age"] * Myr, {}, history);
      first += count * m;
      left += count * stars[k].star.mass();
    }
    EXPECT_NEAR(left / first, row["mass_left"], 0.005) << row.line;
  }
}

TEST(SingleStars, AnyMassStaysFiniteAndNeverGains) {
  Random random = Random::of_stars(1, 0, 0);
  for (int k = 0; k < 300; ++k) {
    const double mass = log_lerp(1e-4, 1e4, random.uniform()), Z = log_lerp(1e-4, 0.03, random.uniform());
    Single single = born(mass, Z);
    History history;
    for (int steps = 0; single.time < 2e10; ++steps) {
      const double before = single.star.mass();
      single.step(2e10, {}, history);
      const Star& star = single.star;
      const bool is_sound = star.mass() <= before && star.core_mass() <= star.mass() &&
                            star.luminosity() >= 0 &&
                            std::isfinite(star.luminosity() + star.radius() + star.state().spin) &&
                            (star.radius() > 0 || star.type() == Type::nothing);
      ASSERT_TRUE(is_sound && steps < 20'000)
          << mass << " Msun, Z = " << Z << ", type " << number(star.type());
    }
    if (mass < 0.08) {
      EXPECT_EQ(single.star.mass(), mass);
    } else if (mass > 1.2) {
      EXPECT_TRUE(is_remnant(single.star.type())) << mass;
    }
  }
}

TEST(Supernovae, KicksHaveTheirDistributions) {
  Single single = born(12, 0.002);
  History history;
  StarState doomed;
  while (history.empty()) single.step(never, {}, history);
  doomed = history[0].star;
  const auto speeds = [&](Prescriptions::Kicks kicks, const auto& measure) {
    constexpr int draws = 2000;
    double sum = 0;
    for (doomed.id = 0; doomed.id < draws; ++doomed.id) {
      Star star(doomed);
      const double fallback = supernova_of(star, {}).fallback;
      sum += measure(norm(explode(star, {.kicks = kicks})) / km_per_s / (1 - fallback));
    }
    return sum / draws;
  };
  using enum Prescriptions::Kicks;
  EXPECT_WITHIN(sqrt(speeds(hobbs, square) / 3), 265, 0.03);
  EXPECT_NEAR(speeds(lognormal, [](double v) { return log(v); }), 5.6, 0.05);
  EXPECT_NEAR(sqrt(speeds(lognormal, [](double v) { return square(log(v) - 5.6); })), 0.68, 0.04);
  EXPECT_EQ(speeds(none, square), 0);
}

TEST(Supernovae, KicksDependOnTheSeedAndTheIdAlone) {
  const Vec3 kick = at_age(7, 0.002, 90, {.seed = 3}, 7).kick;
  EXPECT_EQ(at_age(7.1, 0.002, 70, {.seed = 3}, 7).kick, kick);  // both by electron capture
  EXPECT_NE(at_age(7, 0.002, 90, {.seed = 4}, 7).kick, kick);
  EXPECT_NE(at_age(7, 0.002, 90, {.seed = 3}, 8).kick, kick);
  EXPECT_EQ(at_age(60, 0.002, 50).kick, Vec3{});  // all falls back
}

TEST(Supernovae, OnlyTheRapidModelLeavesAGapInMass) {
  int delayed_in_gap = 0;
  for (int k = 0; k < 40; ++k) {
    const auto is_in_gap = [&](Prescriptions::Remnants remnants) {
      const double mass = at_age(12 + 0.25 * k, 0.002, 50, {.remnants = remnants}).star.mass();
      return mass > 2.1 && mass < 5;
    };
    delayed_in_gap += is_in_gap(Prescriptions::Remnants::delayed);
    EXPECT_FALSE(is_in_gap(Prescriptions::Remnants::rapid)) << k;
  }
  EXPECT_GT(delayed_in_gap, 8);
}

}  // namespace
}  // namespace tucana::stellar
