#pragma once

#include "core/star_table.hpp"

namespace tucana::population {

/// What stars get whose table does not say.
struct BirthDefaults {
  double metallicity = 0.02;
  double age = 0;  ///< in the table's unit of time
};

/// Throws InputError unless the fits hold for this metallicity.
void check_metallicity(double Z);

/// Gives the table all the columns of stellar evolution, and a state to every star that has none. A star
/// whose mass is that of its birth is left at an `evolved_age` of 0, for the next update to bring it to its
/// `age`. Throws InputError, naming the star, if its columns describe no possible star. Returns true if it
/// left any star so.
bool give_birth(StarTable& stars, const BirthDefaults& defaults);

/// Whether a star came after `give_birth` had been called for its table.
inline bool is_unborn(const StarTable& stars, std::size_t row) { return stars.metallicity[row] == 0; }
/// `give_birth` for such a star alone.
void give_birth(StarTable& stars, std::size_t row, const BirthDefaults& defaults);

}  // namespace tucana::population
