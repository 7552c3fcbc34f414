#pragma once

#include <functional>
#include <vector>

#include "core/notify.hpp"
#include "core/star_table.hpp"
#include "models/settings.hpp"

namespace tucana {

/// The unsoftened potential at each of the first `targets` stars from all the others, in the stars' units.
/// Further entries are ignored.
using PotentialSum = std::function<std::vector<double>(const StarTable& stars, std::size_t targets)>;

/// Beyond this many bodies, Scaling::automatic estimates the potential energy from a sample.
constexpr std::size_t exact_scaling_limit = 65'536;

/// A cluster at rest at the origin, in Hénon units (G = M = 1, E = -1/4, with each binary as one body) or in
/// Msun, pc, km/s. The multiple systems come first, each in neighbouring rows. Then come the single stars,
/// the further populations, and last a black hole. Throws InputError for settings that make no model.
StarTable make_model(const ModelSettings& settings, const PotentialSum& potentials,
                     const Notify& notify = ignore_message);

}  // namespace tucana
