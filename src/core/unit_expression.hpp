#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tucana {

/// The powers of mass, length, time, temperature and angle in a unit.
using UnitPowers = std::array<double, 5>;

/// A unit that has a name of its own.
struct UnitSymbol {
  std::string_view name;       ///< as tucana writes it
  std::string_view fits_name;  ///< in the FITS standard; empty if it has none there
  double si = 1;               ///< its size in kg, m, s, K and radians
  UnitPowers powers{};
  std::string_view other_spellings;  ///< in lower case, with commas between
  bool is_nbody = false;             ///< AMUSE's `mass`, `length` and `time`, in which G is 1
};

/// A number times powers of named units.
struct UnitExpression {
  struct Term {
    const UnitSymbol* symbol;
    double power;
  };
  double factor = 1;
  std::vector<Term> terms;  ///< one for each symbol, in the order of their first mention

  /// Its size in kg, m, s, K and radians, or in N-body units if `is_nbody`.
  double si() const;
  UnitPowers powers() const;
  bool is_nbody() const;
};

/// Reads a unit in any letter case, as people, astropy, FITS, the CDS, VOUnits, LaTeX or AMUSE spell it:
/// `km/s`, `km s-1`, `km.s**-1`, `1e10Msun`, `10+10solMass`. Returns nothing if `text` is no such unit.
std::optional<UnitExpression> parse_unit_expression(std::string_view text);

/// The named units with these powers, without those of N-body units.
std::vector<const UnitSymbol*> unit_symbols(const UnitPowers& powers);

/// The same unit as a factor times powers of kg, m, s, K and rad, in that order.
UnitExpression in_base_units(const UnitExpression& unit);

/// Like `1000 kg m^-3`; empty for a pure 1.
std::string spelling(const UnitExpression& unit);

}  // namespace tucana
