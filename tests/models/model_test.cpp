#include "core/errors.hpp"
#include "models/mass_function.hpp"
#include "models/measure.hpp"
#include "models/placement.hpp"
#include "models/sampled_energy.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

/// The stars with each of the first `pairs` pairs of rows joined.
StarTable bodies_of(const StarTable& stars, std::size_t pairs) {
  StarTable bodies;
  bodies.units = stars.units;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Moments body = moments(select(stars, i < 2 * pairs ? std::vector{i, i + 1} : std::vector{i}));
    bodies.add(body.mass, body.centre_of_mass, body.mean_velocity);
    if (i < 2 * pairs) ++i;
  }
  return bodies;
}

/// A valid mixture of options in Hénon units.
Typed any_options(Random& random) {
  const auto any = [&](const std::vector<const char*>& choices) {
    return choices[random.index(choices.size())];
  };
  Typed typed{{"model", any({"plummer", "king", "uniform", "dehnen"})},
              {"n", any({"4", "7", "40", "200"})},
              {"seed", std::to_string(random.index(1000))},
              {"virial-ratio", any({"0", "0.1", "0.5", "0.9"})},
              {"imf", any({"equal", "salpeter", "kroupa"})},
              {"binary-fraction", any({"0", "0.5", "1"})}};
  if (typed["model"] == "king") typed["w0"] = any({"0.1", "7.123456789012", "20"});
  if (typed["model"] == "dehnen") typed["gamma"] = any({"0", "1.9999999", "2", "2.4"});
  if (typed["imf"] != "equal" && random.uniform() < 0.5) typed["segregation"] = any({"0", "0.7", "1"});
  if (random.uniform() < 0.3) typed["fractal-dimension"] = any({"1", "2", "3"});
  if (random.uniform() < 0.3) typed["black-hole"] = any({"1e-4", "0.1", "0.99"});
  return typed;
}

TEST(Model, AnyMixtureOfOptionsIsInHenonUnitsAndAtRest) {
  Random random(1, Random::Stream::sphere);
  for (int trial = 0; trial < 100; ++trial) {
    const Typed typed = any_options(random);
    SCOPED_TRACE(testing::PrintToString(typed));
    const ModelSettings settings = settings_from(typed);
    const StarTable stars = make_model(settings, pair_sum);
    ASSERT_EQ(stars.size(), settings.n + typed.count("black-hole"));
    const auto pairs =
        static_cast<std::size_t>(settings.binary_fraction * static_cast<double>(settings.n) / 2 + 0.49);
    const StarTable bodies = bodies_of(stars, pairs);
    const Moments sums = moments(bodies);
    const double U = exact_potential_energy(bodies);
    EXPECT_NEAR(sums.mass, 1, 1e-14);
    EXPECT_NEAR(sums.kinetic + U, -0.25, 1e-9);
    EXPECT_NEAR(sums.kinetic / -U, settings.virial_ratio, 1e-9);
    EXPECT_LT(norm(sums.centre_of_mass) + norm(sums.momentum), 1e-12);
  }
}

TEST(Model, TheOptionsInForceGiveTheSameBits) {
  Random random(2, Random::Stream::sphere);
  std::vector<Typed> cases{{{"n", "30"},
                            {"mass", "3e33kg"},
                            {"half-mass-radius", "1e5au"},
                            {"black-hole", "7e31kg"},
                            {"binary-fraction", "0.4"},
                            {"binary-axes", "1.1au,70au"},
                            {"binary-eccentricity", "uniform"}},
                           {{"imf", "kroupa"},
                            {"mass-range", "13Mjup,8"},
                            {"mass", "30"},
                            {"half-mass-radius", "0.7"},
                            {"binary-fraction", "1"},
                            {"seed", "18446744073709551615"}},
                           {{"model", "king"},
                            {"n", "40"},
                            {"imf", "1.1,0.7,2.7"},
                            {"half-mass-radius", "2"},
                            {"truncation", "1.5"},
                            {"rotation", "0.3"},
                            {"binary-systems", "0.3"},
                            {"binary-distribution", "kroupa-sana"},
                            {"eigenevolution", "yes"},
                            {"population", "a:n=3,mass=20,size=0.3\nb:n=2,mass=1..9,slope=2"}},
                           {{"model", "king"},
                            {"n", "40"},
                            {"imf", "kroupa"},
                            {"half-mass-radius", "2"},
                            {"equipartition", "0.3"},
                            {"anisotropy-radius", "500"},
                            {"binary-distribution", "moe"}}};
  for (int trial = 0; trial < 30; ++trial) cases.push_back(any_options(random));
  for (const Typed& typed : cases) {
    ModelSettings settings = settings_from(typed);
    Typed in_force;
    for (const Option& option : all_options(settings)) {
      if (const auto text = option.get()) in_force[option.name] = *text;
    }
    EXPECT_TRUE(model(in_force) == model(typed)) << testing::PrintToString(in_force);
  }
}

TEST(Model, SeedsDifferInAllTheirBits) {
  const auto first_x = [](const char* seed) { return model({{"n", "4"}, {"seed", seed}}).position[0].x; };
  EXPECT_NE(first_x("1"), first_x("2"));
  EXPECT_NE(first_x("1"), first_x("4294967297"));
}

// A published seed must go on giving its cluster, with any compiler and in later releases.
TEST(Model, ASeedKeepsItsStars) {
  const StarTable stars = model({{"n", "16"}, {"imf", "kroupa"}, {"binary-fraction", "0.5"}});
  EXPECT_NEAR(stars.mass[0], 0.02848618146, 1e-9);
  EXPECT_NEAR(stars.position[0].x, 0.33320402101, 1e-9);
  EXPECT_NEAR(stars.velocity[0].z, -1.57065430139, 1e-9);
}

TEST(Model, PhysicalModelsHaveTheirMassRadiusAndVirialRatio) {
  const StarTable stars = model({{"n", "1000"},
                                 {"mass", "1e4Msun"},
                                 {"half-mass-radius", "2pc"},
                                 {"virial-ratio", "1.5"},
                                 {"black-hole", "50Msun"}});
  EXPECT_EQ(stars.units.name(), "Msun,pc,km/s");
  EXPECT_EQ(stars.mass.front(), 10);
  EXPECT_EQ(stars.mass.back(), 50);
  EXPECT_LT(norm(stars.velocity.back()), 1e-12);
  std::vector<double> radii(1000);
  for (std::size_t i = 0; i < 1000; ++i) radii[i] = norm(stars.position[i] - stars.position.back());
  std::sort(radii.begin(), radii.end());
  EXPECT_NEAR(radii[499], 2, 1e-12);
  StarTable bare = stars;
  bare.units = Units();
  EXPECT_NEAR(moments(stars).kinetic / (-4.300917270e-3 * exact_potential_energy(bare)), 1.5, 1e-8);
}

TEST(Model, AMassWithAnImfDecidesTheNumberOfStars) {
  const StarTable stars =
      model({{"imf", "kroupa"}, {"mass-range", "0.1,2"}, {"mass", "500Msun"}, {"half-mass-radius", "1pc"}});
  EXPECT_NEAR(moments(stars).mass, 500, 1);
  EXPECT_GE(std::ranges::min(stars.mass), 0.1);
  EXPECT_LE(std::ranges::max(stars.mass), 2);
}

TEST(MassFunction, FollowsItsPowerLaws) {
  // The integral of dN/dm from 0, or for Salpeter up to a constant.
  const auto kroupa = [](double m) {
    const auto part = [m](double low, double high, double p) {
      return (std::pow(std::clamp(m, low, high), p) - std::pow(low, p)) / p;
    };
    return part(0, 0.08, 0.7) + 0.08 * part(0.08, 0.5, -0.3) + 0.04 * part(0.5, 1e9, -1.3);
  };
  Random random(1, Random::Stream::masses);
  for (const Imf imf : {Imf::salpeter, Imf::kroupa}) {
    const auto below = [&](double m) { return imf == Imf::kroupa ? kroupa(m) : -std::pow(m, -1.35); };
    for (const Range range : {Range{0.01, 150}, {0.08, 100}, {0.02, 0.05}, {0.3, 0.5}, {0.5, 2}, {8, 100}}) {
      const MassFunction function(ModelSettings{.imf = imf}.imf_slopes(), range);
      std::vector<double> quantiles(50'000);
      for (double& q : quantiles) {
        q = (below(function.draw(random)) - below(range.low)) / (below(range.high) - below(range.low));
      }
      EXPECT_LT(distance_from_uniform(quantiles), uniform_limit) << range.low << " to " << range.high;
    }
  }
}

TEST(MassFunction, DefaultRangesGiveTheKnownMeans) {
  for (const auto& [name, expected] : {std::pair{"salpeter", 0.3514}, {"kroupa", 0.5739}}) {
    const ModelSettings settings = settings_from({{"imf", name}});
    const MassFunction function(settings.imf_slopes(), settings.solar_masses());
    Random random(1, Random::Stream::masses);
    double mean = 0;
    for (int i = 0; i < 1'000'000; ++i) mean += function.draw(random) / 1e6;
    EXPECT_NEAR(mean, expected, 0.006) << name;
  }
}

TEST(Binaries, OrbitsFollowTheStatedDistributions) {
  for (const std::string eccentricities : {"thermal", "uniform", "circular"}) {
    SCOPED_TRACE(eccentricities);
    const StarTable stars = model({{"n", "8000"},
                                   {"imf", "kroupa"},
                                   {"half-mass-radius", "1pc"},
                                   {"binary-fraction", "1"},
                                   {"binary-axes", "1au,100au"},
                                   {"binary-eccentricity", eccentricities}});
    std::vector<double> axis, eccentricity, phase, tilt;
    for (std::size_t i = 0; i < stars.size(); i += 2) {
      const double mu = 4.300917270e-3 * (stars.mass[i] + stars.mass[i + 1]);
      const Vec3 x = stars.position[i + 1] - stars.position[i];
      const Vec3 v = stars.velocity[i + 1] - stars.velocity[i];
      const double a = 1 / (2 / norm(x) - dot(v, v) / mu);
      const double e_cos = 1 - norm(x) / a;
      const double e_sin = dot(x, v) / std::sqrt(mu * a);
      axis.push_back(std::log10(a * 206264.806) / 2);
      eccentricity.push_back(std::pow(std::hypot(e_cos, e_sin), eccentricities == "thermal" ? 2 : 1));
      phase.push_back(0.5 + (std::atan2(e_sin, e_cos) - e_sin) / (2 * std::numbers::pi));
      tilt.push_back(0.5 + cross(x, v).z / norm(cross(x, v)) / 2);
    }
    EXPECT_LT(distance_from_uniform(axis), uniform_limit);
    EXPECT_LT(distance_from_uniform(tilt), uniform_limit);
    if (eccentricities == "circular") {
      EXPECT_LT(std::ranges::max(eccentricity), 1e-7);
    } else {
      EXPECT_LT(distance_from_uniform(eccentricity), uniform_limit);
      EXPECT_LT(distance_from_uniform(phase), uniform_limit);
    }
  }
}

TEST(SampledEnergy, IsWithinItsStatedError) {
  const MassFunction imf(ModelSettings{.imf = Imf::kroupa}.imf_slopes(), {0.08, 100});
  Random random(1, Random::Stream::masses);
  std::vector<double> mass(6000);
  for (double& m : mass) m = imf.draw(random);
  for (const Typed& typed : {Typed{}, Typed{{"model", "dehnen"}}, Typed{{"fractal-dimension", "2"}}}) {
    StarTable stars = place_bodies(mass, settings_from(typed), 0.1).bodies;
    stars.add(300, {}, {});
    const double exact = exact_potential_energy(stars);
    const auto [value, error] = sample_potential_energy(stars, 500, pair_sum, random);
    EXPECT_NEAR(value, exact, 3 * error);
    EXPECT_LT(error / -exact, typed.contains("fractal-dimension") ? 0.01 : 0.003);
  }
}

TEST(SampledEnergy, ALargeModelSumsAllPairsOnlyIfAskedAndSaysWhichItDid) {
  for (const std::string scaling : {"auto", "exact"}) {
    std::string told;
    std::size_t summed = 0;
    make_model(
        settings_from({{"n", "70000"}, {"scaling", scaling}}),
        [&](const StarTable& /*stars*/, std::size_t targets) { return std::vector(summed = targets, -0.5); },
        [&](const std::string& message) { told += message; });
    EXPECT_THAT(told, testing::HasSubstr(scaling == "auto" ? "sampled" : "summing all"));
    EXPECT_NEAR(static_cast<double>(summed), scaling == "auto" ? 2048 : 70'000, 1);
  }
}

TEST(ModelOptions, BadOrIdleOnesAreRefusedWithTheirCause) {
  const std::vector<std::pair<Typed, std::string>> cases{
      {{{"model", "plumer"}}, "plummer|king|uniform|dehnen"},
      {{{"n", "1"}}, "from 2 to"},
      {{{"n", "1e12"}}, "from 2 to"},
      {{{"w0", "5"}}, "--w0 has no effect without the king model"},
      {{{"model", "king"}, {"w0", "0"}}, "not from 0.1 to 20"},
      {{{"model", "king"}, {"gamma", "1"}}, "--gamma has no effect"},
      {{{"model", "dehnen"}, {"gamma", "2.5"}}, "not from 0 to 2.4"},
      {{{"mass-range", "1,2"}}, "--mass-range has no effect without --imf"},
      {{{"imf", "kroupa"}, {"mass-range", "2,1"}}, "below the second"},
      {{{"imf", "kroupa"}, {"mass-range", "0,1"}}, "0Msun is not from"},
      {{{"imf", "kroupa"}, {"mass-range", "0,1,100"}}, "two values"},
      {{{"segregation", "0.5"}}, "--segregation has no effect"},
      {{{"binary-axes", "1e-4,1e-3"}}, "--binary-axes has no effect"},
      {{{"binary-eccentricity", "circular"}}, "--binary-eccentricity has no effect"},
      {{{"binary-fraction", "10"}}, "not from 0 to 1"},
      {{{"binary-fraction", "0.001"}}, "less than one pair"},
      {{{"binary-fraction", "1"}, {"n", "2"}}, "at least two"},
      {{{"binary-fraction", "1"}, {"binary-axes", "1au,9au"}}, "au means nothing in Hénon units"},
      {{{"binary-fraction", "1"}, {"binary-axes", "1,9au"}}, "unit on both"},
      {{{"binary-fraction", "1"}, {"binary-axes", "1e-3,1e-4"}}, "smaller value comes first"},
      {{{"binary-fraction", "1"}, {"binary-axes", "1,100"}}, "wider than the cluster"},
      {{{"binary-fraction", "1"}, {"binary-axes", "1e-14,1e-3"}}, "rounding"},
      {{{"imf", "1.3,0.5"}}, "does not end in a slope"},
      {{{"imf", "1,2,1,1,3"}}, "must rise"},
      {{{"truncation", "2"}}, "--truncation has no effect"},
      {{{"model", "king"}, {"w0", "12"}, {"truncation", "3.4"}}, "has no edge"},
      {{{"model", "king"}, {"equipartition", "0.5"}}, "--equipartition has no effect without --imf"},
      {{{"anisotropy-radius", "2"}, {"black-hole", "0.1"}}, "cannot be combined with --black-hole"},
      {{{"binary-fraction", "0.5"}, {"binary-systems", "0.5"}}, "cannot be combined"},
      {{{"binary-distribution", "sana"}}, "no effect without --binary-fraction"},
      {{{"binary-distribution", "moe"}}, "needs a physical model"},
      {{{"binary-distribution", "moe"}, {"binary-fraction", "1"}}, "sets its own fraction"},
      {{{"eigenevolution", "yes"}}, "--eigenevolution has no effect"},
      {{{"population", "n=3,mass=1"}}, "a name and a colon"},
      {{{"population", "a:n=3"}}, "mass is missing"},
      {{{"population", "a:n=3,mass=1\na:n=3,mass=1"}}, "is taken"},
      {{{"roche-filling", "1"}, {"mass", "9"}}, "has no edge; use --half-mass-filling"},
      {{{"half-mass-filling", "0.1"}, {"mass", "9"}}, "needs the cluster's orbit"},
      {{{"virial-ratio", "nan"}}, "not a finite number"},
      {{{"virial-ratio", "1"}}, "unbound"},
      {{{"black-hole", "1000"}}, "share of the total"},
      {{{"black-hole", "1000Msun"}}, "Msun means nothing"},
      {{{"mass", "1e4Msun"}}, "without --half-mass-radius"},
      {{{"half-mass-radius", "2pc"}}, "without --mass"},
      {{{"half-mass-radius", "2Msun"}}, "not a unit of length"},
      {{{"half-mass-radius", "2pc"}, {"imf", "kroupa"}, {"mass", "1e4"}}, "either -n or --mass"}};
  for (auto [typed, cause] : cases) {
    typed.emplace("n", "100");
    const Typed& options = typed;
    EXPECT_ERROR(InputError, model(options), cause);
  }
  EXPECT_ERROR(InputError, model({}), "needs -n");
}

}  // namespace
}  // namespace tucana::test
