#include "analysis/multiples.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <tuple>

#include "core/kepler.hpp"
#include "core/median.hpp"
#include "core/neighbour_tree.hpp"
#include "core/parallel_for.hpp"
#include "core/place_order.hpp"

namespace tucana {
namespace {

constexpr std::size_t nobody = Multiples::no_body;

/// Returns `nobody` if two are equally near, so that neither the order of the rows nor rounding picks one.
std::size_t nearest_neighbour(const NeighbourTree& tree, std::span<const Body> bodies, std::size_t i) {
  constexpr double tie = 1e-9;
  const auto [index, distance] = tree.nearest<3>(bodies[i].position);
  if (!(distance[1] < (1 - tie) * distance[2])) return nobody;
  return index[0] == i ? index[1] : index[0];
}

class Search {
 public:
  Search(const StarTable& stars, double softening)
      : G_(stars.units.gravitational_constant()), softening_(softening) {
    for (const std::size_t row : rows_by_place(stars.position)) {
      if (stars.mass[row] == 0) continue;
      roles_.push_back({.component = {row}});
      found_.bodies.push_back(stars.body(row));
    }
    found_.body_of_star.assign(stars.size(), nobody);
  }

  Multiples run() && {
    while (found_.bodies.size() > 1 && pair_up()) remove_merged();
    for (std::size_t body = 0; body < roles_.size(); ++body) assign(roles_[body].component, body);
    found_.kT = kT_of(found_.bodies);
    return std::move(found_);
  }

 private:
  struct Role {
    Component component;
    bool taken = false;  ///< by a pair that is not tight
  };

  /// Finds one round of pairs. Returns whether it merged any pair; the second body of each is left without
  /// mass.
  bool pair_up() {
    std::vector<Body>& bodies = found_.bodies;
    const NeighbourTree tree(bodies);
    const bool first_round = found_.pairs.empty();
    std::vector<std::size_t> partner(bodies.size(), nobody);
    parallel_for(bodies.size(), [&](std::size_t i) {
      if (!first_round && roles_[i].component.is_star()) return;
      const std::size_t k = nearest_neighbour(tree, bodies, i);
      if (k != nobody && bound_orbit(bodies[i], bodies[k], G_, softening_) &&
          nearest_neighbour(tree, bodies, k) == i) {
        partner[i] = k;
      }
    });

    bool merged = false;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const std::size_t k = partner[i];
      if (k == nobody || roles_[i].taken || roles_[k].taken) continue;
      partner[k] = nobody;
      merged |= add_pair(tree, i, k);
    }
    return merged;
  }

  /// Returns whether the pair is tight, and so was merged into body i.
  bool add_pair(const NeighbourTree& tree, std::size_t i, std::size_t k) {
    std::vector<Body>& bodies = found_.bodies;
    Pair& pair =
        found_.pairs.emplace_back(bound_orbit(bodies[i], bodies[k], G_, softening_).value_or(Pair{}));
    pair.first = roles_[i].component;
    pair.second = roles_[k].component;
    const Body whole = centre_of_mass(std::array{bodies[i], bodies[k]});
    const double to_next_body = tree.nearest<3>(whole.position).distance[2];
    if (pair.a * (1 + pair.e) >= to_next_body / 2) {
      roles_[i].taken = roles_[k].taken = true;
      return false;
    }
    bodies[i] = whole;
    roles_[i].component = {found_.pairs.size() - 1, pair.stars()};
    bodies[k].mass = 0;
    return true;
  }

  void remove_merged() {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      if (found_.bodies[i].mass == 0) continue;
      found_.bodies[kept] = found_.bodies[i];
      roles_[kept++] = roles_[i];
    }
    found_.bodies.resize(kept);
    roles_.resize(kept);
  }

  void assign(Component component, std::size_t body) {
    if (component.is_star()) {
      found_.body_of_star[component.index] = body;
    } else {
      assign(found_.pairs[component.index].first, body);
      assign(found_.pairs[component.index].second, body);
    }
  }

  double G_, softening_;
  Multiples found_;
  std::vector<Role> roles_;  ///< of each body
};

}  // namespace

std::optional<Pair> bound_orbit(const Body& one, const Body& other, double G, double softening) {
  const Vec3 r = other.position - one.position;
  const Vec3 v = other.velocity - one.velocity;
  const double GM = G * (one.mass + other.mass);
  const double a = semi_major_axis(std::hypot(norm(r), softening), v, GM);
  if (!(a > 0 && std::isfinite(a))) return {};
  const Vec3 h = cross(r, v);
  return Pair{.m1 = one.mass,
              .m2 = other.mass,
              .a = a,
              .e = std::sqrt(std::max(0.0, 1 - dot(h, h) / (GM * a))),
              .period = 2 * std::numbers::pi * a * std::sqrt(a / GM),
              .binding_energy = G * one.mass * other.mass / (2 * a),
              .angular_momentum = h};
}

double kT_of(std::span<const Body> all) {
  // One kicked neutron star would outweigh a whole cluster. No Maxwellian has a star at this many median
  // speeds.
  constexpr double fastest = 6;
  std::vector<Vec3> velocities;
  for (const Body& body : all) velocities.push_back(body.velocity);
  const Vec3 flow = median(velocities);
  const double limit = fastest * median_distance(velocities, flow);
  std::vector<Body> bodies;
  std::ranges::copy_if(all, std::back_inserter(bodies),
                       [&](const Body& body) { return norm(body.velocity - flow) <= limit; });

  const Vec3 mean_velocity = centre_of_mass(bodies).velocity;
  double kT = 0;
  for (const Body& body : bodies) {
    const Vec3 v = body.velocity - mean_velocity;
    kT += body.mass * dot(v, v) / (3 * static_cast<double>(bodies.size()));
  }
  return kT;
}

bool Multiples::holds_any(const Pair& pair, const std::vector<bool>& is_chosen) const {
  return std::ranges::any_of(std::array{pair.first, pair.second}, [&](Component side) {
    return side.is_star() ? is_chosen[side.index] : holds_any(pairs[side.index], is_chosen);
  });
}

Census Multiples::census(const std::vector<bool>& is_chosen) const {
  const auto counts = [&](const Pair& pair) { return is_chosen.empty() || holds_any(pair, is_chosen); };
  Census census;
  for (const Pair& pair : pairs) {
    if (!counts(pair)) continue;
    if (pair.is_binary()) {
      ++census.binaries;
      if (pair.binding_energy > kT) ++census.hard_binaries;
      if (kT > 0) census.hardest = std::max(census.hardest, pair.binding_energy / kT);
    } else {
      ++census.hierarchies;
      for (const Component& inner : {pair.first, pair.second}) {
        if (inner.stars > 2 && counts(pairs[inner.index])) --census.hierarchies;
      }
    }
  }
  return census;
}

std::vector<bool> Multiples::membership() const {
  std::vector<bool> member(body_of_star.size());
  for (const Pair& pair : pairs) {
    for (const Component& component : {pair.first, pair.second}) {
      if (component.is_star()) member[component.index] = true;
    }
  }
  return member;
}

Multiples find_multiples(const StarTable& stars, double softening) { return Search(stars, softening).run(); }

}  // namespace tucana
