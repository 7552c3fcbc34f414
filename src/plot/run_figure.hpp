#pragma once

#include "core/field.hpp"
#include "core/particles.hpp"
#include "plot/figure.hpp"
#include "plot/log_table.hpp"

namespace tucana {

/// The standard charts of a run. `last` are the stars of its last snapshot.
Figure run_figure(const LogTable& log, const Particles& last, double softening, const Field& field = {});

}  // namespace tucana
