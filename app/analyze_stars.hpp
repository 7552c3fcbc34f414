#pragma once

#include "analysis/bound.hpp"
#include "row_printer.hpp"

namespace tucana::app {

/// The table of `tucana analyze --stars`. docs/analysis.md defines its columns.
class StarRows {
 public:
  /// The first three must outlive this object. `tracer_potential` is that of the bound stars at each star,
  /// and is read only for those without mass.
  StarRows(const StarTable& stars, const Cluster& cluster, const Boundness& bound, Vec3 centre,
           std::vector<double> tracer_potential, bool on_the_sky);

  Row row(std::size_t star) const;

 private:
  Row place_cells(std::size_t star) const;
  Row standing_cells(std::size_t star) const;
  Row partner_cells(std::size_t star) const;

  const StarTable& stars_;
  const Cluster& cluster_;
  const Boundness& bound_;
  Body middle_;  ///< the centre, with the velocity of the bound stars
  std::vector<double> tracer_potential_;
  bool on_the_sky_;
  std::vector<const Pair*> pair_of_star_;  ///< the innermost, or null
};

Row example_star_row(bool on_the_sky);

}  // namespace tucana::app
