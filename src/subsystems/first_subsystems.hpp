#pragma once

#include "subsystems/subsystem_table.hpp"

namespace tucana {

/// Finds the subsystems that the stars start in, and puts their members at their centres of mass.
void find_first_subsystems(SubsystemTable& table, StarTable& stars, double longest_step,
                           const SubsystemRules& rules);

}  // namespace tucana
