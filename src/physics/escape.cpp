#include "physics/escape.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/core.hpp"
#include "analysis/multiples.hpp"
#include "analysis/potentials.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"

namespace tucana {
namespace {

/// The places in the snapshot of one body's stars.
using Members = std::vector<std::size_t>;

/// So few have no reliable middle, and cost nothing to look at in full.
constexpr std::size_t few_stars = 32;
/// So many stars place the density centre well enough, whether or not they are in pairs.
constexpr std::size_t large_cluster = 2000;

struct Ball {
  Vec3 centre;
  double radius;
};

class Search {
 public:
  Search(const Snapshot& snapshot, double since, std::optional<double> radius, const Field& field,
         double softening)
      : snapshot_(snapshot),
        stars_(snapshot.stars),
        since_(since),
        radius_(radius),
        field_(field.at(stars_.time)),
        softening_(softening),
        G_(stars_.units.gravitational_constant()),
        surroundings_(surroundings_of(stars_, field, 0)) {}

  std::vector<Escaper> run() const {
    const std::optional<Ball> rough = rough_boundary();
    if (rough && !anyone_may_escape(*rough)) return {};
    // In a large cluster, only the stars over half way to the boundary need be known as systems.
    Members outlying;
    std::vector<Body> inner;
    for (std::size_t i = 0; i < stars_.size(); ++i) {
      if (rough && stars_.size() >= large_cluster &&
          norm(stars_.position[i] - rough->centre) <= rough->radius / 2) {
        inner.push_back(stars_.body(i));
      } else {
        outlying.push_back(i);
      }
    }
    const std::vector<Members> systems = find_systems(outlying);
    std::vector<Body> bodies;
    bodies.reserve(systems.size() + inner.size());
    for (const Members& members : systems) bodies.push_back(body_of(members));
    bodies.insert(bodies.end(), inner.begin(), inner.end());

    Body cluster = centre_of(bodies);
    const double radius = escape_radius(cluster);
    const auto is_far = [&](const Body& body) { return norm(body.position - cluster.position) > radius; };
    std::vector<Body> near;
    std::ranges::remove_copy_if(bodies, std::back_inserter(near), is_far);
    if (const Body rest = centre_of_mass(near); rest.mass > 0 && surroundings_.well.empty())
      cluster.velocity = rest.velocity;

    std::vector<Escaper> escapers;
    const Body* const heaviest = &*std::ranges::max_element(bodies, {}, &Body::mass);
    for (std::size_t k = 0; k < systems.size(); ++k) {
      if (is_far(bodies[k]) && is_leaving(systems[k], bodies[k], cluster))
        escapers.push_back(escaper(systems[k], bodies[k], cluster, radius));
    }
    if (escapers.size() == bodies.size()) escapers.erase(escapers.begin() + (heaviest - bodies.data()));
    std::ranges::sort(escapers, {}, [&](const Escaper& one) { return one.event.id1; });
    return escapers;
  }

 private:
  double escape_radius(const Body& cluster) const {
    return radius_ ? *radius_ : 2 * surroundings_.tidal_radius(cluster);
  }

  /// A sphere that takes no neighbours to find, and that lies within the true boundary. A few stars have
  /// none.
  std::optional<Ball> rough_boundary() const {
    std::vector<Vec3> positions;
    for (std::size_t i = 0; i < stars_.size(); ++i) {
      if (stars_.mass[i] > 0) positions.push_back(stars_.position[i]);
    }
    if (positions.size() <= few_stars) return {};
    const Moments whole = moments(stars_);
    const Vec3 middle = median(positions);
    return Ball{middle, escape_radius({whole.mass, middle, whole.mean_velocity}) -
                            median_distance(positions, middle) / 2};
  }

  /// Is a star beyond the `rough` boundary, and about fast enough to leave even the stars that are not?
  bool anyone_may_escape(const Ball& rough) const {
    const auto& [middle, far] = rough;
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

  /// Returns the engine's subsystems and the single stars at these places, joined where they form tight
  /// pairs.
  std::vector<Members> find_systems(const Members& places) const {
    std::vector<Members> groups;
    std::unordered_map<std::uint64_t, std::size_t> group_of;
    for (const std::size_t i : places) {
      const auto [entry, is_new] = group_of.try_emplace(snapshot_.subsystem[i], groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(i);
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
    const std::size_t stride = 1 + massive.size() / large_cluster;
    std::vector<Body> sample;
    for (std::size_t k = 0; k < massive.size(); k += stride)
      sample.push_back(
          {static_cast<double>(stride) * massive[k].mass, massive[k].position, massive[k].velocity});
    if (const auto core = find_core(sample, surroundings_))
      return {mass, core->centre, in_well ? Vec3{} : core->velocity};
    if (in_well) return {mass};
    if (massive.empty()) return {0, median(stars_.position), median(stars_.velocity)};
    const Body heaviest = std::ranges::max(massive, {}, &Body::mass);
    return {mass, heaviest.position, heaviest.velocity};
  }

  /// At star i from the other `members`.
  double inner_potential(std::size_t i, const Members& members) const {
    std::vector<Body> others;
    for (const std::size_t k : members) {
      if (k != i) others.push_back(stars_.body(k));
    }
    return G_ * potential_at(stars_.position[i], others, softening_);
  }

  bool is_leaving(const Members& members, const Body& body, const Body& cluster) const {
    const Vec3 v = body.velocity - cluster.velocity;
    // A visitor on its way in gets its turn. In a tide, though, the stars of the tails swing to and fro.
    if (surroundings_.tide.empty() && dot(v, body.position - cluster.position) < 0) return false;
    double potential = -surroundings_.well.depth(body.position);
    for (const std::size_t i : members) {
      const double weight = body.mass > 0 ? stars_.mass[i] / body.mass : 1;
      potential += weight * (snapshot_.potential[i] - inner_potential(i, members));
    }
    return dot(v, v) / 2 + potential > 0;
  }

  /// Follows the event's body and the centre of the cluster back in time, as two point masses in the field,
  /// to when they were `radius` apart. If the body was farther out all along, it is its energy that has
  /// changed, and the event keeps the present time.
  void trace_back(Event& event, Body cluster, double radius) const {
    constexpr int steps = 128;
    const double dt = (since_ - stars_.time) / steps;
    const bool centre_moves = surroundings_.well.empty();
    Body body = event.body;
    cluster.mass -= body.mass;
    const auto kick = [&](double time) {
      const Field field = field_.at(time);
      const Vec3 r = body.position - cluster.position, pull = G_ * r / cube(std::hypot(norm(r), softening_));
      body.velocity += dt / 2 * (field.acceleration(body.position) - cluster.mass * pull);
      if (centre_moves)
        cluster.velocity += dt / 2 * (field.acceleration(cluster.position) + body.mass * pull);
    };
    for (int step = 0; step < steps; ++step) {
      const Body later = body;
      const double was_outside_by = norm(body.position - cluster.position) - radius;
      kick(step * dt);
      for (Body* each : {&body, &cluster}) each->position += dt * each->velocity;
      kick((step + 1) * dt);
      const double outside_by = norm(body.position - cluster.position) - radius;
      if (outside_by > 0) continue;
      const double share = was_outside_by / (was_outside_by - outside_by);
      event.time += (step + share) * dt;
      event.body.position = later.position + share * (body.position - later.position);
      event.body.velocity = later.velocity + share * (body.velocity - later.velocity);
      return;
    }
  }

  Escaper escaper(Members members, const Body& body, const Body& cluster, double radius) const {
    Event event{.time = stars_.time, .kind = Event::Kind::escape, .body = body};
    for (const std::size_t i : members) {
      const auto [m, x, v] = stars_.body(i);
      event.energy += m * (dot(v, v) / 2 + field_.potential(x) + snapshot_.potential[i] -
                           inner_potential(i, members) / 2);
    }
    if (members.size() == 2) {
      const Pair pair =
          bound_orbit(stars_.body(members[0]), stars_.body(members[1]), G_, softening_).value_or(Pair{});
      event.a = pair.a;
      event.e = pair.e;
    }
    std::ranges::sort(members, {}, [&](std::size_t i) { return stars_.id[i]; });
    const std::vector<std::uint64_t> ids = select(std::span(stars_.id), members);
    event.id1 = ids[0];
    if (ids.size() > 1) event.id2 = ids[1];
    if (ids.size() > 2) event.more_ids.assign(ids.begin() + 2, ids.end());
    event.masses = select(std::span(stars_.mass), members);
    if (!stars_.type.empty()) {
      event.details["type1"] = static_cast<double>(stars_.type[members[0]]);
      if (ids.size() > 1) event.details["type2"] = static_cast<double>(stars_.type[members[1]]);
    }
    trace_back(event, cluster, radius);
    return {std::move(members), std::move(event)};
  }

  const Snapshot& snapshot_;
  const StarTable& stars_;
  double since_;
  std::optional<double> radius_;
  Field field_;  ///< with its time 0 at the snapshot's
  double softening_, G_;
  Surroundings surroundings_;
};

}  // namespace

std::vector<Escaper> Escape::find(const Snapshot& snapshot, double since) const {
  return Search(snapshot, since, radius_, field_, softening_).run();
}

double Escape::act(Changes& changes) const {
  std::vector<Escaper> escapers = find(changes.snapshot(), changes.last_action());
  std::vector<std::size_t> places;
  double mass = 0, energy = 0;
  for (const Escaper& escaper : escapers) {
    places.insert(places.end(), escaper.places.begin(), escaper.places.end());
    mass += escaper.event.body.mass;
    energy += escaper.event.energy;
  }
  std::ranges::sort(places);
  // Bodies that leave together each count their energy with the others. The excess is shared out by mass, so
  // that the events add up to what the stars have lost.
  const double excess = energy - changes.remove(escape_account, places).energy;
  for (Escaper& escaper : escapers) {
    Event& event = changes.events().emplace_back(std::move(escaper.event));
    event.energy = mass > 0 ? event.energy - excess * event.body.mass / mass : 0;
  }
  return never;
}

}  // namespace tucana
