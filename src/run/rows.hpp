// The columns of a run's tables. Fields, escapers and mergers add some of their own.
#pragma once

#include <functional>
#include <string>

#include "run/checkpoint.hpp"
#include "run/escapers.hpp"

namespace tucana {

std::string table_header(Table table, const PhysicsSettings& physics);

/// Of the run's latest reading, which is that of `sample`. The result does the costly part, on any thread.
std::function<std::string()> log_row(const Checkpoint& run, std::shared_ptr<const Sample> sample);

std::string event_row(const Event& event, const PhysicsSettings& physics);
/// `stars` are those that the run began with.
std::string escape_row(const Escaper& escaper, double time, const StarTable& stars);

}  // namespace tucana
