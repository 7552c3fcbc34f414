#pragma once

#include "integrate/groups/review.hpp"

namespace tucana {

/// The first half of a review: dissolves the concerned groups that are due or disturbed, drops the stars that
/// leave, and merges those that touch.
void break_up(Scene& scene, const GroupRules& rules, Findings& findings);

}  // namespace tucana
