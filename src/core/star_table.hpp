#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/body.hpp"
#include "core/units.hpp"
#include "core/vec3.hpp"

namespace tucana {

/// A named column of the input that tucana does not use, but carries into its outputs.
struct Column {
  using Values = std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::string>>;
  std::string name;
  Values values;

  std::size_t size() const;

  friend bool operator==(const Column&, const Column&) = default;
};

/// As integers or, if any is too large for that, as text.
Column::Values unsigned_values(std::span<const std::uint64_t> values);

/// Stars at one time. Every vector and column has one entry for each star, except that an optional property,
/// which is a row of `star_properties` below, is empty if the stars do not have it.
struct StarTable {
  double time = 0;
  Units units;
  std::vector<std::uint64_t> id;
  std::vector<double> mass;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;
  std::vector<double> radius;
  // What stellar evolution shows, and then what it needs to go on: see docs/stellar-evolution.md.
  std::vector<double> type, luminosity, temperature, age, initial_mass, metallicity, kerr_spin;
  std::vector<double> track_mass, track_age, core_mass, rotation, is_donor;
  std::vector<double> birth_time, evolved_age, due_age, close_pericentre;
  std::vector<Column> extra;

  std::size_t size() const { return mass.size(); }
  Body body(std::size_t i) const { return {mass[i], position[i], velocity[i]}; }
  std::vector<Body> bodies() const;

  /// Appends a star, with its row number as its ID, to stars without optional properties or extra columns.
  void add(double m, Vec3 x, Vec3 v) {
    id.push_back(size() + 1);
    mass.push_back(m);
    position.push_back(x);
    velocity.push_back(v);
  }

  friend bool operator==(const StarTable&, const StarTable&) = default;
};

/// The value that the product of a merger gets.
enum class MergerRule { heavier, sum, mass_weighted_mean, by_physics };

/// An optional property of stars.
struct StarProperty {
  std::string_view name;     ///< of its column in a table
  std::string_view dataset;  ///< in a snapshot
  std::vector<double> StarTable::*values;
  std::optional<Dimension> dimension;  ///< if it is measured in the units of the stars
  std::string_view fixed_unit;         ///< otherwise its unit, such as Lsun; empty for a pure number
  bool is_whole = false;               ///< whether files hold it as integers
  bool is_signed = false;              ///< whether it may be negative
  MergerRule at_merger = MergerRule::heavier;
};

/// Whatever copies, converts, reads or writes stars walks this table. So a new property takes one member of
/// StarTable and one row here.
inline constexpr StarProperty star_properties[] = {
    {.name = "radius",
     .dataset = "Radii",
     .values = &StarTable::radius,
     .dimension = Dimension::length,
     .at_merger = MergerRule::by_physics},
    {.name = "type", .dataset = "StellarType", .values = &StarTable::type, .is_whole = true},
    {.name = "luminosity", .dataset = "Luminosity", .values = &StarTable::luminosity, .fixed_unit = "Lsun"},
    {.name = "temperature", .dataset = "Temperature", .values = &StarTable::temperature, .fixed_unit = "K"},
    {.name = "age", .dataset = "Age", .values = &StarTable::age, .dimension = Dimension::time},
    {.name = "initial_mass",
     .dataset = "InitialMass",
     .values = &StarTable::initial_mass,
     .dimension = Dimension::mass,
     .at_merger = MergerRule::sum},
    {.name = "metallicity", .dataset = "Metallicity", .values = &StarTable::metallicity},
    {.name = "kerr_spin", .dataset = "KerrSpin", .values = &StarTable::kerr_spin},
    {.name = "track_mass", .dataset = "TrackMass", .values = &StarTable::track_mass, .fixed_unit = "Msun"},
    {.name = "track_age", .dataset = "TrackAge", .values = &StarTable::track_age, .fixed_unit = "Myr"},
    {.name = "core_mass", .dataset = "CoreMass", .values = &StarTable::core_mass, .fixed_unit = "Msun"},
    {.name = "rotation", .dataset = "Rotation", .values = &StarTable::rotation, .fixed_unit = "1/yr"},
    {.name = "is_donor", .dataset = "IsDonor", .values = &StarTable::is_donor, .is_whole = true},
    {.name = "birth_time",
     .dataset = "BirthTime",
     .values = &StarTable::birth_time,
     .dimension = Dimension::time,
     .is_signed = true},
    {.name = "evolved_age",
     .dataset = "EvolvedAge",
     .values = &StarTable::evolved_age,
     .dimension = Dimension::time},
    {.name = "due_age", .dataset = "DueAge", .values = &StarTable::due_age, .dimension = Dimension::time},
    {.name = "close_pericentre",
     .dataset = "ClosePericentre",
     .values = &StarTable::close_pericentre,
     .dimension = Dimension::length},
};

/// The entries at `rows`, in that order; nothing from nothing.
template <class T>
std::vector<T> select(std::span<const T> values, std::span<const std::size_t> rows) {
  std::vector<T> chosen;
  if (values.empty()) return chosen;
  chosen.reserve(rows.size());
  for (const std::size_t row : rows) chosen.push_back(values[row]);
  return chosen;
}

Column::Values select(const Column::Values& values, std::span<const std::size_t> rows);

/// The stars at `rows`, in that order, with all their columns.
StarTable select(const StarTable& stars, std::span<const std::size_t> rows);

/// Adds the stars of `more`, whose numbers must be in the same units. Stars that lack a property or a column
/// that the others have get 0 or empty text. A column whose type differs takes the more general one: reals
/// before integers, and text before both.
void append(StarTable& stars, const StarTable& more);

/// What is wrong with the values of a star, such as "the mass is negative"; nothing if they are all valid.
std::optional<std::string> find_fault(const StarTable& stars, std::size_t row);

/// Throws InputError, naming the star by its ID, unless the columns are of one length, all values are finite
/// and of an allowed sign, and the IDs are distinct.
void check_stars(const StarTable& stars);

bool are_distinct(std::span<const std::uint64_t> ids);

/// All rows, in order of ID.
std::vector<std::size_t> rows_by_id(const StarTable& stars);

}  // namespace tucana
