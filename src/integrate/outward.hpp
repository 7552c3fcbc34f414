#pragma once

#include "integrate/frame.hpp"
#include "integrate/groups/roster.hpp"
#include "integrate/integrator.hpp"
#include "integrate/outside.hpp"

namespace tucana {

/// Everything at one time, in the integrator's frame. The members of a group are at its centre of mass.
struct Moment {
  Particles stars;
  Roster roster;
  double tidal_work = 0;  ///< since the start: see kernels/field.cl

  /// The masses, positions and velocities of the stars that are not gone.
  Particles present() const;
};

/// Puts what the integrator knows into the units, frame and names in which the stars were given. `outside`
/// must be at the time of what is given out.
class Outward {
 public:
  /// `frame` and `outside` must outlive it.
  Outward(const Particles& given, bool radii_change, const Frame& frame, const Outside& outside);

  /// The stars of a moment whose groups are resolved.
  Sample stars_of(const Moment& moment) const;
  /// From an event that names stars by row.
  Event event(Event event) const;

 private:
  Body body(Body inner, const shared::GuideMotion& origin) const;

  std::vector<std::uint64_t> ids_;
  std::vector<double> masses_;
  std::vector<double> fixed_radii_;
  bool radii_change_;
  const Frame& frame_;
  const Outside& outside_;
};

}  // namespace tucana
