// Anisotropy, rotation, the lowered isothermal family, several populations, and sizes that the tide sets.

#include "core/errors.hpp"
#include "core/lagrangian.hpp"
#include "core/sorted_indices.hpp"
#include "models/lowered_isothermal.hpp"
#include "models/mass_function.hpp"
#include "models/measure.hpp"
#include "models/placement.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

StarTable unscaled(const Typed& typed, std::size_t count = 60'000) {
  return place_bodies(std::vector(count, 1.0 / static_cast<double>(count)), settings_from(typed), 0).bodies;
}

double half_mass_radius(std::span<const Body> bodies) {
  return lagrangian_radii(bodies, {}, std::array{0.5}).front();
}

/// 2 K_r / K_t between two radii.
double radial_bias(const StarTable& stars, double inner = 0, double outer = INFINITY) {
  double radial = 0, all = 0;
  for (const auto& [m, x, v] : stars.bodies()) {
    if (norm(x) < inner || norm(x) > outer) continue;
    radial += m * dot(x, v) * dot(x, v) / dot(x, x);
    all += m * dot(v, v);
  }
  return 2 * radial / (all - radial);
}

/// 2 K over the virial of the chosen rows in the spherical field of all, whose mass is taken as `mass`. It is
/// 1 for any set of stars that is in equilibrium.
double virial_ratio(const StarTable& stars, double mass, const std::function<bool(std::size_t)>& is_chosen) {
  const double scale = mass / moments(stars).mass;
  double kinetic = 0, virial = 0, inside = 0;
  for (const std::size_t i :
       sorted_indices(stars.size(), [&](std::size_t k) { return norm(stars.position[k]); })) {
    if (is_chosen(i)) {
      kinetic += stars.mass[i] * dot(stars.velocity[i], stars.velocity[i]);
      virial += stars.mass[i] * inside / norm(stars.position[i]);
    }
    inside += scale * stars.mass[i];
  }
  return kinetic / virial;
}

TEST(LoweredIsothermal, AgreesWithLimepy) {
  struct Reference {
    LoweredIsothermal model;
    double edge, half_mass_radius, radial_bias;
  };
  for (const auto& [model, edge, radius, bias] : {Reference{{7, 1}, 33.7086, 3.9209, 1},
                                                  {{5, 2}, 26.9377, 2.0281, 1},
                                                  {{6, 1, 5}, 27.8912, 2.7527, 1.1525}}) {
    const auto sphere = std::move(lowered_isothermal_spheres(model, std::array{MassClass{}}).front());
    EXPECT_NEAR(sphere->radius(1) / edge, 1, 1e-4);
    EXPECT_NEAR(sphere->radius(0.5) / radius, 1, 2e-4);
    Typed typed{{"model", "king"},
                {"w0", std::to_string(model.w0)},
                {"truncation", std::to_string(model.truncation)}};
    if (bias > 1) typed["anisotropy-radius"] = "5";
    const StarTable stars = unscaled(typed);
    EXPECT_NEAR(half_mass_radius(stars.bodies()) / radius, 1, 0.015);
    EXPECT_NEAR(radial_bias(stars), bias, 0.025);
    EXPECT_NEAR(
        virial_ratio(stars, lowered_isothermal_shells(model).back().mass, [](std::size_t) { return true; }),
        1, 0.015);
  }
}

TEST(LoweredIsothermal, EachMassIsInEquilibriumAndHeavyStarsSink) {
  std::vector<double> mass(60'000, 1.0);
  std::fill_n(mass.begin(), 6000, 3.0);
  const StarTable stars =
      place_bodies(mass, settings_from({{"model", "king"}, {"w0", "7"}, {"equipartition", "0.5"}}), 0).bodies;
  const auto bodies = stars.bodies();
  // From limepy 1.3, with mj = [3, 1], Mj = [18, 54] and delta = 0.5.
  EXPECT_NEAR(
      half_mass_radius(std::span(bodies).first(6000)) / half_mass_radius(std::span(bodies).subspan(6000)),
      0.4261, 0.01);
  const double light = virial_ratio(stars, 1, [](std::size_t i) { return i >= 6000; });
  EXPECT_NEAR(virial_ratio(stars, 1, [](std::size_t i) { return i < 6000; }) / light, 1, 0.03);
}

TEST(Anisotropy, FollowsOsipkovAndMerrittAndKeepsTheEquilibrium) {
  for (const char* name : {"plummer", "dehnen"}) {
    const StarTable stars = unscaled({{"model", name}, {"anisotropy-radius", "1.5"}}, 300'000);
    for (const double r : {0.5, 1.5, 3.0})
      EXPECT_NEAR(radial_bias(stars, 0.9 * r, 1.1 * r) / (1 + r * r / 2.25), 1, 0.05) << name << r;
    EXPECT_NEAR(virial_ratio(stars, 0.999, [](std::size_t) { return true; }), 1, 0.015) << name;
  }
  // Merritt (1985) found that a Plummer sphere needs an anisotropy radius of at least 0.75.
  EXPECT_NO_THROW(unscaled({{"anisotropy-radius", "0.76"}}, 10));
  EXPECT_ERROR(InputError, unscaled({{"anisotropy-radius", "0.65"}}, 10), "no equilibrium");
  std::string told;
  make_model(settings_from({{"n", "2000"}, {"anisotropy-radius", "0.76"}}), pair_sum,
             [&](const std::string& note) { told += note; });
  EXPECT_THAT(told, testing::HasSubstr("unstable"));
}

TEST(Rotation, TurnsTheChosenShareAndLeavesPlacesAndSpeeds) {
  const StarTable still = unscaled({}, 20'000);
  for (const double share : {1.0, 0.4, -0.4}) {
    const StarTable stars = unscaled({{"rotation", std::to_string(share)}}, 20'000);
    EXPECT_EQ(stars.position, still.position);
    EXPECT_NEAR(moments(stars).kinetic / moments(still).kinetic, 1, 1e-12);
    double prograde = 0;
    for (const auto& [m, x, v] : stars.bodies()) prograde += cross(x, v).z > 0 ? m : 0;
    EXPECT_NEAR(prograde, (1 + share) / 2, 0.01);
  }
}

TEST(Populations, HaveTheirSizesAndAreEachInEquilibrium) {
  for (const char* name : {"plummer", "dehnen", "king"}) {
    SCOPED_TRACE(name);
    const ModelSettings settings =
        settings_from({{"model", name}, {"population", "inner:n=30000,mass=1,size=0.5"}});
    const StarTable stars =
        place_bodies(std::vector(30'000, 4.0), settings, 0, {std::vector(30'000, 1.0)}).bodies;
    const auto bodies = stars.bodies();
    EXPECT_NEAR(
        half_mass_radius(std::span(bodies).last(30'000)) / half_mass_radius(std::span(bodies).first(30'000)),
        0.5, 0.015);
    const double mass = 1.25 * (settings.profile == Profile::king ? king_shells(6).back().mass : 0.999);
    EXPECT_NEAR(virial_ratio(stars, mass, [](std::size_t i) { return i < 30'000; }), 1, 0.025);
    EXPECT_NEAR(virial_ratio(stars, mass, [](std::size_t i) { return i >= 30'000; }), 1, 0.025);
  }
}

TEST(Populations, AreLabelledAndComeAfterTheMainStars) {
  const StarTable stars = model({{"n", "10"},
                                 {"mass", "10"},
                                 {"half-mass-radius", "1"},
                                 {"binary-fraction", "0.4"},
                                 {"black-hole", "50"},
                                 {"population", "holes:n=2,mass=10..20\ndwarfs:n=1,mass=0.6"}});
  std::vector<std::string> labels(10, "main");
  labels.insert(labels.end(), {"holes", "holes", "dwarfs", "central"});
  EXPECT_EQ(stars.extra, (std::vector<Column>{{"population", labels}}));
  EXPECT_TRUE(stars.mass[10] > 10 && stars.mass[10] < 20);
  EXPECT_EQ(stars.mass[12], 0.6);
}

TEST(RocheFilling, SetsTheEdgeOrTheHalfMassRadius) {
  const auto filled = [](const char* option, const char* share) {
    ModelSettings settings =
        settings_from({{"model", "king"}, {"w0", "3"}, {"n", "4000"}, {"mass", "8000"}, {option, share}});
    settings.tidal_radius_of_sun = 1.5;  // so the cluster's is 30 pc
    return make_model(settings, pair_sum).bodies();
  };
  EXPECT_NEAR(half_mass_radius(filled("half-mass-filling", "0.1")), 3, 0.01);
  // This model's half-mass radius is 0.8388 / (0.6663 * 10^0.672) of its edge.
  EXPECT_NEAR(half_mass_radius(filled("roche-filling", "0.5")) / 15, 0.2679, 0.008);
}

TEST(MassFunction, AnySlopesAndBreaksCanBeGiven) {
  EXPECT_EQ(model({{"n", "50"}, {"imf", "0.3,0.08,1.3,0.5Msun,2.3"}}),
            model({{"n", "50"}, {"imf", "kroupa"}}));
  const MassFunction flat_in_log(settings_from({{"imf", "1,10,2"}}).imf_slopes(), {1, 100});
  Random random(1, Random::Stream::masses);
  std::vector<double> quantiles(20'000);
  for (double& q : quantiles) {
    const double m = flat_in_log.draw(random);
    q = (m < 10 ? std::log(m) : std::log(10) + 1 - 10 / m) / (std::log(10) + 0.9);
  }
  EXPECT_LT(distance_from_uniform(quantiles), uniform_limit);
}

TEST(MassFunction, ARangeOfOneMassGivesEqualMasses) {
  const StarTable stars =
      model({{"n", "9"}, {"imf", "kroupa"}, {"mass-range", "0.4,0.4"}, {"half-mass-radius", "1"}});
  EXPECT_EQ(stars.mass, std::vector(9, 0.4));
}

}  // namespace
}  // namespace tucana::test
