#pragma once

#include <functional>
#include <memory>

#include "subsystems/direct.hpp"
#include "subsystems/secular.hpp"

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
  Tolerances usual = Tolerances::of(1, 0);
  Tolerances fast = Tolerances::of(1, 0);    ///< for a hierarchy that holds a fast orbit
  Tolerances strict = Tolerances::of(1, 1);  ///< for the stars whose phases are wanted
  std::span<const int> followed;             ///< those stars, in rising order
  double softening = 0;
  /// Whether the stars are so few that they may all be one subsystem. Every star then asks for interrupts.
  bool small_system = false;
  double longest_period = 0;     ///< a slower orbit is cheap enough on the block clock
  double hard_energy = 0;        ///< about kT
  double negligible_energy = 0;  ///< of a tide that is left out
  /// The greatest energy of an averaged orbit in a field's tide, whose work on it is not booked.
  double field_energy = 0;
  /// The greatest energy of a perturbed pair in the tide of one body; 0 where the device follows no pairs.
  double perturbed_energy = 0;
  double distant_energy = 0;  ///< the same in the tide of all stars beyond its neighbours

  double encounter_distance = 0;  ///< passages within it are logged
  Relativity relativity;
  bool contacts = false;  ///< whether stars can merge, through their radii or through relativity
  /// The radius of a merger's product. Without it, volumes add up.
  std::function<double(double mass)> radius_of_mass;
  /// If there is a field, shared::field_pull() and its potential, at the time of the interrupt.
  std::function<double(Vec3 x, double size)> field_pull;
  std::function<double(Vec3 x)> field_potential;

  /// Counts the subsystems that have nested orbits, and stops at `most`.
  std::function<int(int most)> count_hierarchies = [](int /*most*/) { return 1; };

  bool follows(int star) const;
  bool follows_any_of(const Hierarchy& hierarchy) const;
  const Tolerances& tolerances_for(const Hierarchy& hierarchy) const {
    if (follows_any_of(hierarchy)) return strict;
    return hierarchy.shortest_period() < fast_orbit ? fast : usual;
  }
  shared::AveragingLimits averaging_limits(const Tolerances& of) const {
    return {of.clearance,      of.slow_tide, of.sudden_tide,  of.soft_tide,
            of.circular_share, hard_energy,  of.distant_tide, distant_energy};
  }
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

/// How the inside of a subsystem moves, from the cheapest way to the dearest. The values are saved.
enum class Treatment {
  kepler,    ///< two stars on an ellipse, which the device averages or follows through its tides
  secular,   ///< a hierarchy of such ellipses, under the secular equations
  direct,    ///< a hierarchy whose stars are integrated one by one, and whose orbits take the mean tide
  isolated,  ///< any few stars, integrated one by one, for as long as tides on them are negligible
};

/// What the device has made of the tides on a subsystem.
struct TidalState {
  shared::Ellipse ellipse{};  ///< of the outermost orbit
  shared::Tide impulse{};     ///< the integral of the tide over time, if the subsystem is nested
  double a = 0;
  shared::PairOrbit pair{};
};

/// Stars that are one body on the block clock, or a single star. The host does no work on a subsystem until
/// someone looks, or its wake time comes.
struct Subsystem {
  Instant time;
  /// A secular subsystem has mean elements here. An isolated one has only its first star and its mass.
  Hierarchy hierarchy;
  std::vector<Member> members;       ///< of an isolated subsystem, about its centre of mass
  shared::SubsystemRecord record{};  ///< what the device knew at `time`
  Loss loss;                         ///< that the table has yet to take over
  Treatment treatment = Treatment::kepler;
  Cycles cycles = Cycles::all;  ///< of a secular subsystem
  double direct_orbits = 0;     ///< the innermost orbits that regularised steps have covered since it formed
  double run_orbits = 0;        ///< the innermost orbits that its last direct integration was to cover
  /// The direct integration from `time` to the wake time, which was made to see that the hierarchy lasts. It
  /// only saves doing that again.
  std::shared_ptr<const DirectRun> foreseen;

  bool is_isolated() const { return treatment == Treatment::isolated; }
  bool is_star() const { return hierarchy.is_star() && !is_isolated(); }
  /// Whether it is a pair that the device is following along its orbit.
  bool is_perturbed() const { return record.pair.state == shared::pair_perturbed; }
  /// The member that takes the steps of the centre of mass.
  int first_star() const { return hierarchy.star; }
  /// The indices of its stars, beginning with the first.
  std::vector<int> rows() const;

  double reach() const { return shared::reach_of(record.a, hierarchy.radius); }

  /// Brings it to `now`, when the device has these `tides`. Returns the pair forces that this took. Throws
  /// StalledSubsystem.
  double catch_up(Instant now, const TidalState& tides, const SubsystemRules& rules);

  /// Moves into the hierarchy the difference between the tidal energies of the device's ellipse and its own.
  /// The two differ by the precession that relativity and inner orbits cause.
  void settle(const shared::Tide& tide);
  /// The hierarchy with osculating elements, and the energy that it takes into a split or a join under
  /// `tide`.
  Hierarchy settled(const shared::Tide& tide) const;
  /// The members of an isolated subsystem. If it has just ceased to be a hierarchy, they take over the mean
  /// energy of the `tide` on that.
  std::vector<Member> members_under(const shared::Tide& tide) const;
  /// Its stars about the centre of mass, under the tide in `record`.
  std::vector<Member> stars() const;
  /// Its own energy, and the mean energy of the tide in `record`.
  double energy() const;
  /// Of a perturbed pair: what the tide adds to its specific energy at its present separation.
  double true_tidal_potential() const;

 private:
  /// The mean potential of the tide on the orbit that the device has.
  double tidal_potential(const shared::Tide& tide) const;
  void take_over(const TidalState& tides);
  void isolate(std::vector<Member> stars);
  void move_on_average(double duration, const TidalState& tides, const Relativity& relativity);
  double move_directly(double duration, const TidalState& tides, const SubsystemRules& rules);
  double move_in_isolation(double duration, const SubsystemRules& rules);
};

inline shared::Tide load_tide(const double* numbers) { return {load_vec3(numbers), load_vec3(numbers + 3)}; }
inline void store_tide(double* numbers, const shared::Tide& tide) {
  store_vec3(numbers, tide.diagonal);
  store_vec3(numbers + 3, tide.others);
}

inline shared::Ellipse ellipse_in(const auto& record) { return {load_vec3(record.e), load_vec3(record.j)}; }
inline TidalState tides_in(const auto& record) {
  return {ellipse_in(record), load_tide(record.impulse), record.a, record.pair};
}

}  // namespace tucana
