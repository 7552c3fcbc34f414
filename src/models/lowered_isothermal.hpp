#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/profiles.hpp"
#include "models/sphere.hpp"

/// The lowered isothermal models of Gieles & Zocchi (2015), whose distribution function is
///
///     f = exp(-J^2 / (2 r_a^2 s^2)) e^x P(g, x),   x = (Phi(r_t) - E) / s^2,
///
/// where P is the regularised incomplete gamma function. Lengths are in King radii.
namespace tucana {

struct LoweredIsothermal {
  double w0;
  double truncation = 1;                ///< g: 0 is Woolley's model, 1 is King's and 2 is Wilson's
  double anisotropy_radius = HUGE_VAL;  ///< r_a
};

/// Stars of about one mass, which have a velocity scale of their own.
struct MassClass {
  double share = 1;     ///< of the cluster's mass
  double coldness = 1;  ///< 1 / s^2
};

/// The model with one mass class. Throws InputError if it has no edge.
std::vector<Shell> lowered_isothermal_shells(const LoweredIsothermal& model);

/// A sphere for each class, all in their common potential. Throws InputError if the model has no edge.
std::vector<std::unique_ptr<Sphere>> lowered_isothermal_spheres(const LoweredIsothermal& model,
                                                                std::span<const MassClass> classes);

}  // namespace tucana
