#pragma once

namespace tucana {

/// The units of mass, length and speed; the unit of time is length over speed. By default G = 1.
class Units {
 public:
  double gravitational_constant() const { return 1; }
};

}  // namespace tucana
