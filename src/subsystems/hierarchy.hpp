#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body.hpp"
#include "subsystems/orbit.hpp"

namespace tucana {

struct Member : Body {
  int star = 0;  ///< its row
  double radius = 0;
};

/// A star, or two hierarchies on a Kepler orbit about each other. To other bodies it is a point mass with the
/// mean quadrupole of its outermost orbit.
struct Hierarchy {
  int star = 0;  ///< the first one
  double mass = 0;
  double radius = 0;     ///< of the largest star, if stars can merge
  double softening = 0;  ///< of all forces; far below any pericentre, where it only turns the orbit
  /// That of the outermost orbit, with the tides that act on it taken on average. A slow tide leaves it
  /// unchanged, while the orbit's momentary size follows the tide.
  double energy = 0;
  Orbit orbit;                   ///< of the second part about the first
  std::vector<Hierarchy> parts;  ///< none or two

  bool is_star() const { return parts.empty(); }
  double reduced_mass() const { return is_star() ? 0 : parts[0].mass * parts[1].mass / mass; }
  double total_energy() const;
  /// Of all its orbits.
  Vec3 angular_momentum() const;
  void list_stars(std::vector<int>& stars) const;
};

/// A hierarchy in its place.
struct Placed {
  const Hierarchy* hierarchy = nullptr;
  Vec3 position, velocity;

  Body body() const { return {hierarchy->mass, position, velocity}; }
};

/// The tide at `position`.
shared::Tide tide_from(std::span<const Placed> bodies, Vec3 position);

/// What the tide adds to the energy, on average over the outermost orbit.
double mean_tidal_energy(const Hierarchy& hierarchy, shared::Ellipse ellipse, const shared::Tide& tide);

/// The potential energy of two hierarchies that are `r` apart.
double mutual_energy(const Hierarchy& one, const Hierarchy& other, Vec3 r);

/// The two as one, if they are bound. The energy of them and the `others` stays as it is.
std::optional<Hierarchy> join(const Placed& first, const Placed& second, std::span<const Placed> others);

/// Undoes `join` at the present phase. `tide` comes from bodies that are not among the `others`.
std::array<Placed, 2> split(const Placed& whole, std::span<const Placed> others,
                            const shared::Tide& tide = {});

/// Every star, about the centre of mass.
std::vector<Member> resolve(const Hierarchy& hierarchy, const shared::Tide& tide);

/// The greatest eccentricity of the outermost orbit at which the orbits within it are stable, by the
/// criterion of Mardling & Aarseth (2001) with its least pericentre multiplied by `margin`. Above 1 for two
/// stars.
double greatest_eccentricity(const Hierarchy& hierarchy, double margin);

}  // namespace tucana
