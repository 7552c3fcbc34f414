#pragma once

#include <optional>

#include "core/field.hpp"
#include "core/star_table.hpp"

namespace tucana::view {

/// What there is to show of one time.
struct Moment {
  StarTable stars;
  std::optional<double> energy_error;  ///< the run's `cluster_energy_error`
  Field field;                         ///< tells the cluster from its tidal tails
};

}  // namespace tucana::view
