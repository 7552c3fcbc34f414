#include <gtest/gtest.h>

#include <numeric>

#include "core/sorted_indices.hpp"
#include "models/fractal.hpp"
#include "models/measure.hpp"
#include "models/placement.hpp"
#include "models/profiles.hpp"
#include "models/segregation.hpp"
#include "models/sphere.hpp"

namespace tucana::test {
namespace {

constexpr std::size_t many = 100'000;

std::vector<std::size_t> outwards(const StarTable& stars) {
  return sorted_indices(stars.size(), [&](std::size_t i) { return norm(stars.position[i]); });
}

/// The radius that holds `share` of the mass.
double lagrangian_radius(const StarTable& stars, const std::vector<std::size_t>& order, double share) {
  double missing = share * moments(stars).mass;
  std::size_t k = 0;
  while ((missing -= stars.mass[order[k]]) > 0) ++k;
  return norm(stars.position[order[k]]);
}

/// Equal masses that sum to 1, in the sphere's own units.
StarTable unscaled(const Typed& typed, double black_hole = 0) {
  return place_bodies(std::vector(many, 1.0 / many), settings_from(typed), black_hole).bodies;
}

constexpr std::array shares{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9};

struct KingReference {
  const char* w0;
  std::array<double, shares.size()> radii;  ///< in Hénon units
  double king_radius, concentration;
};

// From an independent integration of King's equations.
constexpr KingReference king_references[] = {
    {"3", {0.1574, 0.2808, 0.3686, 0.5566, 0.8388, 1.2087, 1.6043}, 0.6663, 0.6720},
    {"6", {0.1081, 0.1997, 0.2715, 0.4513, 0.8038, 1.4038, 2.1583}, 0.3037, 1.2551},
    {"9", {0.0386, 0.0824, 0.1325, 0.3507, 0.9799, 2.0503, 3.2986}, 0.0636, 2.1185}};

TEST(Profiles, KingMatchesTheReferenceRadii) {
  for (const KingReference& reference : king_references) {
    SCOPED_TRACE(reference.w0);
    EXPECT_NEAR(std::log10(king_shells(std::stod(reference.w0)).back().radius), reference.concentration,
                1e-4);
    const auto sphere = make_sphere(settings_from({{"model", "king"}, {"w0", reference.w0}}), 0);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      EXPECT_NEAR(sphere->radius(shares[k]) * reference.king_radius / reference.radii[k], 1, 2e-3);
    }
  }
}

/// Of a whole model in Hénon units, to four times the noise in the count of stars inside.
void expect_radii(Typed typed, const std::array<double, shares.size()>& radii) {
  typed["n"] = std::to_string(many);
  const StarTable stars = model(typed);
  const std::vector<std::size_t> order = outwards(stars);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const double noise = 4 * std::sqrt(shares[k] * (1 - shares[k]) / many) + 0.004 * shares[k];
    EXPECT_LT(lagrangian_radius(stars, order, shares[k] - noise), radii[k]) << shares[k];
    EXPECT_GT(lagrangian_radius(stars, order, shares[k] + noise), radii[k]) << shares[k];
  }
}

TEST(Profiles, PlummerModel) { expect_radii({}, {0.1300, 0.2334, 0.3087, 0.4778, 0.7686, 1.2811, 2.1837}); }

TEST(Profiles, KingModel) { expect_radii({{"model", "king"}, {"w0", "9"}}, king_references[2].radii); }

TEST(Profiles, UniformModel) {
  std::array<double, shares.size()> radii{};
  for (std::size_t k = 0; k < shares.size(); ++k) radii[k] = 1.2 * std::cbrt(shares[k]);
  expect_radii({{"model", "uniform"}}, radii);
}

// About the origin, so the cusp must also be there.
TEST(Profiles, DehnenModel) {
  std::array<double, shares.size()> radii{};
  for (std::size_t k = 0; k < shares.size(); ++k) radii[k] = 1.0 / 3 / (1 / std::sqrt(shares[k]) - 1);
  expect_radii({{"model", "dehnen"}}, radii);
}

TEST(Speeds, PlummerFollowsItsDistributionFunction) {
  // With q = v / v_escape = sin t, the density of q^2 (1 - q^2)^3.5 dq is sin^2 t cos^8 t dt.
  const auto cumulative = [](double t) {
    return (420 * t + 210 * std::sin(2 * t) - 60 * std::sin(4 * t) - 65 * std::sin(6 * t) -
            22.5 * std::sin(8 * t) - 3 * std::sin(10 * t)) /
           (210 * std::numbers::pi);
  };
  const StarTable stars = unscaled({});
  std::vector<double> quantiles(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double escape = std::sqrt(2 / std::hypot(1.0, norm(stars.position[i])));
    quantiles[i] = cumulative(std::asin(norm(stars.velocity[i]) / escape));
  }
  EXPECT_LT(distance_from_uniform(quantiles), uniform_limit);
}

TEST(Speeds, HernquistHasItsKnownDispersion) {
  const auto sphere = make_sphere(settings_from({{"model", "dehnen"}}), 0);
  for (const double share : shares) {
    const double r = sphere->radius(share);
    const double variance = r * std::pow(1 + r, 3) * std::log(1 + 1 / r) -
                            r / (12 * (1 + r)) * (25 + 52 * r + 42 * r * r + 12 * r * r * r);
    EXPECT_NEAR(sphere->rms_speed(share) / std::sqrt(3 * variance), 1, 0.01) << share;
  }
}

/// In a steady isotropic sphere, the stars inside any radius R obey
/// sum of m (v^2 - M(r) / r) = 4 pi R^3 P(R). So for a smooth weight w(r),
/// sum of m (v^2 (w + r w' / 3) - w M(r) / r) = 0. Returns the first part over the second.
double jeans_ratio(const StarTable& stars, double total_mass, double black_hole, double radius) {
  const double to_sphere = total_mass / moments(stars).mass;
  double inside = black_hole * total_mass;
  double pressure = 0;
  double weight = 0;
  for (const std::size_t i : outwards(stars)) {
    const double r = norm(stars.position[i]);
    const double w = r / radius * std::exp(-r / radius);
    pressure += stars.mass[i] * dot(stars.velocity[i], stars.velocity[i]) * w * (4 - r / radius) / 3;
    weight += stars.mass[i] * w * inside / r;
    inside += to_sphere * stars.mass[i];
  }
  return pressure / weight;
}

void expect_equilibrium(const StarTable& stars, double total_mass, double black_hole, double tolerance) {
  const std::vector<std::size_t> order = outwards(stars);
  for (const double share : {0.05, 0.3, 0.7}) {
    EXPECT_NEAR(jeans_ratio(stars, total_mass, black_hole, lagrangian_radius(stars, order, share)), 1,
                tolerance)
        << share;
  }
}

TEST(Speeds, EveryProfileIsInEquilibrium) {
  for (const char* gamma : {"0", "0.5", "1.5", "2", "2.4"}) {
    SCOPED_TRACE(gamma);
    expect_equilibrium(unscaled({{"model", "dehnen"}, {"gamma", gamma}}), 1, 0, 0.04);
  }
  for (const char* w0 : {"0.1", "3", "9", "20"}) {
    SCOPED_TRACE(w0);
    const double mass = king_shells(std::stod(w0)).back().mass;
    expect_equilibrium(unscaled({{"model", "king"}, {"w0", w0}}), mass, 0, 0.04);
  }
}

TEST(Speeds, StarsAreInEquilibriumWithABlackHole) {
  expect_equilibrium(unscaled({{"model", "dehnen"}}, 0.2), 1, 0.2, 0.04);
  expect_equilibrium(unscaled({}, 0.02), 1, 0.02, 0.04);
}

TEST(Segregation, KeepsTheProfileAndTheEquilibrium) {
  std::vector<double> mass(many, 1);
  std::fill_n(mass.begin(), many / 10, 4);
  const StarTable stars = place_bodies(mass, settings_from({{"segregation", "1"}}), 0).bodies;
  EXPECT_NEAR(lagrangian_radius(stars, outwards(stars), 0.5), 1.3048, 0.015);
  expect_equilibrium(stars, 1, 0, 0.04);

  const auto energy = [&](std::size_t i) {
    return dot(stars.velocity[i], stars.velocity[i]) / 2 - 1 / std::hypot(1.0, norm(stars.position[i]));
  };
  const std::vector<std::size_t> by_energy = sorted_indices(many, energy);
  EXPECT_EQ(
      std::count_if(by_energy.begin(), by_energy.begin() + many / 11, [&](auto i) { return mass[i] < 4; }),
      0);
}

TEST(Segregation, RunsFromRandomToSorted) {
  std::vector<double> mass(3000);
  std::iota(mass.begin(), mass.end(), 1.0);
  Random random(1, Random::Stream::segregation);
  // A star's place among the free ones has the mean (1 - S) / (2 - S); the heaviest few find all free.
  for (const double degree : {0.0, 0.5, 0.9, 1.0}) {
    double mean_place = 0;
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<std::size_t> order = segregated_order(mass, degree, random);
      for (std::size_t k = 0; k < order.size(); ++k) {
        if (order[k] >= 2970) mean_place += static_cast<double>(k) / (3000 * 30 * 40);
      }
      std::sort(order.begin(), order.end());
      ASSERT_EQ(std::adjacent_find(order.begin(), order.end()), order.end());
    }
    EXPECT_NEAR(mean_place, (1 - degree) / (2 - degree), 0.03) << degree;
  }
}

TEST(Fractal, HasTheDimensionAskedFor) {
  for (const double dimension : {1.6, 2.0, 2.6, 3.0}) {
    Random random(1, Random::Stream::sphere);
    // Pairs closer than r grow as r^D.
    double near = 0;
    double far = 0;
    for (int trial = 0; trial < 8; ++trial) {
      const std::vector<FractalPoint> points = fractal_points(20'000, dimension, random);
      for (std::size_t i = 0; i < 200; ++i) {
        for (std::size_t k = i + 1; k < points.size(); ++k) {
          const double r = norm(points[i].position - points[k].position);
          near += r < 0.04 ? 1 : 0;
          far += r < 0.16 ? 1 : 0;
        }
      }
    }
    EXPECT_NEAR(std::log(far / near) / std::log(4), dimension, 0.15);
  }
}

TEST(Fractal, NeighboursMoveTogether) {
  const StarTable stars = model({{"model", "uniform"}, {"n", "1000"}, {"fractal-dimension", "1.6"}});
  double mean_square = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::size_t nearest =
        sorted_indices(stars.size(), [&](auto k) { return norm(stars.position[k] - stars.position[i]); })[1];
    mean_square += std::pow(norm(stars.velocity[nearest] - stars.velocity[i]), 2) / 1000;
  }
  EXPECT_LT(mean_square, 0.25);  // unrelated stars would give 1
}

TEST(Fractal, TheHalfMassRadiusIsAboutTheCentreOfMass) {
  const StarTable stars =
      model({{"n", "301"}, {"fractal-dimension", "1"}, {"mass", "100"}, {"half-mass-radius", "2"}});
  EXPECT_NEAR(lagrangian_radius(stars, outwards(stars), 0.5), 2, 1e-12);
}

TEST(Fractal, DimensionThreeKeepsTheProfile) {
  const StarTable stars = unscaled({{"fractal-dimension", "3"}});
  EXPECT_NEAR(lagrangian_radius(stars, outwards(stars), 0.5), 1.3048, 0.015);
}

}  // namespace
}  // namespace tucana::test
