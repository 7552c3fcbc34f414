#pragma once

namespace tucana {

/// Solves Kepler's equation E - e sin E = M, for M from -pi to pi and e from 0 to 1.
double eccentric_anomaly(double M, double e);

}  // namespace tucana
