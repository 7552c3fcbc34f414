#pragma once

#include "engine/engine.hpp"
#include "engine/external_frame.hpp"
#include "engine/frame.hpp"
#include "subsystems/subsystem_table.hpp"

namespace tucana {

/// Everything at one time, in the engine's frame. The members of a subsystem are at its centre of mass.
struct Moment {
  StarTable stars;
  SubsystemTable table;
  double tidal_work = 0;  ///< since the start: see kernels/fields/field.cl

  /// The masses, positions and velocities of the stars that are not gone.
  StarTable present() const;
};

/// Puts what the engine knows into the units, frame and names in which the stars were given. `external_frame`
/// must be at the time of what is given out.
class UserFrame {
 public:
  /// `frame` and `external_frame` must outlive it.
  UserFrame(const StarTable& given, bool radii_change, const Frame& frame,
            const ExternalFrame& external_frame);

  /// The stars of a moment whose subsystems are resolved.
  Sample stars_of(const Moment& moment) const;
  /// From an event that names stars by row.
  Event event(Event event) const;

 private:
  Body body(Body inner, const shared::GuidingCentreMotion& origin) const;

  std::vector<std::uint64_t> ids_;
  std::vector<double> masses_;
  std::vector<double> fixed_radii_;
  bool radii_change_;
  const Frame& frame_;
  const ExternalFrame& external_frame_;
};

}  // namespace tucana
