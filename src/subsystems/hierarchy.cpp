#include "subsystems/hierarchy.hpp"

#include <algorithm>
#include <numbers>

namespace tucana {
namespace {

using shared::Tide;

Tide tide_of_mass(double mass, Vec3 r) { return shared::tide_from(mass / cube(norm(r)), r); }

std::array<Placed, 2> place_parts(const Placed& whole, Separation state) {
  const Hierarchy* parts = whole.hierarchy->parts.data();
  const double first = -parts[1].mass / whole.hierarchy->mass, second = parts[0].mass / whole.hierarchy->mass;
  return {{{parts, whole.position + first * state.r, whole.velocity + first * state.v},
           {parts + 1, whole.position + second * state.r, whole.velocity + second * state.v}}};
}

/// How much more energy there is with the two parts at `state` than with `whole` as one body.
double energy_as_parts(const Placed& whole, Separation state, std::span<const Placed> others,
                       const Tide& tide) {
  const Hierarchy& both = *whole.hierarchy;
  double energy = both.reduced_mass() * (dot(state.v, state.v) + dot(state.r, times(tide, state.r))) / 2 +
                  mutual_energy(both.parts[0], both.parts[1], state.r) -
                  mean_tidal_energy(both, both.orbit.ellipse, tide);
  const auto [first, second] = place_parts(whole, state);
  for (const Placed& other : others) {
    const auto with = [&other](const Placed& body) {
      return mutual_energy(*body.hierarchy, *other.hierarchy, other.position - body.position);
    };
    energy += with(first) + with(second) - with(whole);
  }
  return energy;
}

void add_members(const Placed& whole, std::vector<Placed> others, const Tide& tide,
                 std::vector<Member>& members) {
  if (whole.hierarchy->is_star())
    return members.push_back({whole.body(), whole.hierarchy->star, whole.hierarchy->radius});
  const auto [first, second] = split(whole, others, tide);
  others.push_back(second);
  add_members(first, others, {}, members);
  // The first part's stars now stand for it.
  std::vector<Hierarchy> stars;
  others.pop_back();
  if (!second.hierarchy->is_star()) {
    const std::size_t count = members.size();
    std::vector<int> rows;
    first.hierarchy->list_stars(rows);
    stars.reserve(rows.size());
    for (std::size_t k = count - rows.size(); k < count; ++k) {
      others.push_back({&stars.emplace_back(Hierarchy{.mass = members[k].mass}), members[k].position, {}});
    }
  }
  add_members(second, others, {}, members);
}

}  // namespace

double Hierarchy::total_energy() const {
  return is_star() ? 0 : energy + parts[0].total_energy() + parts[1].total_energy();
}

Vec3 Hierarchy::angular_momentum() const {
  if (is_star()) return {};
  return reduced_mass() * std::sqrt(mass * orbit.a) * orbit.ellipse.j + parts[0].angular_momentum() +
         parts[1].angular_momentum();
}

void Hierarchy::list_stars(std::vector<int>& stars) const {
  if (is_star()) stars.push_back(star);
  for (const Hierarchy& part : parts) part.list_stars(stars);
}

Tide tide_from(std::span<const Placed> bodies, Vec3 position) {
  Tide sum{};
  for (const Placed& body : bodies) {
    if (body.hierarchy->mass == 0) continue;
    const Tide tide = tide_of_mass(body.hierarchy->mass, body.position - position);
    sum = {sum.diagonal + tide.diagonal, sum.others + tide.others};
  }
  return sum;
}

double mean_tidal_energy(const Hierarchy& hierarchy, shared::Ellipse ellipse, const Tide& tide) {
  const double a = hierarchy.orbit.a;
  const auto [e, j] = ellipse;
  return hierarchy.reduced_mass() * a * a / 4 * (5 * dot(e, times(tide, e)) - dot(j, times(tide, j)));
}

double mutual_energy(const Hierarchy& one, const Hierarchy& other, Vec3 r) {
  if (one.mass == 0 || other.mass == 0) return 0;
  double energy = -one.mass * other.mass / std::sqrt(dot(r, r) + one.softening * one.softening);
  if (!one.is_star()) energy += mean_tidal_energy(one, one.orbit.ellipse, tide_of_mass(other.mass, r));
  if (!other.is_star()) energy += mean_tidal_energy(other, other.orbit.ellipse, tide_of_mass(one.mass, r));
  return energy;
}

std::optional<Hierarchy> join(const Placed& first, const Placed& second, std::span<const Placed> others) {
  const Separation state{second.position - first.position, second.velocity - first.velocity};
  const Body centre = centre_of_mass(std::array{first.body(), second.body()});
  const std::optional<Orbit> orbit = Orbit::through(state, centre.mass);
  if (!orbit) return std::nullopt;
  Hierarchy both{.star = first.hierarchy->star,
                 .mass = centre.mass,
                 .radius = std::max(first.hierarchy->radius, second.hierarchy->radius),
                 .softening = first.hierarchy->softening,
                 .orbit = *orbit,
                 .parts = {*first.hierarchy, *second.hierarchy}};
  both.energy = energy_as_parts({&both, centre.position, centre.velocity}, state, others, {});
  return both;
}

std::array<Placed, 2> split(const Placed& whole, std::span<const Placed> others, const Tide& tide) {
  const Hierarchy& both = *whole.hierarchy;
  Separation state = both.orbit.separation();
  // Stretching r and v alike always raises the energy, at a pericentre as at an apocentre.
  for (int round = 0; round < 8 && both.reduced_mass() > 0; ++round) {
    const double slope = both.reduced_mass() * (dot(state.v, state.v) + both.mass / norm(state.r));
    const double stretch = (both.energy - energy_as_parts(whole, state, others, tide)) / slope;
    state.r += stretch * state.r;
    state.v += stretch * state.v;
    if (std::abs(stretch) < 1e-14) break;
  }
  return place_parts(whole, state);
}

std::vector<Member> resolve(const Hierarchy& hierarchy, const Tide& tide) {
  std::vector<Member> members;
  add_members({&hierarchy, {}, {}}, {}, tide, members);
  return members;
}

double greatest_eccentricity(const Hierarchy& hierarchy, double margin) {
  double greatest = 2;
  for (const int side : {0, 1}) {
    const Hierarchy& inner = hierarchy.parts[side];
    if (inner.is_star()) continue;
    const Vec3 j_in = inner.orbit.ellipse.j, j_out = hierarchy.orbit.ellipse.j;
    const double inclination = std::atan2(norm(cross(j_in, j_out)), dot(j_in, j_out));
    const double q = hierarchy.parts[1 - side].mass / inner.mass;
    // Stable if (1 - e)^1.2 / (1 + e)^0.4 > x, which a few rounds of iteration solve.
    const double x = margin * 2.8 * std::pow(1 + q, 0.4) * (1 - 0.3 * inclination / std::numbers::pi) *
                     inner.orbit.a / hierarchy.orbit.a;
    double e = 0;
    for (int round = 0; round < 4; ++round)
      e = 1 - std::pow(x * std::pow(1 + std::max(e, 0.0), 0.4), 1 / 1.2);
    greatest = std::min(greatest, e);
  }
  return greatest;
}

}  // namespace tucana
