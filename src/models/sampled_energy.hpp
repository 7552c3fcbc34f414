#pragma once

#include "core/random.hpp"
#include "core/star_table.hpp"
#include "models/model.hpp"

namespace tucana {

struct Estimate {
  double value;
  double error;  ///< one standard deviation
};

/// The potential energy of a cluster about the origin, from the pair sums of only about `targets` stars.
Estimate sample_potential_energy(const StarTable& stars, std::size_t targets, const PotentialSum& potentials,
                                 Random& random);

}  // namespace tucana
