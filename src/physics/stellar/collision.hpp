#pragma once

#include "physics/stellar/prescriptions.hpp"
#include "physics/stellar/star.hpp"

// What two stars become when they merge: section 2.7 of Hurley, Tout & Pols (2002).
namespace tucana::stellar {

/// The mass that a star adds to the core of a merger's product.
inline double dense_mass(const Star& star) {
  return star.type() == Type::helium_main_sequence ? star.mass() : star.core_mass();
}

/// A giant with the ID, mass and metallicity of `star`, on the track that gives it the core c at the start of
/// the phase `type`, or in core helium burning after the share u of it.
Star giant_around(StarState star, Type type, double c, double u = 0);

struct Product {
  Star star;
  Vec3 recoil;
};

/// The product has the ID of `keeper`, and the given `mass` unless it is a neutron star or a
/// black hole. `axis` is the unit vector along the angular momentum of their orbit.
Product merge_stars(const Star& keeper, const Star& other, double mass, Vec3 axis,
                    const Prescriptions& prescriptions);

}  // namespace tucana::stellar
