#pragma once

#include "io/read.hpp"
#include "io/text/preamble.hpp"

/// The comments and titles above a table are free text. But where the columns or the units are only assumed,
/// a remark that speaks of them must not pass unread. Both functions throw InputError with the remark's line.
namespace tucana::text {

/// Refuses a remark that looks like a row of names, or that lists mass, position and velocity in another
/// order than `assumed` has them.
void refuse_unread_headings(const Input& input, const Preamble& preamble, const table::Headings& assumed);

/// Refuses remarks that name physical units of two or more dimensions, unless they also speak of N-body
/// units.
void refuse_unread_units(const Input& input, const Preamble& preamble);

}  // namespace tucana::text
