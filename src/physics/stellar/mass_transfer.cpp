#include "physics/stellar/mass_transfer.hpp"

#include "physics/stellar/collision.hpp"

namespace tucana::stellar {
namespace {

using enum Type;

/// Hydrogen on a white dwarf goes off in novae below the first rate, and burns steadily up to the second.
constexpr double steady_burning_rate = 1.03e-7, swelling_rate = 2.71e-7;

double kelvin_helmholtz_time(const Star& star) {
  if (star.is_substellar()) return never;
  return 1e7 * star.mass() * (star.mass() - star.core_mass()) / (star.radius() * star.luminosity());
}

double dynamical_time(const Star& star) { return 5.05e-5 * sqrt(cube(star.radius()) / star.mass()); }

/// The donor's mass over the accretor's, above which the donor outgrows its lobe as it loses mass.
double critical_mass_ratio(const Star& donor, Type accretor) {
  switch (donor.type()) {
    case low_main_sequence:
      return 0.695;
    case main_sequence:
      return is_main_sequence(accretor) ? 3 : never;
    case hertzsprung_gap:
      return 4;
    case giant_branch:
    case early_agb:
    case pulsing_agb:
      return 0.362 + 1 / (3 * (1 - donor.core_mass() / donor.mass()));  // Hjellming & Webbink (1987)
    case core_helium_burning:
      return 3;
    case helium_main_sequence:
      return never;
    case helium_gap:
    case helium_giant:
      return 0.784;
    default:
      return is_white_dwarf(donor.type()) ? 0.628 : 0;
  }
}

}  // namespace

double caught_share(const Star& star, const Star& partner, const KeplerOrbit& orbit) {
  // Both are squares of speeds, over that of the wind.
  const double wind = star.mass() / (4 * star.radius());
  const double pull = partner.mass() / (orbit.a * wind),
               orbital = (star.mass() + partner.mass()) / (orbit.a * wind);
  return min(0.8, 0.75 * square(pull) / sqrt((1 - square(orbit.e)) * cube(1 + orbital)));
}

bool is_unstable(const Star& donor, const Star& accretor, double R_L) {
  constexpr double lightest_donor = 1e-3;
  const bool is_too_deep =
      is_giant(donor.type()) ? donor.structure().core_radius > R_L : donor.radius() > 10 * R_L;
  return is_too_deep || donor.mass() < lightest_donor ||
         donor.mass() > critical_mass_ratio(donor, accretor.type()) * accretor.mass();
}

double overflow_rate(const Star& donor, double R_L) {
  const double M = donor.mass(), R = donor.radius();
  double rate = 3e-6 * square(min(M, 5.0)) * cube(log(R / R_L));
  if (donor.type() == hertzsprung_gap) rate *= max(0.01, 1 - donor.core_mass() / M);
  if (is_white_dwarf(donor.type())) rate *= 1000 * M / max(R, 1e-4);
  return min(rate, M / (is_giant(donor.type()) ? kelvin_helmholtz_time(donor) : dynamical_time(donor)));
}

double kept_rate(const Star& donor, const Star& accretor, double flow) {
  const Type type = accretor.type();
  const bool is_hydrogen = has_hydrogen(donor.type());
  if (is_remnant(type)) {
    const double eddington = 2.08e-3 * accretor.radius() / (1.76 - 3 * accretor.fits().Z);
    const bool has_novae = is_white_dwarf(type) && is_hydrogen && flow < steady_burning_rate;
    return min(flow, eddington) * (has_novae ? 1e-3 : 1);
  }
  const bool keeps_all = type == giant_branch || type == early_agb || type == pulsing_agb ||
                         (is_helium_star(type) && is_hydrogen);
  return keeps_all ? flow : min(flow, 10 * accretor.mass() / kelvin_helmholtz_time(accretor));
}

void digest(Star& accretor, Type donor, double gained, double kept, double period) {
  const Type type = accretor.type();
  const double M = accretor.mass();
  if (accretor.is_exploding()) return;
  if (is_main_sequence(type)) {
    // Only convection brings the new fuel to the centre.
    if (M < 0.35 || M > 1.25) accretor.rejuvenate(1 - gained / M);
  } else if (has_hydrogen(donor)) {
    if (type == helium_main_sequence && kept * period > 1e-4 * M) {
      accretor =
          giant_around(accretor.state(), core_helium_burning, M - gained, accretor.structure().elapsed);
    } else if (is_helium_star(type) && kept * period > 1e-4 * M) {
      accretor = giant_around(accretor.state(), pulsing_agb, accretor.core_mass());
    } else if (is_white_dwarf(type) && kept >= swelling_rate) {
      accretor =
          giant_around(accretor.state(), type == helium_white_dwarf ? giant_branch : pulsing_agb, M - gained);
    }
  } else if (donor <= helium_white_dwarf) {
    const bool ignites = (type == helium_white_dwarf && M >= 0.7) ||
                         (type == carbon_white_dwarf && M - accretor.state().track_mass >= 0.15);
    if (ignites) accretor.detonate();
  }
}

}  // namespace tucana::stellar
