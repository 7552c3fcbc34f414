#include "gravity/direct_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "gravity/potential.hpp"
#include "support/devices.hpp"

namespace tucana::test {
namespace {

using shared::Body;

Vec3 vec(const double* v) { return {v[0], v[1], v[2]}; }

/// The sums, and the sizes of all their terms added up, to which rounding errors are in proportion.
struct Reference {
  Gravity sum;
  double acceleration_size = 0, jerk_size = 0, snap_size = 0;
};

/// Differentiates m r f(s), with f = s^(-3/2) and s = r^2 + eps^2, by the product rule: not the kernels'
/// form.
Reference reference(const std::vector<Body>& bodies, std::size_t target, double softening) {
  Reference total;
  const Body& own = bodies[target];
  for (const Body& other : bodies) {
    if (&other == &own || other.mass == 0) continue;
    const Vec3 r = vec(other.x) - vec(own.x), v = vec(other.v) - vec(own.v), a = vec(other.a) - vec(own.a);
    const double s = dot(r, r) + softening * softening, s1 = 2 * dot(r, v), s2 = 2 * (dot(v, v) + dot(r, a));
    const double f = other.mass / (s * std::sqrt(s));
    const double f1 = -1.5 * f * s1 / s, f2 = f * (3.75 * s1 * s1 / s - 1.5 * s2) / s;
    total.sum.potential -= f * s;
    total.sum.acceleration += f * r;
    total.sum.jerk += f * v + f1 * r;
    total.sum.snap += f * a + 2 * f1 * v + f2 * r;
    total.acceleration_size += f * norm(r);
    total.jerk_size += 2 * f * norm(v);
    total.snap_size += 2 * f * norm(a) + 6 * f * dot(v, v) / std::sqrt(s);
  }
  return total;
}

using Combination = std::tuple<int, Precision, Layout>;

class Sums : public testing::TestWithParam<Combination> {
 protected:
  /// What the precision holds in floats is made of floats, so that only the arithmetic is judged.
  std::vector<Body> random_bodies(std::size_t n, double offset = 0) {
    std::normal_distribution<double> normal;
    const auto draw = [&](double mean, bool all_digits) {
      const double value = mean + normal(engine);
      return all_digits ? value : static_cast<float>(value);
    };
    std::vector<Body> bodies(n);
    for (Body& body : bodies) {
      body.mass = std::exp(normal(engine)) / static_cast<double>(n);
      for (int k = 0; k < 3; ++k) {
        body.x[k] = draw(offset, precision != Precision::single);
        body.v[k] = draw(0, doubles);
        body.a[k] = draw(0, doubles);
      }
    }
    return bodies;
  }

  /// Compares about 200 of the targets, the first and the last among them.
  void expect_right(const std::vector<Body>& bodies, std::size_t targets, double softening) {
    SCOPED_TRACE(testing::Message() << targets << " of " << bodies.size() << ", softening " << softening);
    sum.load(bodies);
    sum.enqueue(targets, softening);
    const std::vector<Gravity> results = sum.results();
    ASSERT_EQ(results.size(), targets);
    const double tolerance = doubles ? 1e-13 : 5e-6;
    const std::size_t compared = std::min<std::size_t>(targets, 200);
    for (std::size_t k = 0; k < compared; ++k) {
      const std::size_t i = k == 0 ? 0 : k * (targets - 1) / (compared - 1);
      const Gravity& got = results[i];
      const Reference wanted = reference(bodies, i, softening);
      ASSERT_LE(std::abs(got.potential - wanted.sum.potential), -tolerance * wanted.sum.potential) << i;
      ASSERT_LE(norm(got.acceleration - wanted.sum.acceleration), tolerance * wanted.acceleration_size) << i;
      ASSERT_LE(norm(got.jerk - (order >= 4 ? wanted.sum.jerk : Vec3())), tolerance * wanted.jerk_size) << i;
      ASSERT_LE(norm(got.snap - (order >= 6 ? wanted.sum.snap : Vec3())), tolerance * wanted.snap_size) << i;
    }
  }

  int order = std::get<0>(GetParam());
  Precision precision = std::get<1>(GetParam());
  bool doubles = precision == Precision::double_precision;
  DirectSum sum{shared_device(std::get<2>(GetParam())), {.order = order, .precision = precision}};
  std::mt19937_64 engine{1};
};

std::string combination_name(const testing::TestParamInfo<Combination>& test) {
  const auto [order, precision, layout] = test.param;
  std::string text = "order" + std::to_string(order) + '_' + std::string(name(precision));
  std::ranges::replace(text, '-', '_');
  return text + (layout == Layout::portable ? "_portable" : "");
}

INSTANTIATE_TEST_SUITE_P(Every, Sums,
                         testing::Combine(testing::Values(2, 4, 6),
                                          testing::Values(Precision::double_precision,
                                                          Precision::double_single, Precision::single),
                                          testing::Values(Layout::native, Layout::portable)),
                         combination_name);

TEST_P(Sums, MatchTheHostAtAwkwardSizes) {
  for (const std::size_t n : {1, 2, 3, 1031, 17, 0, 33, 128, 129, 2053}) {
    const std::vector<Body> bodies = random_bodies(n);
    for (const double softening : {0.0, 0.05}) expect_right(bodies, n, softening);
  }
}

TEST_P(Sums, MatchTheHostOverSeveralChunksOfSources) {
  const std::vector<Body> bodies = random_bodies(33'013);
  for (const std::size_t targets : {1, 7, 61}) expect_right(bodies, targets, 0);
}

TEST_P(Sums, KeepTheirDigitsFarFromTheOrigin) { expect_right(random_bodies(101, 1e4), 101, 0); }

TEST_P(Sums, AreRightForStarsAtOnePoint) {
  std::vector<Body> bodies = random_bodies(40);
  std::copy_n(bodies[0].x, 3, bodies[39].x);
  expect_right(bodies, 40, 0.1);
  bodies[0].mass = bodies[39].mass = 0;
  expect_right(bodies, 40, 0);
}

TEST_P(Sums, AreRightForHeavyAndFastStars) {
  std::vector<Body> bodies = random_bodies(40);
  bodies[3].mass = 1e4;
  bodies[5].v[0] = 1 << 14;
  expect_right(bodies, 40, 0);
}

TEST_P(Sums, RepeatToTheBit) {
  sum.load(random_bodies(3001));
  const auto accelerations = [this] {
    sum.enqueue(301, 0);
    std::vector<Vec3> values;
    for (const Gravity& gravity : sum.results()) values.push_back(gravity.acceleration);
    return values;
  };
  const std::vector<Vec3> first = accelerations();
  EXPECT_TRUE(accelerations() == first);
}

TEST(Potentials, AreInTheStarsUnits) {
  StarTable stars{.units = Units::astronomical()};
  stars.add(1, {0, 0, 0}, {});
  stars.add(10, {1, 0, 0}, {});
  stars.add(100, {0, 2, 0}, {});
  const double G = 4.300917e-3;  // pc (km/s)^2 / Msun
  for (const auto& potential : {Potentials(shared_device())(stars, 0, 3), potentials_on_host(stars, 0)}) {
    EXPECT_NEAR(potential.at(0), -G * (10 + 50), 1e-7);
    EXPECT_NEAR(potential.at(2), -G * (0.5 + 10 / std::sqrt(5.0)), 1e-8);
  }
}

TEST(Potentials, MatchTheHostAtAnyScaleAndOverSeveralBatches) {
  std::mt19937_64 engine(3);
  std::normal_distribution<double> normal;
  for (const Layout layout : {Layout::native, Layout::portable}) {
    Potentials on_device(shared_device(layout));
    for (const auto& [n, length] : {std::pair{1, 1.0}, {301, 3e22}, {301, 1e-25}, {9001, 1.0}}) {
      StarTable stars;
      for (int i = 0; i < n; ++i)
        stars.add(2e30, length * Vec3{normal(engine), normal(engine), normal(engine)}, {});
      const double softening = n == 301 ? 0 : 0.01;
      const std::vector<double> got = on_device(stars, softening, n),
                                wanted = potentials_on_host(stars, softening);
      for (int i = 0; i < n; ++i) ASSERT_NEAR(got.at(i), wanted[i], -1e-13 * wanted[i]) << length;
    }
  }
}

}  // namespace
}  // namespace tucana::test
