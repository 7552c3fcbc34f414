// What is worked out before anything is drawn.

#include <gmock/gmock.h>

#include <random>

#include "pictures/view/labels.hpp"
#include "pictures/view/shot.hpp"

namespace tucana::view {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

StarTable gaussian_cloud(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  const auto draw = [&] { return Vec3{normal(engine), normal(engine), normal(engine)}; };
  StarTable stars;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 position = draw();
    stars.add(1 / static_cast<double>(count), position, 0.3 * draw());
  }
  return stars;
}

Sky sky_of(StarTable stars, std::optional<Colouring> colouring = {}, std::optional<double> error = {}) {
  return make_sky(std::make_shared<const Moment>(Moment{std::move(stars), error}), {}, colouring);
}

std::vector<std::string> words_of(const Sky& sky) {
  std::vector<std::string> words;
  for (const Panel& panel : Labels({960, 720}).facts(sky, Camera({}, sky))) {
    for (const Text& text : panel.texts) words.push_back(text.words);
  }
  return words;
}

TEST(Sky, CentreIsTheClustersHoweverFarAwayAndWhateverElseThereIs) {
  constexpr Vec3 far{1e9, -2e9, 0};
  StarTable stars = gaussian_cloud(2000, 1);
  const Sky at_home = sky_of(stars);
  for (Vec3& position : stars.position) position += far;
  const Sky away = sky_of(stars);
  EXPECT_NEAR(away.sprites[7].position[0], at_home.sprites[7].position[0], 1e-5);

  stars.add(0.3, far + Vec3{1e4, 0, 0}, {});
  const Sky with_runaway = sky_of(stars);
  EXPECT_LT(norm(with_runaway.centre - far), 0.2);
  EXPECT_NEAR(with_runaway.scales.span / at_home.scales.span, 1, 0.01);
}

TEST(Sky, ColoursByMassUnlessMassesAreEqual) {
  StarTable stars = gaussian_cloud(50, 2);
  stars.velocity[3] = {9, 0, 0};
  const Sky equal = sky_of(stars);
  EXPECT_EQ(equal.colouring, Colouring::speed);
  EXPECT_GT(equal.sprites[3].light[0], 5 * equal.sprites[3].light[2]) << "the fastest is red";

  stars.mass[3] *= 10;
  const Sky unequal = sky_of(stars);
  EXPECT_EQ(unequal.colouring, Colouring::mass);
  EXPECT_GT(unequal.sprites[3].light[2], 5 * unequal.sprites[3].light[0]) << "the heaviest is blue";
  EXPECT_GT(unequal.sprites[3].size, 1.5 * unequal.sprites[4].size);
}

TEST(Sky, MarksBothStarsOfABinary) {
  StarTable stars = gaussian_cloud(40, 3);
  for (Vec3& velocity : stars.velocity) velocity *= 100;
  stars.add(0.025, stars.position[0] + Vec3{1e-4, 0, 0}, stars.velocity[0]);
  const Sky sky = sky_of(stars, Colouring::binary);
  EXPECT_EQ(sky.sprites[0].light, sky.sprites[40].light);
  EXPECT_NE(sky.sprites[0].light, sky.sprites[1].light);
  EXPECT_THAT(words_of(sky), IsSupersetOf({"2 in binaries", "39 single"}));
}

TEST(Sky, DegenerateSystemsGiveFiniteNumbers) {
  std::vector<StarTable> systems(4);
  systems[0].add(1, {5, 5, 5}, {});
  for (int i = 0; i < 100; ++i) {
    systems[1].add(0, {1.0 * i, 0, 0}, {});
    systems[2].add(1, {}, {});
    systems[3].add(i == 0 ? 1e30 : 0, {1e-3 * i * std::pow(10, i), 0, 0}, {0, 1e4, 0});
  }
  for (const StarTable& stars : systems) {
    for (const Colouring colouring : {Colouring::mass, Colouring::speed, Colouring::binary}) {
      const Sky sky = sky_of(stars, colouring);
      const Shot shot = compose(sky, Camera({}, sky), {640, 480}, {});
      float sum = shot.pixels_per_length + shot.exposure + shot.star_width + shot.target[0];
      for (const Sprite& sprite : sky.sprites) sum += sprite.position[0] + sprite.size + sprite.light[1];
      EXPECT_TRUE(std::isfinite(sum)) << "system " << &stars - systems.data();
    }
  }
}

TEST(Labels, StateTimeCountErrorAndUnits) {
  StarTable stars = gaussian_cloud(1024, 4);
  stars.time = 2.5;
  EXPECT_THAT(words_of(sky_of(stars)), IsSupersetOf({"t = 2.5", "N = 1,024", "speed"}));
  stars.units = Units::astronomical();  // 1 pc/(km/s) is 0.977792 Myr
  EXPECT_THAT(
      words_of(sky_of(stars, {}, -3.21e-7)),
      IsSupersetOf({"t = 2.44448 Myr", "N = 1,024   ·   energy error -3.2e-07", "speed in km/s", "2 pc"}));
  stars.units = Units::parse("Msun,au,au/yr");
  EXPECT_THAT(words_of(sky_of(stars)), Contains("t = 2.5 yr"));
}

TEST(Labels, ScaleBarIsAsLongAsItSays) {
  const Sky sky = sky_of(gaussian_cloud(100, 5));
  Camera camera({}, sky);
  for (int step = 0; step < 30; ++step) {
    const Size size{500 + 70 * step, 900};
    const Panel ruler = Labels(size).facts(sky, camera)[1];
    const Line& bar = ruler.lines[3];  // after the three axes
    const double pixels_per_length = std::min(size.width, size.height) / camera.span();
    EXPECT_NEAR((bar.to.x - bar.from.x) * ruler.pixels_per_point,
                std::stod(ruler.texts.back().words) * pixels_per_length, 1e-6);
    EXPECT_LT(bar.to.x * ruler.pixels_per_point, ruler.size.width);
    camera.zoom(1.7);
  }
}

TEST(Camera, KeepsUpWithAFastClusterButNotWithTheJitterOfItsCentre) {
  constexpr Vec3 velocity{300, 0, 0};
  constexpr double jitter = 0.05;
  const auto at = [&](int frame) {
    const double time = 0.01 * frame;
    return Sky{.moment = std::make_shared<const Moment>(Moment{{.time = time}}),
               .scales = {.span = 5},
               .centre = time * velocity + Vec3{0, jitter * std::sin(2.0 * frame), 0},
               .centre_velocity = velocity};
  };
  Camera camera({}, at(0));
  for (int frame = 1; frame < 200; ++frame) {
    camera.track(at(frame), true);
    EXPECT_LT(norm(camera.target() - 0.01 * frame * velocity), jitter / 20);
  }
  camera.track(at(200), false);
  EXPECT_EQ(camera.target(), at(200).centre);
}

TEST(Camera, FollowsAClusterRoundAGalaxy) {
  const Field field = Field::parse("point:mass=1e9", {});
  const auto at = [&](int frame) {
    const Vec3 outward{std::cos(0.1 * frame), std::sin(0.1 * frame), 0};
    return Sky{
        .moment = std::make_shared<const Moment>(Moment{.stars = {.time = 0.1 * frame}, .field = field}),
        .scales = {.span = 5},
        .centre = 1000.0 * outward,
        .centre_velocity = 1000.0 * cross({0, 0, 1}, outward)};
  };
  Camera camera({}, at(0));
  for (int frame = 1; frame < 70; ++frame) {
    camera.track(at(frame), true);
    EXPECT_LT(norm(camera.target() - at(frame).centre), 1e-3);
  }
}

}  // namespace
}  // namespace tucana::view
