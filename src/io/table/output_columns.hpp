#pragma once

#include "core/star_table.hpp"
#include "core/unit_expression.hpp"

namespace tucana::table {

/// A column of a table that is being written. It points into the stars, which must outlive it.
struct OutputColumn {
  /// Every `stride`th number from `first` on.
  struct Reals {
    const double* first;
    std::size_t stride = 1;
    bool is_whole = false;

    double operator[](std::size_t row) const { return first[row * stride]; }
  };
  using Values = std::variant<Reals, const std::uint64_t*, const std::int64_t*, const std::string*>;

  std::string name;
  std::string unit;  ///< as tucana spells it; `nbody` in N-body units
  Values values;
  bool is_extra = false;

  /// Whether it has IDs beyond the range of signed integers, which are what most programs prefer.
  bool needs_unsigned(std::size_t rows) const;
};

/// The ID, mass, position and velocity, the optional properties, and the extra columns. An extra column keeps
/// any unit in its name, and is renamed if it could be read back as one of the others.
std::vector<OutputColumn> output_columns(const StarTable& stars);

/// The same for formats that keep units apart from names. The names are distinct, and N-body units are left
/// out.
std::vector<OutputColumn> output_columns_with_units(const StarTable& stars);

/// A unit as a factor times symbols of the FITS standard, which astropy and TOPCAT know.
struct StandardUnit {
  double factor = 1;
  std::string symbols;  ///< like `km s-1`
};

/// Text that is no known unit, or that is standard already, stays as it is.
StandardUnit standard_unit(const std::string& unit);

}  // namespace tucana::table
