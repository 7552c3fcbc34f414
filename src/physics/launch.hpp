#pragma once

#include "core/field.hpp"
#include "core/notify.hpp"
#include "core/sky.hpp"
#include "core/star_table.hpp"

/// Where a cluster is seen, and where it must start to get there.
namespace tucana {

/// A place on the sky as the user gave it.
struct SkyOption {
  SkyPlace place;  ///< with its radial velocity in km/s, and no distance
  Quantity distance;

  /// Reads RA,DEC,DISTANCE,PMRA,PMDEC,RV. Throws InputError.
  static SkyOption parse(std::string_view text);
  /// Text from which `parse` gets the same bits.
  std::string text() const;
  /// The place and velocity in the Galactocentric frame. Throws InputError for N-body units.
  Body body(const Units& units) const;
};

/// Moves the stars to `time` along the orbit of their centre, as one body and with their arrangement
/// unchanged.
void move_along_orbit(StarTable& stars, const Field& field, double time);

/// Notes a bar or arms that turn against the disc of the frame that sky coordinates give.
void note_sense_of_rotation(const Field& field, const Notify& notify);

}  // namespace tucana
