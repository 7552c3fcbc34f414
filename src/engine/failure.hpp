#pragma once

#include "engine/engine.hpp"
#include "engine/frame.hpp"
#include "engine/step_buffers.hpp"

namespace tucana {

/// For a clock that has failed. Names the time, the first of the stars that stopped it, and the star nearest
/// to that one.
IntegrationError explain_failure(StepBuffers& buffers, const Frame& frame,
                                 std::span<const std::uint64_t> ids);

}  // namespace tucana
