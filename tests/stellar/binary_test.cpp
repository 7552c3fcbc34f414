#include "physics/stellar/binary.hpp"

#include "core/random.hpp"
#include "physics/stellar/black_hole_merger.hpp"
#include "physics/stellar/collision.hpp"
#include "physics/stellar/radiation.hpp"
#include "stellar/reference.hpp"

namespace tucana::stellar {
namespace {

using Kind = Episode::Kind;
constexpr Prescriptions as_in_cosmic{.kicks = Prescriptions::Kicks::none, .swallowed_share = 0};

Binary born(double m1, double m2, double days, double e, double Z, std::uint64_t number = 0) {
  const double a = cbrt(G * (m1 + m2) * square(days / 365.25 / (2 * pi)));
  return {Star::newborn(2 * number, Type::main_sequence, m1, Z),
          Star::newborn(2 * number + 1, Type::main_sequence, m2, Z),
          {.a = a, .e = e, .mean_anomaly = 2.4 * static_cast<double>(number + 1)}};
}

struct Life {
  Binary binary;
  History history;

  Life(Binary first, double age, const Prescriptions& prescriptions) : binary(std::move(first)) {
    binary.evolve_to(age * Myr, prescriptions, history);
  }
  auto count(Kind kind) const { return std::ranges::count(history, kind, &Episode::kind); }
  std::string outcome() const {
    if (binary.orbit()) return "bound";
    if (count(Kind::merger) > 0) return "merged";
    return binary.star(0).type() == Type::nothing || binary.star(1).type() == Type::nothing ? "exploded"
                                                                                            : "unbound";
  }
};

TEST(Binaries, NamedOnesEndAsInCosmic) {
  for (const ReferenceRow& row : reference("binaries.csv")) {
    SCOPED_TRACE(row.line);
    const Life life(born(row["m1"], row["m2"], row["period"], row["e"], row["z"]), row["age"], as_in_cosmic);
    const Binary& pair = life.binary;
    EXPECT_EQ(life.outcome(), row.cells.at("outcome"));
    EXPECT_EQ(life.count(Kind::common_envelope), row["common_envelopes"]);
    const bool had_envelope = row["common_envelopes"] > 0;
    const int first = life.outcome() == "merged" && pair.star(0).type() == Type::nothing ? 1 : 0;
    const double tolerance = had_envelope && !pair.orbit() ? 0.35 : 0.08;
    EXPECT_EQ(number(pair.star(first).type()), row["type1"]);
    EXPECT_EQ(number(pair.star(1 - first).type()), row["type2"]);
    EXPECT_WITHIN(pair.star(first).mass(), row["mass1"], tolerance);
    EXPECT_WITHIN(pair.star(1 - first).mass(), row["mass2"], tolerance);
    if (const auto& orbit = pair.orbit(); orbit && row.has("a")) {
      EXPECT_NEAR(log(orbit->a / row["a"]), 0,
                  log(had_envelope                  ? 1.5
                      : row.has("t_first_overflow") ? 1.2
                                                    : 1.05));
      EXPECT_NEAR(orbit->e, row["e_final"], life.count(Kind::supernova) > 0 ? 0.1 : 0.01);
    }
  }
}

TEST(Binaries, PopulationsEndAsInCosmic) {
  for (const ReferenceRow& row : reference("binary-populations.csv")) {
    Prescriptions prescriptions = as_in_cosmic;
    if (row["kick_sigma"] > 0) prescriptions.kicks = Prescriptions::Kicks::hobbs;
    constexpr int pairs = 1000;
    std::map<std::string, double> shares;
    double first = 0, left = 0;
    for (int i = 1; i <= pairs; ++i) {
      const auto u = [&](double root) { return std::fmod(0.5 + i * sqrt(root), 1); };
      const double m1 = pow(std::lerp(pow(row["m_low"], -1.3), pow(row["m_high"], -1.3), u(2)), -1 / 1.3);
      const double m2 = m1 * (0.1 + 0.9 * u(3));
      const Life life(born(m1, m2, pow(10, 0.5 + 3.5 * u(5)), 0, row["z"], i), row["age"], prescriptions);
      const Binary& pair = life.binary;
      const std::array kinds{"bound_no_remnant", "bound_one_remnant", "bound_two_remnants"};
      const int remnants = is_remnant(pair.star(0).type()) + is_remnant(pair.star(1).type());
      shares[pair.orbit() ? kinds[remnants] : life.outcome()] += 1.0 / pairs;
      if (life.count(Kind::common_envelope) > 0) shares["had_common_envelope"] += 1.0 / pairs;
      first += m1 + m2;
      left += pair.star(0).mass() + pair.star(1).mass();
    }
    for (const char* name : {"bound_no_remnant", "bound_one_remnant", "bound_two_remnants", "merged",
                             "unbound", "exploded", "had_common_envelope"}) {
      EXPECT_NEAR(shares[name], row[name], row["m_low"] < 8 ? 0.04 : 0.08) << name << " of " << row.line;
    }
    EXPECT_NEAR(left / first, row["mass_left"], 0.02) << row.line;
  }
}

TEST(Binaries, AnyPairStaysFiniteAndNeverGainsMass) {
  Random random = Random::of_stars(2, 0, 0);
  for (int k = 0; k < 300; ++k) {
    const double m1 = log_lerp(0.5, 500, square(random.uniform())),
                 m2 = log_lerp(0.02, m1, sqrt(random.uniform()));
    const double days = log_lerp(0.1, 1e6, random.uniform()), e = sqrt(random.uniform());
    const double Z = log_lerp(1e-4, 0.03, random.uniform());
    SCOPED_TRACE(testing::Message() << m1 << " " << m2 << " " << days << " " << e << " " << Z << " " << k);
    const Binary pair = Life(born(m1, m2, days, e, Z, k), 14'000, {}).binary;
    EXPECT_LE(pair.star(0).mass() + pair.star(1).mass(), (m1 + m2) * (1 + 1e-12));
    for (const int i : {0, 1}) {
      EXPECT_TRUE(std::isfinite(pair.star(i).radius() + norm(pair.motion(i).r) + norm(pair.motion(i).v)));
    }
  }
}

TEST(Binaries, AStarEvolvesAlikeAloneAndInAVeryWidePair) {
  Single alone{Star::newborn(0, Type::main_sequence, 3, 0.02)};
  History history;
  alone.evolve_to(600 * Myr, {}, history);
  const Binary pair = Life(born(3, 0.5, 1e9, 0.5, 0.02), 600, {}).binary;
  EXPECT_WITHIN(pair.star(0).mass(), alone.star.mass(), 1e-6);
  const double first_a = born(3, 0.5, 1e9, 0.5, 0.02).orbit().value_or(KeplerOrbit{}).a;
  EXPECT_WITHIN(pair.orbit().value_or(KeplerOrbit{}).a * (pair.star(0).mass() + 0.5), first_a * 3.5, 1e-4);
}

// Blaauw (1961): a circular pair that suddenly loses dM gets e = dM / M', and recoils at e times the star's
// speed.
TEST(Binaries, ASupernovaWithoutAKickGivesBlaauwsOrbit) {
  const Life life(born(16, 14, 1e6, 0, 0.002), 15.6, as_in_cosmic);
  ASSERT_EQ(life.history.size(), 1);
  const Episode& supernova = life.history[0];
  const double m1 = supernova.star.mass, m2 = supernova.partner.value_or(StarState{}).mass;
  const double e = (m1 - supernova.outcome.mass) / (supernova.outcome.mass + m2);
  EXPECT_WITHIN(life.binary.orbit().value_or(KeplerOrbit{}).e, e, 1e-3);
  const Binary& pair = life.binary;
  const Vec3 momentum = pair.star(0).mass() * pair.motion(0).v + pair.star(1).mass() * pair.motion(1).v;
  EXPECT_WITHIN(norm(momentum) / (pair.star(0).mass() + pair.star(1).mass()),
                e * m2 * sqrt(G / ((m1 + m2) * supernova.a)), 1e-6);
}

TEST(Radiation, MergesTheHulseTaylorPulsarIn300Myr) {
  const KeplerOrbit orbit{.a = 2.8012, .e = 0.6171};
  const Binary pair(Star::newborn(1, Type::neutron_star, 1.4398, 0.02),
                    Star::newborn(2, Type::neutron_star, 1.3886, 0.02), orbit);
  const Life life(pair, 400, {});
  ASSERT_EQ(life.outcome(), "merged");
  const Episode& merger = life.history.back();
  EXPECT_WITHIN(merger.time / Myr, 300.6, 0.005);
  EXPECT_EQ(merger.outcome.type, Type::black_hole);
  EXPECT_WITHIN(time_to_merge(orbit, 1.4398, 1.3886) / Myr, 300.6, 0.03);
  EXPECT_WITHIN(eccentricity_at_10_hertz({merger.a, merger.e}, 2.8284),
                eccentricity_at_10_hertz(orbit, 2.8284), 0.01);
  EXPECT_EQ(Life(pair, 400, {.radiation = false}).outcome(), "bound");
}

TEST(Radiation, AnOrbitThatPeaksAt10HertzHasItsOwnEccentricityThere) {
  const double e = 0.3, M = 40,
               latus_rectum = cbrt(G * M * square(pow(1 + e, 1.1954) / (pi * 10 * si::year)));
  EXPECT_NEAR(eccentricity_at_10_hertz({latus_rectum / (1 - e * e), e}, M), e, 1e-9);
}

TEST(BlackHoles, MergeAsInNumericalRelativity) {
  for (const ReferenceRow& row : reference("recoil.csv")) {
    SCOPED_TRACE(row.line);
    const auto spin = [](double size, double theta, double phi) {
      const double t = theta * pi / 180, p = phi * pi / 180;
      return size * Vec3{std::sin(t) * std::cos(p), std::sin(t) * std::sin(p), std::cos(t)};
    };
    const MergerFit fit = merger_fit(row["q"], spin(row["chi1"], row["theta1"], 0),
                                     spin(row["chi2"], row["theta2"], row["delta_phi"]));
    EXPECT_NEAR(fit.mass_share, row["mass_fraction"], 1e-4);
    EXPECT_NEAR(fit.spin, row["spin"], 1e-4);
    EXPECT_NEAR(fit.recoil_in_plane, row["kick_in_plane"], 1);
    EXPECT_NEAR(fit.recoil_along, row["kick_along_max"], 1);
  }
}

TEST(Collisions, AnyTwoStarsLeaveASoundProduct) {
  std::vector<Star> stars;
  for (const double mass : {1e-3, 0.3, 1.0, 2.5, 7.0, 12.0, 40.0, 400.0}) {
    Single single{Star::newborn(stars.size(), Type::main_sequence, mass, 0.01)};
    History history;
    stars.push_back(single.star);
    while (single.time < 2e10 && single.star.type() != Type::nothing) {
      single.step(2e10, {}, history);
      if (single.star.type() != stars.back().type() && single.star.mass() > 0) stars.push_back(single.star);
    }
  }
  stars.push_back(Star::newborn(1, Type::helium_white_dwarf, 0.3, 0.01));
  stars.push_back(Star::newborn(1, Type::helium_main_sequence, 0.5, 0.01));
  for (const Star& one : stars) {
    for (const Star& other : stars) {
      SCOPED_TRACE(testing::Message() << one.mass() << " of type " << number(one.type()) << ", "
                                      << other.mass() << " of type " << number(other.type()));
      const double mass = one.mass() + other.mass();
      Single product{merge_stars(one, other, mass, {0, 0, 1}, {}).star};
      if (!is_relativistic(max(one.type(), other.type()))) {
        EXPECT_EQ(product.star.mass(), mass);
      }
      History history;
      product.evolve_to(Myr, {}, history);
      ASSERT_TRUE(product.star.mass() <= mass &&
                  std::isfinite(product.star.radius() + product.star.luminosity()));
    }
  }
}

TEST(Collisions, TwoOldSunsMakeABlueStraggler) {
  const Star sun({.mass = 1, .track_mass = 1, .track_age = 8000});
  const Star product = merge_stars(sun, sun, 2, {0, 0, 1}, {}).star;
  EXPECT_EQ(product.type(), Type::main_sequence);
  EXPECT_WITHIN(product.structure().elapsed, 0.1 * 8000 / 11003, 1e-3);
}

}  // namespace
}  // namespace tucana::stellar
