#pragma once

#include "physics/stellar/fits.hpp"
#include "physics/stellar/structure.hpp"

// The main sequence of a star of mass m: section 5.1 of Hurley, Pols & Tout (2000). Times are in Myr.
namespace tucana::stellar {

/// Tout, Pols, Eggleton & Han (1996).
Surface zero_age_surface(const Fits& fits, double m);
/// At the end of the main sequence.
Surface terminal_surface(const Fits& fits, double m);

struct Lifetimes {
  double t_hook, t_MS, t_BGB;  ///< until the hook, the end of the main sequence, and the giant branch
};
Lifetimes lifetimes(const Fits& fits, double m);

inline bool is_deeply_convective(const Fits& fits, double m) { return m < fits.M_hook - 0.3; }

Structure on_main_sequence(const Fits& fits, double m, double t);

}  // namespace tucana::stellar
