// Passages of two bodies that are not bound to each other. A body is a star, or stars that are bound to each
// other far more closely than the passage comes.
#pragma once

#include "core/event.hpp"
#include "subsystems/interrupt.hpp"

namespace tucana {

/// Adds an event for each passage within `distance` that a concerned node has about now. The events name
/// stars by row, and their times may lie a little ahead. One passage may be found at several interrupts.
void find_encounters(const Neighbourhood& neighbourhood, double distance, std::vector<Event>& events);

/// Returns the time until the next passage within `distance` among these stars, by Kepler's orbits. One that
/// is under way does not count.
double time_before_encounter(std::span<const Member> stars, double distance);

}  // namespace tucana
