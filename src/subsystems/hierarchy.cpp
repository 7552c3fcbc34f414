#include "subsystems/hierarchy.hpp"

#include <algorithm>
#include <numbers>

namespace tucana {
namespace {

using shared::Tide;

Tide tide_of_mass(double mass, Vec3 r) { return shared::tide_from(mass / cube(norm(r)), r); }

double mean_potential(const Hierarchy& hierarchy, const Tide& tide) {
  return mean_tidal_potential(hierarchy.orbit.a, hierarchy.orbit.ellipse, tide);
}

/// The energy of a hierarchy's mean quadrupole in the tide of a mass at r.
double quadrupole_energy(const Hierarchy& hierarchy, double mass, Vec3 r) {
  return hierarchy.is_star() ? 0
                             : hierarchy.reduced_mass() * mean_potential(hierarchy, tide_of_mass(mass, r));
}

/// Where the two parts lie, as multiples of their separation from the centre of mass.
std::array<double, 2> shares_of(const Hierarchy& both) {
  return {-both.parts[1].mass / both.mass, both.parts[0].mass / both.mass};
}

/// The energy of a body's inside in the tide of a mass from which it lies at r.
double inner_energy(const Placed& body, double mass, Vec3 r) {
  const Hierarchy& pair = *body.hierarchy;
  if (!body.is_perturbed) return quadrupole_energy(pair, mass, r);
  const auto [first, second] = shares_of(pair);
  return pair.reduced_mass() * mass *
         shared::tidal_potential(pair.orbit.separation().r, first, second, -r, 0);
}

/// The specific energy that an `other` body at R adds if the two parts of `both` are r apart, beyond that of
/// their mean quadrupole.
double excess_tidal_potential(const Hierarchy& both, Vec3 r, const Placed& other, Vec3 R) {
  const auto [first, second] = shares_of(both);
  const double mass = other.hierarchy->mass;
  const double potential =
      mass * shared::tidal_potential(r, first, second, R, both.softening * both.softening) -
      mean_potential(both, tide_of_mass(mass, R));
  if (other.hierarchy->is_star()) return potential;
  const double quadrupoles = inner_energy(other, both.parts[0].mass, R - first * r) +
                             inner_energy(other, both.parts[1].mass, R - second * r) -
                             inner_energy(other, both.mass, R);
  // For a lighter part, the difference would be all rounding.
  return potential + quadrupoles / std::max(both.reduced_mass(), 1e-8 * both.mass);
}

/// The specific energy of `whole` if its two parts are at `state`.
double specific_energy_at(const Placed& whole, Separation state, std::span<const Placed> others,
                          const Tide& tide) {
  const Hierarchy& both = *whole.hierarchy;
  const auto [r, v] = state;
  double energy = (dot(v, v) + dot(r, times(tide, r))) / 2 - mean_potential(both, tide) -
                  both.mass / std::sqrt(dot(r, r) + both.softening * both.softening);
  for (const Hierarchy& part : both.parts) {
    if (!part.is_star()) energy += quadrupole_energy(part, both.mass / part.mass, r);
  }
  for (const Placed& other : others) {
    if (other.hierarchy->mass > 0)
      energy += excess_tidal_potential(both, r, other, other.position - whole.position);
  }
  return energy;
}

/// The two parts of `whole` near their place on its orbit, such that it has its specific energy.
Separation state_with_its_energy(const Placed& whole, std::span<const Placed> others, const Tide& tide) {
  const Hierarchy& both = *whole.hierarchy;
  const auto missing_at = [&](Separation state) {
    return both.specific_energy - specific_energy_at(whole, state, others, tide);
  };
  const Separation on_orbit = both.orbit.separation();
  // Stretching r and v alike always raises a Kepler orbit's energy, at a pericentre as at an apocentre. The
  // secant method allows for what the other bodies add to that slope.
  const double kepler_slope = dot(on_orbit.v, on_orbit.v) + both.mass / norm(on_orbit.r);
  Separation state = on_orbit;
  double slope = kepler_slope, missing = missing_at(state);
  for (int round = 0; round < 12 && std::abs(missing) > 1e-15 * std::abs(slope); ++round) {
    const double stretch = std::clamp(missing / slope, -0.1, 0.1);
    state.r += stretch * state.r;
    state.v += stretch * state.v;
    const double left = missing_at(state);
    if (std::abs(stretch) > 1e-12 && left != missing) slope = (missing - left) / stretch;
    missing = left;
  }
  if (std::abs(missing) < 1e-10 * kepler_slope) return state;

  // Near the edge of the Roche lobe, no stretch may give enough energy. Then the speed takes up the rest.
  state = on_orbit;
  const double v2 = dot(state.v, state.v);
  for (int round = 0; round < 50 && v2 + 2 * missing_at(state) < 0; ++round) state.r *= 0.95;
  if (v2 > 0) state.v *= std::sqrt(std::max(1 + 2 * missing_at(state) / v2, 0.0));
  return state;
}

/// Outsiders feel only the outermost orbit. An orbit within it holds the energy of their tide as its own.
double outside_potential(const Placed& part, std::span<const Placed> others) {
  return part.hierarchy->is_star() ? 0 : mean_potential(*part.hierarchy, tide_from(others, part.position));
}

/// Point masses that stand for some stars.
class Points {
 public:
  explicit Points(std::span<const Member> stars) : stars_(stars) {
    for (const Member& star : stars) masses_.push_back({.mass = star.mass});
  }
  std::vector<Placed> added_to(std::vector<Placed> others) const {
    for (std::size_t k = 0; k < stars_.size(); ++k) others.push_back({&masses_[k], stars_[k].position, {}});
    return others;
  }

 private:
  std::span<const Member> stars_;
  std::vector<Hierarchy> masses_;
};

std::vector<Placed> with(std::vector<Placed> others, const Placed& one) {
  others.push_back(one);
  return others;
}

/// The second part is resolved beside the whole first part, and the first beside the second's stars.
std::vector<Member> members_of(const Placed& whole, const std::vector<Placed>& others, const Tide& tide) {
  const auto as_member = [](const Placed& star) {
    return Member{star.body(), star.hierarchy->star, star.hierarchy->radius};
  };
  if (whole.hierarchy->is_star()) return {as_member(whole)};
  const auto [first, second] = split(whole, others, tide);
  if (!whole.hierarchy->is_nested()) return {as_member(first.placed()), as_member(second.placed())};
  const std::vector<Member> later = members_of(second.placed(), with(others, first.placed()), {});
  std::vector<Member> members = members_of(first.placed(), Points(later).added_to(others), {});
  members.insert(members.end(), later.begin(), later.end());
  return members;
}

/// The steps of members_of() in reverse.
std::optional<Part> rejoined(const Hierarchy& former, std::span<const Member> stars,
                             const std::vector<Placed>& others) {
  if (former.is_star()) return Part{former, stars[0].position, stars[0].velocity};
  const std::size_t count = former.parts[0].star_count();
  const std::span<const Member> later = stars.subspan(count);
  const std::optional<Part> first =
      rejoined(former.parts[0], stars.first(count), Points(later).added_to(others));
  if (!first) return std::nullopt;
  const std::optional<Part> second = rejoined(former.parts[1], later, with(others, first->placed()));
  if (!second) return std::nullopt;
  std::optional<Hierarchy> both = join(first->placed(), second->placed(), others);
  if (!both) return std::nullopt;
  const Body centre = centre_of_mass(std::array{first->placed().body(), second->placed().body()});
  return Part{std::move(*both), centre.position, centre.velocity};
}

}  // namespace

double Hierarchy::total_energy() const {
  double sum = 0;
  for_each_orbit([&sum](const Hierarchy& pair) { sum -= pair.binding_energy(); });
  return sum;
}

Vec3 Hierarchy::angular_momentum() const {
  Vec3 sum;
  for_each_orbit([&sum](const Hierarchy& pair) {
    sum += pair.reduced_mass() * std::sqrt(pair.mass * pair.orbit.a) * pair.orbit.ellipse.j;
  });
  return sum;
}

double Hierarchy::shortest_period() const {
  double shortest = INFINITY;
  for_each_orbit([&shortest](const Hierarchy& pair) { shortest = std::min(shortest, pair.orbit.period()); });
  return shortest;
}

void Hierarchy::list_stars(std::vector<int>& stars) const {
  if (is_star()) stars.push_back(star);
  for (const Hierarchy& part : parts) part.list_stars(stars);
}

Tide tide_from(std::span<const Placed> bodies, Vec3 position) {
  Tide sum{};
  for (const Placed& body : bodies) {
    if (body.hierarchy->mass > 0)
      sum = shared::add_tide(sum, 1, tide_of_mass(body.hierarchy->mass, body.position - position));
  }
  return sum;
}

double mutual_energy(const Hierarchy& one, const Hierarchy& other, Vec3 r) {
  if (one.mass == 0 || other.mass == 0) return 0;
  return -one.mass * other.mass / std::sqrt(dot(r, r) + one.softening * one.softening) +
         quadrupole_energy(one, other.mass, r) + quadrupole_energy(other, one.mass, r);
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
  both.specific_energy = specific_energy_at({&both, centre.position, centre.velocity}, state, others, {});
  both.parts[0].specific_energy += outside_potential(first, others);
  both.parts[1].specific_energy += outside_potential(second, others);
  return both;
}

std::array<Part, 2> split(const Placed& whole, std::span<const Placed> others, const Tide& tide) {
  const Hierarchy& both = *whole.hierarchy;
  const Separation state = state_with_its_energy(whole, others, tide);
  const auto place = [&](int side) {
    const double share = shares_of(both)[side];
    Part part{both.parts[side], whole.position + share * state.r, whole.velocity + share * state.v};
    part.hierarchy.specific_energy -= outside_potential(part.placed(), others);
    return part;
  };
  return {place(0), place(1)};
}

std::optional<Hierarchy> pair_of(const Member& first, const Member& second) {
  const Hierarchy one{.star = first.star, .mass = first.mass, .radius = first.radius};
  const Hierarchy other{.star = second.star, .mass = second.mass, .radius = second.radius};
  return join({&one, first.position, first.velocity}, {&other, second.position, second.velocity}, {});
}

std::array<Member, 2> stars_at(const Hierarchy& pair, Separation state, const Body& centre) {
  const auto star = [&](const Hierarchy& part, double share) {
    return Member{{part.mass, centre.position + share * state.r, centre.velocity + share * state.v},
                  part.star,
                  part.radius};
  };
  const auto [first, second] = shares_of(pair);
  return {star(pair.parts[0], first), star(pair.parts[1], second)};
}

std::vector<Member> resolve(const Hierarchy& hierarchy, const Tide& tide) {
  return members_of({&hierarchy, {}, {}}, {}, tide);
}

std::optional<Hierarchy> rejoin(const Hierarchy& former, std::span<const Member> stars) {
  std::optional<Part> whole = rejoined(former, stars, {});
  return whole ? std::optional(std::move(whole->hierarchy)) : std::nullopt;
}

double least_stable_ratio(double mass_ratio, double e, double inclination) {
  return 2.8 * std::pow(mass_ratio * (1 + e) / std::sqrt(1 - e), 0.4) *
         (1 - 0.3 * inclination / std::numbers::pi);
}

bool is_stable(const Hierarchy& hierarchy) {
  bool stable = true;
  hierarchy.for_each_orbit([&stable](const Hierarchy& outer) {
    for (const Hierarchy& inner : outer.parts) {
      if (inner.is_star()) continue;
      const Vec3 j_in = inner.orbit.ellipse.j, j_out = outer.orbit.ellipse.j;
      const double inclination = std::atan2(norm(cross(j_in, j_out)), dot(j_in, j_out));
      const double least_ratio =
          least_stable_ratio(outer.mass / inner.mass, outer.orbit.eccentricity(), inclination);
      stable = stable && outer.orbit.pericentre() > least_ratio * inner.orbit.a;
    }
  });
  return stable;
}

}  // namespace tucana
