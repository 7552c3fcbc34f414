#pragma once

#include "core/state.hpp"

namespace tucana {

/// Turns the engine's state in a checkpoint of format 1 into what Engine::restore reads. Throws InputError if
/// it is not whole.
State engine_state_from_format1(State old);

}  // namespace tucana
