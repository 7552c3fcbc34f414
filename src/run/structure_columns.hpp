#pragma once

#include <string>

#include "core/particles.hpp"
#include "integrate/integrator.hpp"

namespace tucana {

/// The cells of log.csv from `core_radius` to `centre_z`, for `stars` as `sample` has them.
std::string structure_columns(const Particles& stars, const Sample& sample, double softening);

}  // namespace tucana
