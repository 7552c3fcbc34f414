#pragma once

#include <functional>

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"

namespace tucana {

/// A time in two parts, so that short durations keep their digits late in a run.
struct Instant {
  double sync_time = 0, since_sync = 0;

  double total() const { return sync_time + since_sync; }
  friend double operator-(Instant a, Instant b) {
    return (a.sync_time - b.sync_time) + (a.since_sync - b.since_sync);
  }
};

/// When stars count as a subsystem, and how exactly one is followed. In the engine's frame.
struct SubsystemRules {
  std::size_t stars = 0;  ///< in the whole system at the start
  double softening = 0;
  double tolerance = 0;          ///< of a regularised step
  double longest_period = 0;     ///< a slower orbit is cheap enough on the block clock
  double hard_energy = 0;        ///< about kT
  double negligible_energy = 0;  ///< of a tide that is left out

  double encounter_distance = 0;  ///< passages within it are logged
  Relativity relativity;
  bool contacts = false;  ///< whether stars can merge, through their radii or through relativity
  /// Of a merger's product. Without it, volumes add up.
  std::function<double(double mass)> radius_of_mass;
  /// If there is a field, shared::field_pull() and its potential, at the time of the interrupt.
  std::function<double(Vec3 x, double size)> field_pull;
  std::function<double(Vec3 x)> field_potential;

  /// So few stars can all be one regularised subsystem, and their orbits are of interest in themselves.
  static constexpr std::size_t few = 16;
  bool few_body() const { return stars <= few; }
};

/// What mergers and post-Newtonian terms have taken from the Newtonian sums.
struct Loss {
  double energy = 0;
  Vec3 angular_momentum;

  friend Loss operator+(const Loss& a, const Loss& b) {
    return {a.energy + b.energy, a.angular_momentum + b.angular_momentum};
  }
  friend Loss operator-(const Loss& a, const Loss& b) { return a + Loss{-b.energy, -b.angular_momentum}; }
};

/// Stars that are one body on the block clock. The host does no work on a subsystem until someone looks.
///
/// An averaged subsystem is a stable hierarchy of Kepler orbits, under slow tides. A regularised subsystem is
/// any few stars, for as long as the tides on them are negligible. A single star is a hierarchy too.
struct Subsystem {
  Instant time;
  Hierarchy hierarchy;               ///< of a regularised subsystem, only the first star and the mass
  std::vector<Member> members;       ///< of a regularised subsystem, about its centre of mass
  shared::SubsystemRecord record{};  ///< what the device knew at `time`
  Loss loss;                         ///< that the table has yet to take over

  bool is_regularised() const { return !members.empty(); }
  bool is_star() const { return hierarchy.is_star() && !is_regularised(); }
  int leader() const { return hierarchy.star; }
  /// The leader first.
  std::vector<int> rows() const;

  /// A radius that holds all its stars whole, for as long as it lasts.
  double reach() const { return 2 * record.a + hierarchy.radius; }

  /// Brings it to `now`, when the device has `ellipse` for its outermost orbit. Returns the pair forces that
  /// this took. Throws StalledSubsystem.
  double catch_up(Instant now, shared::Ellipse ellipse, const SubsystemRules& rules);

  /// An averaged subsystem's hierarchy, with the energy that it takes into a split or a join under `tide`.
  /// The device's ellipse lacks the precession that inner orbits cause, so its tidal energy is not the
  /// hierarchy's.
  Hierarchy settled(const shared::Tide& tide) const;
  /// About the centre of mass, under the tide in `record`.
  std::vector<Member> stars() const;
  /// Its own, and the mean energy of the tide in `record`.
  double energy() const;

 private:
  /// Of the orbit that the device has, which radiation does not shrink.
  double tidal_energy(const shared::Tide& tide) const;
};

inline shared::Ellipse ellipse_in(const auto& record) { return {load_vec3(record.e), load_vec3(record.j)}; }

}  // namespace tucana
