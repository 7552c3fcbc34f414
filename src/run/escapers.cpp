#include "run/escapers.hpp"

#include <algorithm>

#include "analysis/core.hpp"
#include "analysis/multiples.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"

namespace tucana {
namespace {

/// The places in the sample of one body's stars.
using Members = std::vector<std::size_t>;

/// So few have no reliable middle, and cost nothing to look at in full.
constexpr std::size_t few_stars = 32;

class Search {
 public:
  Search(const StarTable& stars, const Sample& sample, const PhysicsSettings& physics, double softening)
      : given_(stars),
        sample_(sample),
        physics_(physics),
        softening_(softening),
        G_(stars.units.gravitational_constant()),
        stars_{.units = stars.units,
               .mass = sample.mass,
               .position = sample.position,
               .velocity = sample.velocity},
        surroundings_(surroundings_of(stars_, physics.field, 0)) {}

  std::vector<Escaper> run() const {
    if (!anyone_may_escape()) return {};
    const std::vector<Members> systems = find_systems();
    std::vector<Body> bodies;
    bodies.reserve(systems.size());
    for (const Members& members : systems) bodies.push_back(body_of(members));

    Body cluster = centre_of(bodies);
    const double radius = escape_radius(cluster);
    const auto is_far = [&](const Body& body) { return norm(body.position - cluster.position) > radius; };
    std::vector<Body> near;
    std::ranges::remove_copy_if(bodies, std::back_inserter(near), is_far);
    if (const Body rest = centre_of_mass(near); rest.mass > 0 && surroundings_.well.empty())
      cluster.velocity = rest.velocity;

    std::vector<Escaper> escapers;
    const Body* const heaviest = &*std::ranges::max_element(bodies, {}, &Body::mass);
    for (std::size_t k = 0; k < bodies.size(); ++k) {
      if (is_far(bodies[k]) && is_leaving(systems[k], bodies[k], cluster))
        escapers.push_back(escaper(systems[k], bodies[k]));
    }
    if (escapers.size() == bodies.size()) escapers.erase(escapers.begin() + (heaviest - bodies.data()));
    std::ranges::sort(escapers, {}, [&](const Escaper& one) { return given_.id[one.rows.front()]; });
    return escapers;
  }

 private:
  double escape_radius(const Body& cluster) const {
    return physics_.escape == PhysicsSettings::Escape::tidal ? 2 * surroundings_.tidal_radius(cluster)
                                                             : physics_.escape_radius.value;
  }

  /// A test that needs no neighbours, with margins for its rough centre: is a star far out, and about fast
  /// enough to leave even the stars that are not?
  bool anyone_may_escape() const {
    std::vector<Vec3> positions;
    for (std::size_t i = 0; i < stars_.size(); ++i) {
      if (stars_.mass[i] > 0) positions.push_back(stars_.position[i]);
    }
    if (positions.size() <= few_stars) return true;
    const Moments whole = moments(stars_);
    const Vec3 middle = median(positions);
    const double far =
        escape_radius({whole.mass, middle, whole.mean_velocity}) - median_distance(positions, middle) / 2;

    Body near;
    double moment = 0;
    Members outside;
    for (std::size_t i = 0; i < stars_.size(); ++i) {
      const double distance = norm(stars_.position[i] - middle), mass = stars_.mass[i];
      if (distance > far) {
        outside.push_back(i);
      } else {
        near.mass += mass;
        near.velocity += mass * stars_.velocity[i];
        moment += mass * distance;
      }
    }
    if (near.mass == 0) return true;
    const Vec3 frame = surroundings_.well.empty() ? near.velocity / near.mass : Vec3{};
    return std::ranges::any_of(outside, [&](std::size_t i) {
      const Vec3 x = stars_.position[i], v = stars_.velocity[i] - frame;
      const double distance = norm(x - middle) + moment / near.mass + softening_;
      return dot(v, v) / 2 > 0.9 * (G_ * near.mass / distance + surroundings_.well.depth(x));
    });
  }

  Body body_of(const Members& members) const {
    std::vector<Body> parts;
    for (const std::size_t i : members) parts.push_back(stars_.body(i));
    const Body whole = centre_of_mass(parts);
    return whole.mass > 0 ? whole : parts.front();
  }

  /// The integrator's tight groups and the single stars, joined where they form tight pairs.
  std::vector<Members> find_systems() const {
    std::vector<Members> groups;
    std::vector<std::size_t> group_of_leader(given_.size(), Multiples::no_body);
    for (std::size_t i = 0; i < stars_.size(); ++i) {
      std::size_t& group = group_of_leader[sample_.leader[i]];
      if (group == Multiples::no_body) {
        group = groups.size();
        groups.emplace_back();
      }
      groups[group].push_back(i);
    }
    StarTable points{.units = stars_.units};
    for (const Members& group : groups) {
      const Body body = body_of(group);
      points.add(body.mass, body.position, body.velocity);
    }
    const Multiples multiples = find_multiples(points, softening_);
    std::vector<Members> systems(multiples.bodies.size());
    for (std::size_t k = 0; k < groups.size(); ++k) {
      const std::size_t body = multiples.body_of_star[k];
      Members& system = body == Multiples::no_body ? systems.emplace_back() : systems[body];
      system.insert(system.end(), groups[k].begin(), groups[k].end());
    }
    return systems;
  }

  /// All the mass, at the density centre. A few bodies have none, and are seen from the heaviest.
  Body centre_of(std::span<const Body> bodies) const {
    std::vector<Body> massive;
    std::ranges::copy_if(bodies, std::back_inserter(massive), [](const Body& body) { return body.mass > 0; });
    const bool in_well = !surroundings_.well.empty();
    const double mass = centre_of_mass(massive).mass;
    if (const auto core = find_core(massive, surroundings_))
      return {mass, core->centre, in_well ? Vec3{} : core->velocity};
    if (in_well) return {mass};
    if (massive.empty()) return {0, median(stars_.position), median(stars_.velocity)};
    const Body heaviest = std::ranges::max(massive, {}, &Body::mass);
    return {mass, heaviest.position, heaviest.velocity};
  }

  /// At star i from the other `members`.
  double inner_potential(std::size_t i, const Members& members) const {
    double sum = 0;
    for (const std::size_t k : members) {
      if (k != i && stars_.mass[k] > 0)
        sum -= G_ * stars_.mass[k] / std::hypot(norm(stars_.position[k] - stars_.position[i]), softening_);
    }
    return sum;
  }

  bool is_leaving(const Members& members, const Body& body, const Body& cluster) const {
    const Vec3 v = body.velocity - cluster.velocity;
    // A visitor on its way in gets its turn. In a tide, though, the stars of the tails swing to and fro.
    if (surroundings_.tide.empty() && dot(v, body.position - cluster.position) < 0) return false;
    double potential = -surroundings_.well.depth(body.position);
    for (const std::size_t i : members) {
      const double weight = body.mass > 0 ? stars_.mass[i] / body.mass : 1;
      potential += weight * (sample_.potential[i] - inner_potential(i, members));
    }
    return dot(v, v) / 2 + potential > 0;
  }

  Escaper escaper(const Members& members, const Body& body) const {
    Escaper found{.body = body};
    for (const std::size_t i : members) {
      const auto [m, x, v] = stars_.body(i);
      found.rows.push_back(sample_.rows[i]);
      found.energy += m * (dot(v, v) / 2 + physics_.field.potential(x) + sample_.potential[i] -
                           inner_potential(i, members) / 2);
    }
    std::ranges::sort(found.rows, {}, [&](std::size_t row) { return given_.id[row]; });
    if (members.size() == 2) {
      const Pair pair =
          bound_orbit(stars_.body(members[0]), stars_.body(members[1]), G_, softening_).value_or(Pair{});
      found.a = pair.a;
      found.e = pair.e;
    }
    return found;
  }

  const StarTable& given_;
  const Sample& sample_;
  const PhysicsSettings& physics_;
  double softening_, G_;
  StarTable stars_;
  Surroundings surroundings_;
};

}  // namespace

std::vector<Escaper> find_escapers(const StarTable& stars, const Sample& sample,
                                   const PhysicsSettings& physics, double softening) {
  if (physics.escape == PhysicsSettings::Escape::never) return {};
  return Search(stars, sample, physics, softening).run();
}

void share_energy(std::vector<Escaper>& escapers, double lost) {
  double mass = 0, excess = -lost;
  for (const Escaper& escaper : escapers) {
    mass += escaper.body.mass;
    excess += escaper.energy;
  }
  for (Escaper& escaper : escapers)
    escaper.energy = mass > 0 ? escaper.energy - excess * escaper.body.mass / mass : 0;
}

}  // namespace tucana
