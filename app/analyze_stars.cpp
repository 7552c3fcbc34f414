#include "analyze_stars.hpp"

#include <algorithm>

#include "core/sky.hpp"

namespace tucana::app {

StarRows::StarRows(const StarTable& stars, const Cluster& cluster, const Boundness& bound, Vec3 centre,
                   std::vector<double> tracer_potential, bool on_the_sky)
    : stars_(stars),
      cluster_(cluster),
      bound_(bound),
      middle_{0, centre,
              bound.bodies.empty() ? cluster.core.velocity : centre_of_mass(bound.bodies).velocity},
      tracer_potential_(std::move(tracer_potential)),
      on_the_sky_(on_the_sky),
      pair_of_star_(stars.size()) {
  for (const Pair& pair : cluster.multiples.pairs) {
    for (const Component& side : {pair.first, pair.second}) {
      if (side.is_star()) pair_of_star_[side.index] = &pair;
    }
  }
}

Row StarRows::row(std::size_t star) const {
  Row cells{{"time", stars_.time}, {"id", stars_.id[star]}, {"mass", stars_.mass[star]}};
  append(cells, place_cells(star));
  append(cells, standing_cells(star));
  append(cells, partner_cells(star));
  for (const StarProperty& property : star_properties) {
    const std::vector<double>& values = stars_.*property.values;
    if (!values.empty()) cells.push_back({std::string(property.name), values[star]});
  }
  for (const Column& column : stars_.extra) {
    // A column that an earlier analysis or a run wrote is out of date here.
    if (column.name == "Potential" || column.name == "run" ||
        std::ranges::count(cells, column.name, &Cell::name) > 0)
      continue;
    std::visit([&](const auto& values) { cells.push_back({column.name, values[star]}); }, column.values);
  }
  return cells;
}

Row StarRows::place_cells(std::size_t star) const {
  const Vec3 x = stars_.position[star], v = stars_.velocity[star];
  if (!on_the_sky_) return {{"x", x.x}, {"y", x.y}, {"z", x.z}, {"vx", v.x}, {"vy", v.y}, {"vz", v.z}};
  const SkyPlace place = on_sky(stars_.body(star), stars_.units);
  return {{"ra", place.ra},     {"dec", place.dec},     {"distance", place.distance},
          {"pmra", place.pmra}, {"pmdec", place.pmdec}, {"radial_velocity", place.radial_velocity}};
}

Row StarRows::standing_cells(std::size_t star) const {
  const std::size_t body = cluster_.multiples.body_of_star[star];
  const bool is_tracer = body == Multiples::no_body;
  const Body whole = is_tracer ? stars_.body(star) : cluster_.bodies()[body];
  const Vec3 offset = whole.position - middle_.position, v = whole.velocity - middle_.velocity;
  const Surroundings& surroundings = cluster_.surroundings;
  double energy = no_value;
  if (!bound_.bodies.empty()) {
    energy = is_tracer ? dot(v, v) / 2 + tracer_potential_[star] - surroundings.well.depth(whole.position)
                       : bound_.energy[body];
  }
  const bool is_bound = is_tracer ? energy < 0 && norm(offset) <= bound_.tidal_radius : bound_.is_bound[body];
  const char* place = is_bound ? "bound" : "unbound";
  if (!is_bound && cluster_.sheds_tails() && norm(offset) > bound_.tidal_radius) {
    // A star that is more tightly bound to the galaxy than the cluster is circles faster, and draws ahead.
    const auto orbital_energy = [&](const Body& one) {
      return dot(one.velocity, one.velocity) / 2 + surroundings.tide.potential(one.position);
    };
    const bool has_orbit = std::ranges::none_of(surroundings.tide.components(), is_tensor_table);
    if (has_orbit) place = orbital_energy(whole) < orbital_energy(middle_) ? "leading" : "trailing";
  }
  return {{"r", norm(stars_.position[star] - middle_.position)},
          {"energy", energy},
          {"bound", std::uint64_t{is_bound ? 1U : 0U}},
          {"place", place}};
}

Row StarRows::partner_cells(std::size_t star) const {
  const Pair* pair = pair_of_star_[star];
  if (pair == nullptr) return {{"partner", no_value}, {"pair_a", no_value}, {"pair_e", no_value}};
  // The outer star of a hierarchy names the heaviest side within as its partner.
  Component other = pair->first.is_star() && pair->first.index == star ? pair->second : pair->first;
  while (!other.is_star()) {
    const Pair& inner = cluster_.multiples.pairs[other.index];
    other = inner.m1 >= inner.m2 ? inner.first : inner.second;
  }
  return {{"partner", stars_.id[other.index]}, {"pair_a", pair->a}, {"pair_e", pair->e}};
}

Row example_star_row(bool on_the_sky) {
  StarTable star{.units = Units::astronomical()};
  star.add(1, {}, {});
  const Cluster cluster = find_cluster(star);
  const Boundness bound{.is_bound = {false}};
  return StarRows(star, cluster, bound, {}, {}, on_the_sky).row(0);
}

}  // namespace tucana::app
