// Fields that are not symmetric about an axis, or that move, turn, grow and fade.

#include <fstream>
#include <numbers>
#include <random>

#include "core/errors.hpp"
#include "core/guiding_centre.hpp"
#include "support/errors.hpp"
#include "support/reference_orbits.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace tucana::test {
namespace {

const std::string tensors = "tidal-tensor:rows=-9 1 2 3 4 5 6;-1 2 0 1 -1 3 2;0.5 0 1 0 2 1 -3;9 1 1 2 0 0 1";

const std::vector<std::string> changing_fields{
    "bar:strength=0.7,radius=1.1,spin=0.8,angle=25deg",
    "bar:strength=0.7,radius=1.1,spin=-0.8,angle=1rad,grow=-9..7,x=0.2,vz=0.1",
    "arms:number=3,pitch=25deg,density=0.5,radius=1,scale=2,height=0.4,spin=0.6,angle=20deg",
    "arms:number=1,pitch=40deg,density=0.5,radius=1,scale=2,height=0.4,spin=-0.6,angle=0,fade=-8..9",
    "nfw:mass=2,scale=1.7,y-ratio=0.8,z-ratio=0.5,angle=30deg,spin=0.3",
    "plummer:mass=2,scale=0.7,decay=3,delay=-20",
    "plummer:mass=3,scale=2\nhernquist:mass=1,scale=0.7,x=3,vy=0.5,vz=0.2,epoch=1,reflex=yes,grow=-9..9",
    "log:speed=1.5,core=0.3,flattening=0.8,x=1,fade=-9..9", tensors,
    // The trials lie on both sides of each edge.
    table_of(Field::parse("miyamoto-nagai:mass=2,a=1,b=0.5", {}), 1, 3),
    table_of(Field::parse("plummer:mass=2,scale=2,x=0.3,y=0.2,z=0.1", {}), 1, 3, 1e-5) +
        ",spin=0.4,x=0.1,grow=-9..9"};

TEST(ChangingField, EachTermIsTheDerivativeOfTheLastInAnyUnitsAndEitherDirection) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  const auto any = [&] { return Vec3{normal(random), normal(random), normal(random)}; };
  for (const std::string& text : changing_fields) {
    SCOPED_TRACE(text);
    for (int trial = 0; trial < 40; ++trial) {
      const Field field = Field::parse(text, {}).scaled(1.3, trial % 2 == 0 ? 0.7 : -0.7, normal(random));
      const Vec3 x = any(), v = any(), a = any();
      const double h = 1e-4 * std::min(1.0, std::hypot(x.x, x.y)) / (1 + norm(v));
      const auto slope = [&](auto of) {
        const auto at = [&](double t) { return of(field.at(t), x + t * v + t * t / 2 * a, v + t * a); };
        return (8.0 * (at(h) - at(-h)) - (at(2 * h) - at(-2 * h))) / (12 * h);
      };
      const shared::FieldForce f = field.force(x, v, a);
      // Differences across a spline's knots are less accurate.
      const double limit =
          (text.starts_with("table") ? 1e-7 : 1e-8) * (norm(f.acceleration) + norm(f.jerk) + norm(f.snap));
      EXPECT_LT(norm(f.acceleration - field.acceleration(x)), 1e-7 * limit);
      EXPECT_NEAR(slope([&](const Field& now, Vec3, Vec3) { return now.potential(x); }), f.power, limit);
      EXPECT_NEAR(slope([&](const Field&, Vec3 y, Vec3) { return field.potential(y); }),
                  -dot(f.acceleration, v), limit);
      EXPECT_LT(
          norm(slope([&](const Field&, Vec3 y, Vec3) { return field.acceleration(y); }) - field.tide(x, v)),
          limit);
      EXPECT_LT(norm(slope([&](const Field& now, Vec3 y, Vec3) { return now.acceleration(y); }) - f.jerk),
                limit);
      EXPECT_LT(
          norm(slope([&](const Field& now, Vec3 y, Vec3 w) { return now.force(y, w, a).jerk; }) - f.snap),
          limit);
      EXPECT_NEAR(slope([&](const Field& now, Vec3 y, Vec3 w) { return now.force(y, w, a).power; }),
                  f.power_change, limit);
    }
  }
}

TEST(ChangingField, IsFiniteAtTheCentreAndFarAway) {
  for (const std::string& text : changing_fields) {
    const Field field = Field::parse(text, {});
    for (const Vec3 x : {Vec3{}, Vec3{0, 0, 1}, Vec3{1e-9, 0, 0}, Vec3{1, 0, 1e9}, Vec3{1e12, 0, 0}}) {
      const shared::FieldForce f = field.force(x, {1, 2, 3}, {3, 2, 1});
      EXPECT_TRUE(std::isfinite(field.potential(x) + norm(f.acceleration + f.jerk + f.snap) + f.power_change))
          << text;
    }
  }
}

TEST(ChangingField, AccelerationsAgreeWithGalpy) {
  for (const auto& [orbit, expected] :
       {std::pair{&reference_orbits[0], Vec3{-5930.4921, 23.8225, -1513.3012}},
        {&reference_orbits[1], Vec3{-5719.4126, 36.7454, -1699.1147}},
        {&reference_orbits[4], Vec3{-1197.7180, -325.9436, -788.6412}}}) {
    const Field field = Field::parse(orbit->field, Units::astronomical());
    EXPECT_LT(norm(1000 * field.acceleration(orbit->start.position) - expected), 1e-4) << orbit->field;
  }
}

TEST(ChangingField, OrbitsAgreeWithGalpyBothWays) {
  const Units units = Units::astronomical();
  const double duration = parse_quantity("500Myr", Dimension::time, units);
  for (const ReferenceOrbit& orbit : reference_orbits) {
    const Field field = Field::parse(orbit.field, units);
    for (const auto& [time, expected] : {std::pair{duration, orbit.later}, {-duration, orbit.earlier}}) {
      const Body end = follow_orbit(field, orbit.start, time);
      EXPECT_LT(norm(end.position - expected.position), 0.002) << orbit.field;
      EXPECT_LT(norm(end.velocity - expected.velocity), 2e-5) << orbit.field;
    }
  }
}

TEST(ChangingField, ATriaxialHaloHasItsDensity) {
  for (const auto& [b, c, tolerance] : {std::tuple{0.9, 0.7, 1e-8}, {1.5, 0.5, 1e-6}, {0.3, 3.0, 1e-3}}) {
    const Field halo = Field::parse(fmt::format("nfw:mass=2,scale=1.7,y-ratio={},z-ratio={}", b, c), {});
    for (const double r : {0.01, 1.0, 20.0}) {
      const Vec3 x = r * Vec3{0.6, 0.48, 0.64};
      const double m = norm({x.x, x.y / b, x.z / c});
      EXPECT_NEAR(halo.density(x) * 4 * std::numbers::pi * m * (1.7 + m) * (1.7 + m) / 2, 1, tolerance) << r;
    }
  }
}

TEST(ChangingField, ArmsTrailInEitherSenseOfRotation) {
  const std::string arms = "arms:number=2,pitch=15deg,density=1,radius=1,scale=2,height=0.1,";
  const Field left = Field::parse(arms + "angle=20deg,spin=1", {}).at(0.3);
  const Field right = Field::parse(arms + "angle=-20deg,spin=-1", {}).at(0.3);
  EXPECT_NEAR(left.potential({0.7, 0.9, 0.1}), right.potential({0.7, -0.9, 0.1}), 1e-15);
}

TEST(ChangingField, AmplitudesFollowTheirLaws) {
  const auto share = [](const std::string& modifiers, double time) {
    return -Field::parse("point:mass=1," + modifiers, {}).at(time).potential({1, 0, 0});
  };
  const double xi = -0.5;
  EXPECT_DOUBLE_EQ(share("grow=2..6", 3), 3 * std::pow(xi, 5) / 16 - 5 * cube(xi) / 8 + 15 * xi / 16 + 0.5);
  EXPECT_EQ(share("grow=2..6", 1), 0);
  EXPECT_EQ(share("grow=2..6,fade=8..9", 7), 1);
  EXPECT_EQ(share("grow=2..6,fade=8..9", 10), 0);
  EXPECT_EQ(share("decay=2,delay=1", 0.5), 1);
  EXPECT_DOUBLE_EQ(share("decay=2,delay=1", 5), std::exp(-2));
}

TEST(ChangingField, ALoneMovingComponentGoesStraightFromItsEpoch) {
  const Field field = Field::parse("point:mass=1,x=1,vy=2,epoch=3", {});
  for (const double time : {-40.0, 0.0, 3.0, 1e6})
    EXPECT_NEAR(field.at(time).potential({1, 2 * (time - 3), 4}), -0.25, 1e-15);
}

TEST(ChangingField, StretchesCoverAllTimesWithoutAGap) {
  for (const double unit : {0.3, -0.3}) {
    const Field field = Field::parse(changing_fields[6] + "\n" + tensors, {}).scaled(1, unit, 1);
    for (double time = 0; time < 100;) {
      const Field::Stretch stretch = field.stretch_at(time);
      ASSERT_TRUE(stretch.start < time && time <= stretch.end);
      const double late = std::min(stretch.end, 100.0);
      const Vec3 a = shared::field_sum(stretch.components.data(), 3, late, {1, 1, 1}, {}, {}, 2).acceleration;
      EXPECT_LT(norm(a - field.at(late).acceleration({1, 1, 1})), 1e-12);
      time = std::nextafter(stretch.end, INFINITY);
    }
  }
}

TEST(TensorTable, IsReadInItsUnitsAndNeedsNoFileAfterwards) {
  const Scratch folder;
  const std::string path = (folder.path() / "tensors.csv").string();
  std::ofstream file(path);
  file << "\xEF\xBB\xBFtime,Txx,Txy,Txz,Tyx,Tyy,Tyz,Tzx,Tzy,Tzz\r\n# a comment\r\n";
  for (int k = 0; k <= 200; ++k)
    file << fmt::format("{},{},1,0,3,-1,0,0,0,-2\r\n", 0.05 * k, 2 + std::sin(0.05 * k));
  file.close();
  const Units units = Units::parse("Msun,pc,pc/Myr");
  const Field field = Field::parse("tidal-tensor:file=" + path + ",unit=Gyr", units);
  EXPECT_LT(norm(1e6 * field.at(4321).acceleration({1, 0, 1}) - Vec3{2 + std::sin(4.321), 2, -2}), 1e-7);
  EXPECT_EQ(field.at(1e5).acceleration({1, 2, 3}), field.at(2e5).acceleration({1, 2, 3}));
  EXPECT_NEAR(field.tidal_radius({3e-6 * 8}), 2, 1e-12);  // the eigenvalues are 3, -2 and -2
  EXPECT_ERROR(InputError, field.check_covers(0, 10'001), "from 0 to 10000");
  std::filesystem::remove(path);
  EXPECT_EQ(Field::parse(field.lines()[0], units).at(77).potential({1, 2, 3}),
            field.at(77).potential({1, 2, 3}));
}

TEST(ChangingField, ReadsUnits) {
  const Units units = Units::parse("1e10Msun,kpc,kpc/Myr");
  const Field field = Field::parse(
      "mw2014\nbar:strength=1500(km/s)^2,radius=3500pc,spin=0.0409084866rad/Myr,angle=0.436332313rad", units);
  const double speed = 1.022712165046e-3;
  const Field expected = Field::parse(reference_orbits[0].field, Units::astronomical());
  EXPECT_NEAR(field.at(10).acceleration({8, 1, 0}).y / (speed * speed) / 1000,
              expected.at(10.22712165046).acceleration({8000, 1000, 0}).y, 1e-8);
}

TEST(ChangingField, MistakesAreNamed) {
  const std::string arms = "arms:density=1,radius=1,scale=1,height=1,spin=1,angle=0,";
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"bar:strength=1,radius=1,spin=1", "angle is missing"},
           {"bar:strength=1,radius=1,spin=1,angle=25", "needs the unit deg or rad"},
           {"bar:strength=1,radius=1,spin=40km/s,angle=0", "not a unit of angular speed"},
           {"bar:strength=1,radius=1,spin=40km/s/kpc,angle=0", "needs physical units"},
           {"bar:strength=1,radius=1,spin=1,angle=0,x=1,reflex=yes", "only for spheres, discs and log"},
           {arms + "number=2.5,pitch=9deg", "whole number"},
           {arms + "number=2,pitch=0", "at least 1deg"},
           {"nfw:mass=1,scale=1,z-ratio=0.01", "from 0.3 to 3"},
           {"nfw:mass=1,scale=1,angle=3deg", "no effect without y-ratio"},
           {"point:mass=1,spin=1", "'spin=1' is not a parameter"},
           {"point:mass=1,reflex=yes", "away from the origin"},
           {"point:mass=1,x=1,reflex=maybe", "no|yes"},
           {"point:mass=1,grow=5", "not two times"},
           {"point:mass=1,grow=5..1", "before the second"},
           {"point:mass=1,grow=1..5Myr", "unit on both"},
           {"point:mass=1,grow=3..4,fade=1..2", "leaves no field"},
           {"point:mass=1,delay=1", "without decay"},
           {"point:mass=1,epoch=1", "needs a velocity"},
           {"tidal-tensor:file=absent.txt,unit=1", "absent.txt: No such file"},
           {"tidal-tensor:rows=0 1 2 3", "line 1: it has 4 values"},
           {"tidal-tensor:rows=t xx yy zz xy xz yz;0 1 2 3 4 5 6", "the columns must be"},
           {"tidal-tensor:rows=1 1 2 3 4 5 6;1 1 2 3 4 5 6", "line 2: its time is not after"}}) {
    EXPECT_ERROR(InputError, Field::parse(mistake.first, {}), mistake.second);
  }
}

}  // namespace
}  // namespace tucana::test
