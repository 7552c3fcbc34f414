#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body.hpp"
#include "subsystems/orbit.hpp"

namespace tucana {

struct Member : Body {
  int star = 0;  ///< its index
  double radius = 0;
};

/// The `other` body as seen from `one`.
inline Separation separation_of(const Body& one, const Body& other) {
  return {other.position - one.position, other.velocity - one.velocity};
}

/// A star, or two hierarchies on a Kepler orbit about each other: a tree of Jacobi orbits. To other bodies it
/// is a point mass with the mean quadrupole of its outermost orbit.
struct Hierarchy {
  int star = 0;  ///< the first one
  double mass = 0;
  double radius = 0;     ///< of the largest star, if stars can merge
  double softening = 0;  ///< of all forces; far below any pericentre, where it only turns the orbit
  /// The energy of the outermost orbit over its reduced mass, so that a massless planet has one too. It
  /// leaves out the mean energy of outside tides. A slow tide does not change it, while the orbit's momentary
  /// size follows the tide.
  double specific_energy = 0;
  Orbit orbit;                   ///< of the second part about the first
  std::vector<Hierarchy> parts;  ///< none or two

  bool is_star() const { return parts.empty(); }
  /// Whether it has orbits within its outermost one.
  bool is_nested() const { return !is_star() && !(parts[0].is_star() && parts[1].is_star()); }
  std::size_t star_count() const { return is_star() ? 1 : parts[0].star_count() + parts[1].star_count(); }
  double reduced_mass() const { return is_star() ? 0 : parts[0].mass * parts[1].mass / mass; }
  /// The binding energy of its outermost orbit.
  double binding_energy() const { return -reduced_mass() * specific_energy; }
  /// The energy of all its orbits.
  double total_energy() const;
  /// The angular momentum of all its orbits.
  Vec3 angular_momentum() const;
  /// The shortest period of all its orbits.
  double shortest_period() const;
  void list_stars(std::vector<int>& stars) const;
  /// Calls `visit` with itself and every hierarchy within it that is not a star, outermost first.
  void for_each_orbit(const auto& visit) { visit_orbits(*this, visit); }
  void for_each_orbit(const auto& visit) const { visit_orbits(*this, visit); }

 private:
  static void visit_orbits(auto& hierarchy, const auto& visit) {
    if (hierarchy.is_star()) return;
    visit(hierarchy);
    for (auto& part : hierarchy.parts) visit_orbits(part, visit);
  }
};

/// A hierarchy whose stars get farther apart than this may be breaking up.
inline double room_of(const Hierarchy& hierarchy) { return 1.5 * hierarchy.orbit.apocentre(); }

/// A hierarchy in its place.
struct Placed {
  const Hierarchy* hierarchy = nullptr;
  Vec3 position, velocity;
  bool is_perturbed = false;  ///< whether it is a pair that others feel at its true phase

  Body body() const { return {hierarchy->mass, position, velocity}; }
};

/// Like Placed, but it owns its hierarchy.
struct Part {
  Hierarchy hierarchy;
  Vec3 position, velocity;

  Placed placed() const { return {&hierarchy, position, velocity}; }
};

/// The tide at `position`.
shared::Tide tide_from(std::span<const Placed> bodies, Vec3 position);

/// The potential energy of two hierarchies that are `r` apart.
double mutual_energy(const Hierarchy& one, const Hierarchy& other, Vec3 r);

/// The two as one, if they are bound. The energy of them and the `others` stays as it is.
std::optional<Hierarchy> join(const Placed& first, const Placed& second, std::span<const Placed> others);

/// Undoes `join` at the present phase. `tide` comes from bodies that are not among the `others`.
std::array<Part, 2> split(const Placed& whole, std::span<const Placed> others, const shared::Tide& tide = {});

/// Two stars as a pair, if they are bound.
std::optional<Hierarchy> pair_of(const Member& first, const Member& second);

/// The two stars of a pair at `state`, about their `centre` of mass.
std::array<Member, 2> stars_at(const Hierarchy& pair, Separation state, const Body& centre = {});

/// Every star, about the centre of mass, in the order of list_stars().
std::vector<Member> resolve(const Hierarchy& hierarchy, const shared::Tide& tide);

/// Undoes `resolve` with no tide, for stars that have moved on since. Nothing if an orbit is no longer bound.
std::optional<Hierarchy> rejoin(const Hierarchy& former, std::span<const Member> stars);

/// The least outer pericentre of a stable triple, in inner semi-major axes (Mardling & Aarseth 2001). The
/// ratio is that of the whole mass to the inner pair's, and e is the outer eccentricity.
double least_stable_ratio(double mass_ratio, double e, double inclination);

/// Whether all orbits within it are stable by that criterion.
bool is_stable(const Hierarchy& hierarchy);

}  // namespace tucana
