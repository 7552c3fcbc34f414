#pragma once

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"
#include "subsystems/tolerances.hpp"

namespace tucana {

/// A binary with a third star well outside it, with G = 1: Kepler drifts of both orbits, and kicks by the
/// tide between them. The steps are equal in the binary's eccentric anomaly, and still symplectic (Mikkola
/// 1997), so it may be of any eccentricity. It is ten times faster than a regularised system.
///
/// Relativity acts between steps, by the mean precession and decay of each orbit.
class HierarchicalTriple {
 public:
  /// `stars` are those of the `hierarchy`, in its order.
  HierarchicalTriple(const Hierarchy& hierarchy, std::span<const Member> stars, const Tolerances& tolerances,
                     const Relativity& relativity = {});

  /// Whether the tide is weak enough for a step but too strong to average, and no two stars might touch.
  bool can_step() const;
  /// Goes on for `duration`, or for as long as it can step. Returns the time that has passed.
  double advance(double duration);
  /// About their centre of mass, in the order in which they were given.
  std::vector<Member> stars() const;
  /// What post-Newtonian terms have taken from the Newtonian energy.
  double lost_energy() const { return lost_energy_; }
  double pair_forces() const { return pair_forces_; }

 private:
  struct Pace {
    double step = 0;      ///< in the universal anomaly; 0 if the map cannot be used
    double handover = 0;  ///< within this distance of the third star, regularised steps take over
  };

  double inner_axis() const { return inner_mass_ / (2 * binding_); }
  /// The perturbation of the binary by the third star at this distance, and of that star by the binary.
  double inner_gamma(double distance) const;
  double outer_gamma(double distance) const;
  Pace fastest_pace() const;
  bool can_step(Pace pace) const;
  bool may_touch(double step) const;
  /// The tide's potential for each unit of the binary's reduced mass.
  double tidal_potential() const;
  double energy() const;
  void take_step(double step);
  double take_steps(double duration);
  void move_orbits_to(Separation inner, Separation outer);
  void add_relativistic_energy(double sign);
  void follow_relativity(double duration, Pace pace);

  std::vector<Member> given_;
  std::size_t first_, third_;  ///< places in `given_`; the binary's second star follows its first
  double inner_mass_, mass_;
  double first_share_, second_share_;  ///< where the binary's stars lie, as multiples of their separation
  double clearance_;                   ///< in semi-major axes of the binary
  double error_, room_;
  Relativity relativity_;
  Hierarchy binary_, whole_;  ///< for their masses and radii, once the map can step
  double averaging_distance_ = 0;
  double least_pericentre_ = 0;  ///< of the binary
  Separation inner_, outer_;     ///< the third star is seen from the binary's centre of mass
  double binding_;               ///< minus the binary's specific energy, with the tide: the momentum of time
  double time_ = 0, lost_energy_ = 0;
  double pair_forces_ = 0;
};

}  // namespace tucana
