#include "physics/population/systems.hpp"

#include "core/neighbour_tree.hpp"
#include "physics/population/columns.hpp"

namespace tucana::population {
namespace {

/// In years. The superwind of an AGB star is over within an orbit of this period.
constexpr double longest_period = 1e5;
/// In Msun. A lighter body is a planet, which follows its star and does nothing to it.
constexpr double heaviest_planet = 0.013;

}  // namespace

bool Systems::is_fast(const Pair& orbit, const Units& units) const {
  return orbit.period * SolarScale(units).years < longest_period &&
         orbit.a * (1 - orbit.e) >= 30 * softening_;
}

Systems::Systems(const StarTable& stars, double softening) : softening_(softening) {
  const double planet = heaviest_planet / SolarScale(stars.units).Msun;
  std::vector<bool> is_satellite(stars.size());
  for (std::size_t row = 0; row < stars.size(); ++row) {
    nodes_.push_back({stars.body(row)});
    is_satellite[row] = stars.mass[row] < planet && has_type(stars, row, stellar::Type::low_main_sequence);
  }
  find_pairs(stars, is_satellite);
  find_hosts(stars, is_satellite);
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (!nodes_[index].parent && !(index < stars.size() && is_satellite[index])) roots_.push_back(index);
  }
}

void Systems::find_pairs(const StarTable& stars, const std::vector<bool>& is_satellite) {
  StarTable hosts{.units = stars.units,
                  .id = stars.id,
                  .mass = stars.mass,
                  .position = stars.position,
                  .velocity = stars.velocity};
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (is_satellite[row]) hosts.mass[row] = 0;
  }
  const Multiples multiples = find_multiples(hosts);
  std::vector<std::optional<std::size_t>> node_of_pair;
  const auto node_of = [&](Component side) { return side.is_star() ? side.index : node_of_pair[side.index]; };
  const auto body_of = [&](std::size_t node) {
    while (const auto& parts = nodes_[node].parts) node = parts->front();
    return multiples.body_of_star[node];
  };
  for (const Pair& pair : multiples.pairs) {
    const std::optional<std::size_t> first = node_of(pair.first), second = node_of(pair.second);
    node_of_pair.emplace_back();
    if (!first || !second || body_of(*first) != body_of(*second) || !is_fast(pair, stars.units)) continue;
    node_of_pair.back() = nodes_[*first].parent = nodes_[*second].parent = nodes_.size();
    nodes_.push_back({.body = centre_of_mass(std::array{nodes_[*first].body, nodes_[*second].body}),
                      .parts = std::array{*first, *second}});
  }
}

/// A satellite circles the nearest star, or a pair of which that is a part. Those that do neither are free.
void Systems::find_hosts(const StarTable& stars, std::vector<bool>& is_satellite) {
  if (std::ranges::count(is_satellite, true) == 0) return;
  std::vector<std::size_t> rows;
  std::vector<Body> bodies;
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (is_satellite[row]) continue;
    rows.push_back(row);
    bodies.push_back(stars.body(row));
  }
  if (rows.empty()) return is_satellite.assign(stars.size(), false);
  const NeighbourTree tree(bodies);
  const auto width = [&](std::size_t pair) {
    const auto [first, second] = nodes_[pair].parts.value_or(std::array{pair, pair});
    return norm(nodes_[first].body.position - nodes_[second].body.position);
  };
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (!is_satellite[row]) continue;
    const Nearest<1> nearest = tree.nearest<1>(stars.position[row]);
    std::size_t host = rows[nearest.index[0]];
    for (auto pair = nodes_[host].parent; pair && width(*pair) < nearest.distance[0];
         pair = nodes_[host].parent) {
      host = *pair;
    }
    const auto orbit =
        bound_orbit(nodes_[host].body, stars.body(row), stars.units.gravitational_constant(), 0);
    is_satellite[row] = orbit && is_fast(*orbit, stars.units);
    if (is_satellite[row]) nodes_[host].satellites.push_back(row);
  }
}

}  // namespace tucana::population
