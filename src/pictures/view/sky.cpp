#include "pictures/view/sky.hpp"

#include <algorithm>

#include "analysis/cluster.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"
#include "pictures/view/palette.hpp"

namespace tucana::view {
namespace {

/// More stars would move the centre by less than a pixel or two.
constexpr std::size_t most_stars_for_centre = 50'000;
/// So few are all kept in the picture.
constexpr std::size_t few_stars = 32;

Core find_centre(const StarTable& stars, const Field& field) {
  const std::size_t massive = count_sources(stars);
  if (massive == 0) return {median(stars.position), median(stars.velocity)};
  const std::size_t stride = (massive - 1) / most_stars_for_centre + 1;
  StarTable chosen{.units = stars.units};
  for (std::size_t i = 0, seen = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0 && seen++ % stride == 0)
      chosen.add(static_cast<double>(stride) * stars.mass[i], stars.position[i], stars.velocity[i]);
  }
  const Cluster cluster = find_cluster(chosen, 0, field);
  return cluster.has_core ? cluster.core : Core{cluster.core.centre, moments(chosen).mean_velocity};
}

double positive_or_one(double value) { return value > 0 && std::isfinite(value) ? value : 1; }

bool has_starlight(const StarTable& stars) { return !stars.temperature.empty() && !stars.luminosity.empty(); }

Scales measure(const StarTable& stars, const Core& core) {
  Scales scales{.has_starlight = has_starlight(stars)};
  double total_mass = 0, massive = 0, farthest = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    farthest = std::max(farthest, norm(stars.position[i] - core.centre));
    const double mass = stars.mass[i];
    if (mass == 0) continue;
    scales.least_mass = massive++ == 0 ? mass : std::min(scales.least_mass, mass);
    scales.greatest_mass = std::max(scales.greatest_mass, mass);
    total_mass += mass;
  }
  scales.mean_mass = positive_or_one(total_mass / massive);

  const double radius = positive_or_one(median_distance(stars.position, core.centre));
  const double whole = 2.8 * std::max(farthest, radius);
  scales.typical_radius = radius;
  scales.span = positive_or_one(stars.size() <= few_stars ? whole : std::min(whole, 6 * radius));

  // Stars that start at rest will reach about the virial speed.
  const double virial_speed = std::sqrt(stars.units.gravitational_constant() * total_mass / (2 * radius));
  scales.top_speed =
      positive_or_one(2 * std::max(median_distance(stars.velocity, core.velocity), virial_speed));
  scales.crossing_time = 4 * radius / scales.top_speed;
  return scales;
}

Vec3 light_of(Ink ink) {
  constexpr double gamma = 2.2;
  return {std::pow(ink.red, gamma), std::pow(ink.green, gamma), std::pow(ink.blue, gamma)};
}

/// A palette in linear light.
class Spectrum {
 public:
  explicit Spectrum(const Palette& palette) {
    for (const Ink ink : palette) stops_.push_back(light_of(ink));
  }

  /// `share` runs from 0 to 1, and is clamped.
  Vec3 operator()(double share) const {
    const double place = (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(stops_.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops_.size() - 2);
    return stops_[below] + (place - static_cast<double>(below)) * (stops_[below + 1] - stops_[below]);
  }

 private:
  std::vector<Vec3> stops_;
};

void dress(Sprite& sprite, double size, Vec3 light) {
  sprite.size = static_cast<float>(size);
  sprite.light = as_triple(light);
}

void colour_by_mass(Sky& sky, const StarTable& stars) {
  const Scales& scales = sky.scales;
  const Spectrum spectrum(mass_palette);
  const double range = std::log(scales.greatest_mass / scales.least_mass);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double share = range > 0 ? std::log(stars.mass[i] / scales.least_mass) / range : 0.5;
    const double size = std::clamp(std::pow(stars.mass[i] / scales.mean_mass, 0.25), 0.5, 3.5);
    dress(sky.sprites[i], size, size * size * spectrum(share));
  }
}

void colour_by_speed(Sky& sky, const StarTable& stars) {
  const Spectrum spectrum(speed_palette);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double share = std::min(1.0, norm(stars.velocity[i] - sky.centre_velocity) / sky.scales.top_speed);
    dress(sky.sprites[i], 0.8 + 0.5 * share, spectrum(share));
  }
}

/// Luminosities span ten decades, so the size follows a weak power of them. What does not shine is grey.
void colour_by_temperature(Sky& sky, const StarTable& stars) {
  if (!has_starlight(stars)) {
    throw InputError(
        "--colour temperature: these stars have none; a run with --stellar-evolution gives them one");
  }
  const Spectrum spectrum(temperature_palette);
  const double range = std::log(hottest_temperature / coolest_temperature);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double size = std::clamp(1.2 * std::pow(stars.luminosity[i], 0.1), 0.5, 3.5);
    const Vec3 light = stars.luminosity[i] > 0
                           ? spectrum(std::log(stars.temperature[i] / coolest_temperature) / range)
                           : light_of(dark_ink);
    dress(sky.sprites[i], size, size * size * light);
  }
}

void colour_by_pairing(Sky& sky, const StarTable& stars) {
  const std::vector<bool> paired = find_multiples(stars).membership();
  sky.paired_stars = std::ranges::count(paired, true);
  const Vec3 single_light = 0.6 * light_of(single_ink), binary_light = light_of(binary_ink);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    dress(sky.sprites[i], paired[i] ? 1.2 : 0.9, paired[i] ? binary_light : single_light);
  }
}

}  // namespace

Triple as_triple(Vec3 vector) {
  const auto narrowed = [](double value) { return static_cast<float>(std::clamp(value, -1e15, 1e15)); };
  return {narrowed(vector.x), narrowed(vector.y), narrowed(vector.z)};
}

Sky make_sky(std::shared_ptr<const Moment> moment, const std::optional<Scales>& scales,
             std::optional<Colouring> colouring) {
  const StarTable& stars = moment->stars;
  const Core core = find_centre(stars, moment->field);
  Sky sky{.moment = std::move(moment),
          .scales = scales ? *scales : measure(stars, core),
          .centre = core.centre,
          .centre_velocity = core.velocity};
  sky.sprites.reserve(stars.size());
  for (const Vec3 x : stars.position)
    sky.sprites.push_back({as_triple((x - sky.centre) / sky.scales.typical_radius)});

  sky.colouring = colouring.value_or(sky.scales.natural_colouring());
  switch (sky.colouring) {
    case Colouring::mass:
      colour_by_mass(sky, stars);
      break;
    case Colouring::speed:
      colour_by_speed(sky, stars);
      break;
    case Colouring::binary:
      colour_by_pairing(sky, stars);
      break;
    case Colouring::temperature:
      colour_by_temperature(sky, stars);
      break;
  }
  return sky;
}

}  // namespace tucana::view
