#pragma once

#include "core/state.hpp"

namespace tucana {

/// Turns the arrays of a checkpoint of format 1 into those of format 2. Throws InputError if they are not
/// whole.
State checkpoint_from_format1(State old);

}  // namespace tucana
