#include "pictures/plot/sky_figure.hpp"

#include <algorithm>

#include "analysis/bound.hpp"
#include "core/errors.hpp"
#include "core/sky.hpp"

namespace tucana {
namespace {

/// More dots than this would only make the file large.
constexpr std::size_t most_dots = 20'000;

/// A range with margins that leaves out the few stars that were thrown far from all the others.
std::pair<double, double> range_of(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t outliers = values.size() / 200;
  const double low = values[outliers], high = values[values.size() - 1 - outliers];
  const double margin = high > low ? 0.1 * (high - low) : 1;
  return {low - margin, high + margin};
}

struct SeenStar {
  SkyPlace place;
  bool is_bound;
};

Panel against_right_ascension(const std::vector<SeenStar>& stars, Axis y, double SkyPlace::*quantity,
                              double factor = 1) {
  Panel panel{.x = {.quantity = "right ascension", .unit = "deg", .is_longitude = true}, .y = std::move(y)};
  Series unbound{.is_scattered = true}, bound{.colour = Series::Colour::orange, .is_scattered = true};
  std::vector<double> all_x, all_y;
  for (const SeenStar& star : stars) {
    Series& series = star.is_bound ? bound : unbound;
    series.x.push_back(all_x.emplace_back(star.place.ra));
    series.y.push_back(all_y.emplace_back(factor * star.place.*quantity));
  }
  panel.x.range = range_of(std::move(all_x));
  panel.y.range = range_of(std::move(all_y));
  for (Series* series : {&unbound, &bound}) {
    if (!series->x.empty()) panel.series.push_back(std::move(*series));
  }
  return panel;
}

}  // namespace

Figure sky_figure(const StarTable& stars, double softening, const Field& field) {
  const Units& units = stars.units;
  if (units.is_nbody()) throw InputError("--sky needs a run in physical units");
  const Cluster cluster = find_cluster(stars, softening, field);
  const std::vector<bool> is_bound = find_bound_of_snapshot(stars, cluster, softening).stars(cluster);
  const double middle = on_sky({.position = cluster.core.centre}, units).ra;
  std::vector<SeenStar> seen;
  for (std::size_t i = 0; i < stars.size(); i += 1 + stars.size() / most_dots) {
    SkyPlace place = on_sky(stars.body(i), units);
    // A stream that crosses 0 degrees stays in one piece.
    place.ra = middle + std::remainder(place.ra - middle, 360);
    if (place.distance > 0) seen.push_back({place, is_bound[i]});
  }
  if (seen.empty()) throw InputError("--sky: the stars are at the place of the Sun");
  Panel map = against_right_ascension(seen, {"declination", "deg"}, &SkyPlace::dec);
  if (std::ranges::any_of(seen, &SeenStar::is_bound)) map.note = "bound stars in orange";
  const double in_kpc = units.si(Dimension::length) / (1e3 * si::parsec),
               in_km_s = units.si(Dimension::speed) / 1e3;
  return {{map, against_right_ascension(seen, {"distance", "kpc"}, &SkyPlace::distance, in_kpc)},
          {against_right_ascension(seen, {"μ#dα#u cos δ", "mas/yr"}, &SkyPlace::pmra),
           against_right_ascension(seen, {"μ#dδ#u", "mas/yr"}, &SkyPlace::pmdec),
           against_right_ascension(seen, {"radial velocity", "km/s"}, &SkyPlace::radial_velocity, in_km_s)}};
}

}  // namespace tucana
