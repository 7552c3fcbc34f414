#pragma once

#include "subsystems/interrupt.hpp"

namespace tucana {

/// The first half of an interrupt: dissolves the concerned subsystems that are due or disturbed, drops the
/// stars that leave, and merges those that touch.
void break_up(Neighbourhood& neighbourhood, const SubsystemRules& rules, InterruptResult& result);

}  // namespace tucana
