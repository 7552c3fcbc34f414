#include "core/guiding_centre.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace tucana::test {
namespace {

/// How far a guide strays from its field, and how much its derivatives jump between segments.
struct Flaws {
  double acceleration = 0, jerk = 0, snap = 0;
  int segments = 0;
};

Flaws follow(GuidingCentre& guide, const Field& field, double until) {
  Flaws flaws;
  const auto note = [](double& worst, Vec3 found, Vec3 expected) {
    worst = std::max(worst, norm(found - expected) / norm(expected));
  };
  for (; guide.end() < until && flaws.segments < 100'000; ++flaws.segments) {
    const shared::GuidingCentreSegment segment = guide.segment();
    EXPECT_EQ(std::fmod(segment.start, segment.length), 0);
    EXPECT_EQ(segment.length, std::ldexp(1.0, std::ilogb(segment.length)));
    for (const double share : {0.03, 0.41, 0.77}) {
      const shared::GuidingCentreMotion motion =
          shared::guiding_centre_motion(&segment, share * segment.length);
      note(flaws.acceleration, motion.acceleration, field.acceleration(motion.position));
    }
    const shared::GuidingCentreMotion before = guide.motion(guide.end());
    guide.next();
    const shared::GuidingCentreMotion after = guide.motion(segment.start + segment.length);
    EXPECT_EQ(after.position, before.position);
    EXPECT_EQ(after.velocity, before.velocity);
    note(flaws.jerk, before.jerk, after.jerk);
    note(flaws.snap, before.snap, after.snap);
  }
  return flaws;
}

void expect_smooth(const Flaws& flaws) {
  EXPECT_LT(flaws.acceleration, 1e-13);
  EXPECT_LT(flaws.jerk, 1e-9);
  EXPECT_LT(flaws.snap, 1e-6);
}

TEST(Guide, FollowsGalpysOrbitInTheMilkyWay) {
  const Units units = Units::astronomical();
  const Field field = Field::parse("mw2014", units);
  const double end = parse_quantity("500Myr", Dimension::time, units);
  GuidingCentre guide(field, {8000, 0, 500}, {30, 180, 60}, 1);
  expect_smooth(follow(guide, field, end));
  EXPECT_LT(norm(guide.motion(end).position - Vec3{-5853.26429, 3025.60166, -202.01942}), 2e-5);
  EXPECT_LT(norm(guide.motion(end).velocity - Vec3{-50.852697, -219.730382, 76.078534}), 2e-6);
}

TEST(Guide, ClosesKeplerOrbits) {
  const Field field = Field::parse("point:mass=1", {});
  for (const double e : {0.0, 0.5, 0.999}) {
    const Vec3 apocentre{1 + e, 0, 0};
    GuidingCentre guide(field, apocentre, {0, std::sqrt((1 - e) / (1 + e)), 0}, 1e-5);
    const Flaws flaws = follow(guide, field, 20 * std::numbers::pi);
    expect_smooth(flaws);
    EXPECT_LT(flaws.segments, 3000);
    EXPECT_LT(norm(guide.motion(20 * std::numbers::pi).position - apocentre), 1e-10) << e;
  }
}

TEST(Guide, FallsThroughASingularCentreAndComesBack) {
  for (const char* name :
       {"point:mass=1", "hernquist:mass=1,scale=0.1", "log:speed=1,core=0,flattening=0.9"}) {
    const Field field = Field::parse(name, {});
    GuidingCentre guide(field, {1, 0, 0}, {}, 1e-3);
    const Flaws flaws = follow(guide, field, 3);
    EXPECT_LT(flaws.segments, 1000) << name;
    const shared::GuidingCentreMotion motion = guide.motion(3);
    EXPECT_NEAR(dot(motion.velocity, motion.velocity) / 2 + field.potential(motion.position),
                field.potential({1, 0, 0}), 1e-9)
        << name;
  }
}

TEST(Guide, RestsAtTheCentre) {
  GuidingCentre guide(Field::parse("point:mass=1", {}), {}, {}, 1);
  guide.next();
  EXPECT_EQ(guide.end(), 0x1p41);
  EXPECT_EQ(guide.motion(guide.end()).position, Vec3{});
}

}  // namespace
}  // namespace tucana::test
