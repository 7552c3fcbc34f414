#pragma once

#include <optional>
#include <string>

#include "core/notify.hpp"
#include "core/star_table.hpp"
#include "physics/population/birth.hpp"
#include "physics/stellar/prescriptions.hpp"

namespace tucana {

/// The options of stellar evolution; docs/stellar-evolution.md describes them.
struct StellarSettings {
  bool is_on = false;
  bool is_declined = false;  ///< against a snapshot's own physics
  std::optional<double> metallicity;
  std::optional<Quantity> age;
  stellar::Prescriptions prescriptions;  ///< its seed serves merging black holes too
  std::string first_given;               ///< the first option that was given and needs stellar evolution

  /// After the age has been put into the stars' units.
  population::BirthDefaults birth_defaults() const;
  /// Takes the stellar columns of the input into use. Throws InputError if one has the wrong values or unit.
  void adopt_columns(StarTable& stars, const Notify& notify) const;
  std::string description() const;
};

/// Takes one property into use if an extra column is named after it, and leaves all other columns as they
/// are.
void adopt_property(StarTable& stars, std::vector<double> StarTable::*property);

}  // namespace tucana
