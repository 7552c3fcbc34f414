#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace tucana {

/// In SI. The Sun and the parsec are those of the IAU's 2015 resolutions; the year is Julian.
namespace si {
constexpr double gravitational_constant = 6.6743e-11;
constexpr double solar_mass = 1.3271244e20 / gravitational_constant;
constexpr double solar_radius = 6.957e8;
constexpr double parsec = 3.0856775814913673e16;
constexpr double light_speed = 299'792'458;
constexpr double year = 365.25 * 86400;
}  // namespace si

enum class Dimension { mass, length, speed, time };

/// Like "mass".
std::string_view dimension_name(Dimension dimension);

struct Unit {
  std::string name;
  double si = 1;  ///< its size in kg, m, m/s or s

  friend bool operator==(const Unit&, const Unit&) = default;
};

/// A physical unit such as `Msun`, `km/s` or `1e10Msun`, spelled in any way that parse_unit_expression reads;
/// nothing if `text` is no such unit.
std::optional<Unit> find_unit(std::string_view text, Dimension dimension);
/// The same, but throws an InputError that lists the known units.
Unit parse_unit(std::string_view text, Dimension dimension);
/// The unit of this size: a named one if that agrees to rounding, else a multiple of the SI unit.
Unit unit_of_size(double size_in_si, Dimension dimension);

/// The units of mass, length and speed; the unit of time is length over speed. By default G = 1.
class Units {
 public:
  /// N-body units, with a nominal scale in which G is 1: 1 Msun, 1 pc and 65.58 m/s.
  Units();
  /// `stated_g` replaces the G that follows from the units, for files that state their own.
  Units(Unit mass, Unit length, Unit speed, std::optional<double> stated_g = {});

  /// `nbody`, or mass,length,speed such as `Msun,pc,km/s`, perhaps followed by `,G=value`.
  static Units parse(std::string_view text);
  /// Msun, pc, km/s.
  static Units astronomical() {
    static const Units units = parse("Msun,pc,km/s");
    return units;
  }

  bool is_nbody() const { return nbody_; }
  bool states_g() const { return g_is_stated_; }
  /// What `parse` reads back.
  std::string name() const;
  /// Like `pc`, or `pc/(km/s)` for a time; empty in N-body units.
  std::string name(Dimension dimension) const;
  /// The size of one unit in kg, m, m/s or s.
  double si(Dimension dimension) const;
  double gravitational_constant() const { return gravitational_constant_; }

  friend bool operator==(const Units&, const Units&) = default;

 private:
  std::array<Unit, 3> base_;  ///< indexed by Dimension
  bool nbody_ = false;
  bool g_is_stated_ = false;
  double gravitational_constant_ = 1;
};

/// What takes numbers in `unit` to `units`. Nothing if it is no unit of this dimension, or if only one of the
/// two is physical.
std::optional<double> find_scale(std::string_view unit, Dimension dimension, const Units& units);

/// A number with an optional unit, as in `2`, `2pc` or `100 Myr`.
struct Quantity {
  double value = 0;
  Dimension dimension = Dimension::length;
  std::optional<Unit> unit;

  /// Throws InputError unless `text` is a finite number, perhaps followed by a unit of `dimension`.
  static Quantity parse(std::string_view text, Dimension dimension);
  static Quantity parse_positive(std::string_view text, Dimension dimension);
  /// A length from 0 up.
  static Quantity parse_distance(std::string_view text);
  /// A bare number stays as it is. One with a unit has no value in N-body units: that is an InputError.
  double in(const Units& units) const;
};

inline double parse_quantity(std::string_view text, Dimension dimension, const Units& units) {
  return Quantity::parse(text, dimension).in(units);
}

}  // namespace tucana
