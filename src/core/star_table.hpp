#pragma once

#include <cstdint>
#include <span>
#include <string>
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

  friend bool operator==(const Column&, const Column&) = default;
};

/// As integers or, if any is too large for that, as text.
Column::Values unsigned_values(std::span<const std::uint64_t> values);

/// Stars at one time. Every vector and column has one entry per star.
struct StarTable {
  double time = 0;
  Units units;
  std::vector<std::uint64_t> id;
  std::vector<double> mass;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;
  std::vector<double> radius;  ///< empty if the stars have none
  std::vector<Column> extra;

  std::size_t size() const { return mass.size(); }
  Body body(std::size_t i) const { return {mass[i], position[i], velocity[i]}; }
  std::vector<Body> bodies() const;

  /// Appends a star, with its row number as its ID, to stars without radii or extra columns.
  void add(double m, Vec3 x, Vec3 v) {
    id.push_back(size() + 1);
    mass.push_back(m);
    position.push_back(x);
    velocity.push_back(v);
  }

  friend bool operator==(const StarTable&, const StarTable&) = default;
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

bool are_distinct(std::span<const std::uint64_t> ids);

/// All rows, in order of ID.
std::vector<std::size_t> rows_by_id(const StarTable& stars);

}  // namespace tucana
