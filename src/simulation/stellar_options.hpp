#pragma once

#include "core/option.hpp"
#include "physics/settings.hpp"

namespace tucana {

/// Returns the rows of stellar evolution, and last that of the seed.
Options stellar_rows(PhysicsSettings& physics);

}  // namespace tucana
