#pragma once

#include "physics/stellar/structure.hpp"
#include "physics/stellar/type.hpp"

namespace tucana::stellar {

constexpr double chandrasekhar_mass = 1.44;
/// An oxygen-neon core of this mass collapses, because its nuclei capture electrons.
constexpr double electron_capture_mass = 1.38;
constexpr double heaviest_neutron_star = 2.5;

/// A white dwarf that has cooled for t Myr (Hurley & Shara 2003).
Surface white_dwarf_surface(Type type, double M, double t, double Z);

/// A white dwarf, a neutron star or a black hole, t Myr after its birth.
Structure as_remnant(Type type, double M, double t, double Z);

}  // namespace tucana::stellar
