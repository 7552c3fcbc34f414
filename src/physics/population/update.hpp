#pragma once

#include <vector>

#include "core/star_table.hpp"
#include "physics/stellar/history.hpp"
#include "physics/stellar/prescriptions.hpp"

namespace tucana::population {

/// What an update has done, besides changing the table.
struct Update {
  /// In order of time. Their times are in years, and count back from the table's, which is 0.
  stellar::History history;
  /// For each row, the part of its change of velocity that is owed to kicks and recoils.
  std::vector<Vec3> kicks;
};

/// Evolves every star and pair that is due from its `evolved_age` to its `age`, and widens the orbits around
/// it. A star that leaves nothing keeps its row, with the type 15 and no mass. The dynamics has had the stars
/// for the time `since_last_update`, so an orbit that it has changed counts as new since then.
Update update(StarTable& stars, double since_last_update, const stellar::Prescriptions& prescriptions,
              double softening = 0);

/// Brings the radii, luminosities and temperatures up to the `age` of each star, and changes nothing else.
void update_surfaces(StarTable& stars);

}  // namespace tucana::population
