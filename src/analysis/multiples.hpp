#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "core/body.hpp"
#include "core/star_table.hpp"

namespace tucana {

/// One side of a pair.
struct Component {
  std::size_t index = 0;  ///< the row of a star, or the place of an inner pair in `Multiples::pairs`
  std::size_t stars = 1;

  bool is_star() const { return stars == 1; }
};

/// Two bodies that are each other's nearest neighbours, and bound.
struct Pair {
  Component first, second;
  double m1 = 0, m2 = 0;
  double a = 0, e = 0;  ///< of the osculating Kepler orbit
  double period = 0;
  double binding_energy = 0;  ///< G m1 m2 / 2a
  Vec3 angular_momentum;      ///< r x v

  bool is_binary() const { return first.is_star() && second.is_star(); }
  std::size_t stars() const { return first.stars + second.stars; }
};

/// Returns the orbit of two bodies, with `first` and `second` unset, or nothing if they are not bound.
std::optional<Pair> bound_orbit(const Body& one, const Body& other, double G, double softening);

/// Two thirds of the bodies' mean kinetic energy about their centre of mass.
double kT_of(std::span<const Body> bodies);

struct Census {
  std::size_t binaries = 0;  ///< pairs of two stars, also those within hierarchies
  std::size_t hard_binaries = 0;
  std::size_t hierarchies = 0;  ///< whole systems of three or more stars
  double hardest = 0;           ///< the largest binding energy of a binary, in kT; 0 without a kT
};

/// The binaries and hierarchies among the stars that have mass.
struct Multiples {
  static constexpr std::size_t no_body = std::numeric_limits<std::size_t>::max();

  std::vector<Pair> pairs;  ///< inner ones before the outer ones that hold them
  /// The stars, with every tight pair as one: tight means that its apocentre is less than half the distance
  /// to the next body. Their order does not depend on the order of the rows.
  std::vector<Body> bodies;
  std::vector<std::size_t> body_of_star;  ///< `no_body` for a star without mass
  double kT = 0;                          ///< of the bodies; `find_cluster` leaves tidal tails out

  /// Counts the pairs that hold a chosen star. With no choice given, it counts all.
  Census census(const std::vector<bool>& is_chosen = {}) const;
  /// Whether any star of the pair is chosen.
  bool holds_any(const Pair& pair, const std::vector<bool>& is_chosen) const;
  /// For each star, whether it is a component of any pair.
  std::vector<bool> membership() const;
};

/// Finds the pairs, replaces the tight ones by their centres of mass, and repeats.
Multiples find_multiples(const StarTable& stars, double softening = 0);

}  // namespace tucana
