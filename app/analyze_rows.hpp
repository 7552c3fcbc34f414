#pragma once

#include <vector>

#include "analysis/cluster.hpp"
#include "analysis/make_up.hpp"
#include "analysis/stellar_census.hpp"
#include "core/moments.hpp"
#include "row_printer.hpp"

/// The columns of each table of `tucana analyze`. docs/analysis.md defines them.
namespace tucana::app {

struct SnapshotSummary {
  double time = 0;
  std::size_t stars = 0;  ///< the chosen ones
  double mass = 0;        ///< of those
  Moments sums;
  double potential = 0, field_energy = 0;
  double body_kinetic = 0, body_potential = 0;  ///< with tight groups as single bodies
  Vec3 centre;
  bool is_density_centre = false;
  Core core;
  std::vector<double> fractions, radii;
  double bound_mass = 0, tidal_radius = 0;
  Census census;
  double kT = 0;
};

Row summary_row(const SnapshotSummary& summary);
/// `inside` is the make-up of the bin, and `whole` that of the cluster.
Row profile_row(double time, const Bin& bin, bool projected, const MakeUp& inside, const MakeUp& whole);
Row type_row(double time, int type, const Headcount& count);
Row mass_function_row(double time, const Bin& shell, const MassBin& bin);

/// Returns a row for each binary, or else for each outer orbit of a hierarchy, that holds a chosen star. They
/// are in order of the smallest ID.
std::vector<Row> pair_rows(const StarTable& stars, const Multiples& multiples, bool binaries,
                           const std::vector<bool>& is_chosen);
Row example_pair_row(bool binaries);

}  // namespace tucana::app
