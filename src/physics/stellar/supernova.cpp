#include "physics/stellar/supernova.hpp"

#include "core/random.hpp"
#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {
namespace {

using Kind = Supernova::Kind;

/// A collapse first forms a neutron star of the mass `proto`, and the share `fallback` of the rest follows.
struct Collapse {
  double proto, fallback;
};

/// Fryer et al. (2012), for a star of mass M with the carbon core c.
Collapse delayed_collapse(double M, double c) {
  const double proto = c < 3.5 ? 1.2 : c < 6 ? 1.3 : c < 11 ? 1.4 : 1.6, rest = M - proto;
  if (c < 2.5) return {proto, 0.2 / rest};
  if (c < 3.5) return {proto, (0.5 * c - 1.05) / rest};
  return {proto, c < 11 ? 1 - (11 - c) * (0.133 - 0.093 / rest) : 1};
}

Collapse rapid_collapse(double M, double c) {
  const double proto = 1, rest = M - proto;
  if (c < 2.5) return {proto, 0.2 / rest};
  if (c < 6) return {proto, (0.286 * c - 0.514) / rest};
  return {proto, c >= 7 && c < 11 ? 1 - (11 - c) * (0.25 - 1.275 / rest) : 1};
}

/// The remnant of a given mass in baryons, less what the neutrinos carry off.
Supernova remnant_of(Kind kind, double baryons, double fallback) {
  const double neutron_star = (sqrt(1 + 0.3 * baryons) - 1) / 0.15;
  if (neutron_star <= heaviest_neutron_star) return {kind, Type::neutron_star, neutron_star, fallback};
  return {kind, Type::black_hole, 0.9 * baryons, fallback};
}

Vec3 draw_kick(const Supernova& supernova, Prescriptions::Kicks kicks, Random random) {
  using enum Prescriptions::Kicks;
  if (kicks == none || supernova.remnant == Type::nothing) return {};
  if (supernova.kind == Kind::electron_capture) return 3 * km_per_s * random.normal_vector();
  const double share = (1 - supernova.fallback) * km_per_s;
  // Hobbs et al. (2005), or Disberg & Mandel (2025).
  if (kicks == hobbs) return 265 * share * random.normal_vector();
  const double speed = exp(5.60 + 0.68 * random.normal());
  return speed * share * random.direction();
}

}  // namespace

Supernova supernova_of(const Star& exploding, Prescriptions::Remnants remnants) {
  const double M = exploding.mass();
  const Supernova by_electron_capture = remnant_of(Kind::electron_capture, min(M, electron_capture_mass), 0);
  if (is_white_dwarf(exploding.type())) {
    return exploding.type() == Type::oxygen_white_dwarf ? by_electron_capture : Supernova{};
  }
  const Structure& star = exploding.structure();
  if (star.c_BAGB < 1.6) return {};
  if (star.c_BAGB <= 2.25) return by_electron_capture;

  // Belczynski et al. (2016): pulses peel a helium core down to 45 Msun, and tear a heavier one apart.
  const double helium_core = is_helium_star(exploding.type()) ? M : star.core_mass;
  if (helium_core >= 45 && helium_core < 65) return remnant_of(Kind::pair_instability, 45, 1);
  if (helium_core >= 65 && helium_core < 135) return {Kind::pair_instability};

  const auto [proto, share] = remnants == Prescriptions::Remnants::delayed
                                  ? delayed_collapse(M, star.carbon_core)
                                  : rapid_collapse(M, star.carbon_core);
  const double fallback = clamp(share, 0.0, 1.0);
  return remnant_of(Kind::core_collapse, std::lerp(proto, M, fallback), fallback);
}

Vec3 explode(Star& exploding, const Prescriptions& prescriptions) {
  const Supernova supernova = supernova_of(exploding, prescriptions.remnants);
  const std::uint64_t id = exploding.state().id;
  exploding.become(supernova.remnant, supernova.mass,
                   supernova.remnant == Type::black_hole ? prescriptions.black_hole_spin : 0);
  return draw_kick(supernova, prescriptions.kicks, Random::of_stars(prescriptions.seed, id, id));
}

}  // namespace tucana::stellar
