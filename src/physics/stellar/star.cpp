#include "physics/stellar/star.hpp"

#include "core/stellar_radius.hpp"
#include "physics/stellar/giant_phases.hpp"
#include "physics/stellar/helium_star.hpp"
#include "physics/stellar/main_sequence.hpp"
#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {

using enum Type;

Star::Star(const StarState& state) : state_(state), fits_(fits_for(state.metallicity)) { settle(); }

Star Star::newborn(std::uint64_t id, Type type, double mass, double metallicity) {
  Star star({.id = id, .type = type, .metallicity = metallicity, .mass = mass, .track_mass = mass});
  if (is_main_sequence(type) && !star.is_substellar()) {
    // Equation 107 of Hurley, Pols & Tout (2000).
    const double speed = 330 * pow(mass, 3.3) / (15 + pow(mass, 3.45)) * km_per_s;
    star.set_spin(star.moment_of_inertia(star.radius()) * speed / star.radius());
  }
  return star;
}

double Star::moment_of_inertia(double R) const {
  return 0.1 * (mass() - core_mass()) * square(R) + 0.21 * core_mass() * square(structure_.core_radius);
}

double Star::break_up_spin() const {
  return radius() > 0 ? moment_of_inertia(radius()) * sqrt(G * mass() / cube(radius())) : 0;
}

double Star::longest_step() const {
  return Myr * min(structure_.step, structure_.phase_end * (1 + 1e-11) - state_.track_age);
}

void Star::advance(double dt, double new_mass) {
  state_.track_age += dt / Myr;
  if (new_mass != state_.mass) {
    state_.mass = new_mass;
    follow_mass();
  }
  settle();
}

void Star::rejuvenate(double share) {
  state_.track_age *= share;
  settle();
}

void Star::become(Type remnant, double mass, double kerr_spin) {
  state_.mass = mass;
  state_.kerr_spin = kerr_spin;
  state_.is_donor = false;
  restart(remnant, 0);
  settle();
}

const GiantTrack& Star::giant_track() {
  const double m = min(state_.track_mass, heaviest_track);
  if (track_.m != m) track_ = GiantTrack(*fits_, m);
  return track_;
}

Structure Star::living_structure() {
  if (is_substellar()) return {.surface = {0, main_sequence_radius_in_suns(mass())}};
  const Fits& fits = *fits_;
  const double s = scale(), m = min(state_.track_mass, heaviest_track), M = mass() / s, t = state_.track_age;
  Structure star = [&] {
    switch (type()) {
      case low_main_sequence:
      case main_sequence:
        return on_main_sequence(fits, m, t);
      case hertzsprung_gap:
        return in_hertzsprung_gap(fits, giant_track(), M, t, state_.core_mass / s);
      case giant_branch:
        return on_giant_branch(fits, giant_track(), M, t);
      case core_helium_burning:
        return burning_core_helium(fits, giant_track(), M, t);
      case early_agb:
        return on_early_agb(fits, giant_track(), M, t);
      case pulsing_agb:
        return on_pulsing_agb(fits, giant_track(), M, t);
      case helium_main_sequence:
        return on_helium_main_sequence(m, t);
      default:
        return HeliumGiantTrack(m).at(M, t, fits.Z);
    }
  }();
  if (s > 1) {
    // Such stars shine at their Eddington limit, and their radii keep the slope that the fits end with.
    for (double* x : {&star.surface.L, &star.core_mass, &star.carbon_core, &star.c_BAGB}) *x *= s;
    for (double* R : {&star.surface.R, &star.core_radius}) *R *= pow(s, 0.69);
  }
  return star;
}

/// A star without a dense core adjusts to a new mass: it moves to the track of that mass, at the same share
/// of its phase (section 7.1 of Hurley, Pols & Tout 2000).
void Star::follow_mass() {
  const double from = clamp(state_.track_mass, lightest_star, heaviest_track);
  const double to = clamp(mass(), lightest_star, heaviest_track);
  double& t = state_.track_age;
  if (is_main_sequence(type())) {
    t *= lifetimes(*fits_, to).t_MS / lifetimes(*fits_, from).t_MS;
  } else if (type() == helium_main_sequence) {
    t *= helium_lifetime(to) / helium_lifetime(from);
  } else if (type() == hertzsprung_gap && from <= fits_->M_FGB) {
    const GiantTrack next(*fits_, to);
    if (next.c_BGB < core_mass()) return;
    const GiantTrack& last = giant_track();
    t = std::lerp(next.t_MS, next.t_BGB, (t - last.t_MS) / (last.t_BGB - last.t_MS));
    track_ = next;
  } else {
    return;
  }
  state_.track_mass = mass();
}

/// Starts on the track of the present mass.
void Star::restart(Type type, double track_age) {
  state_.type = type;
  state_.track_mass = mass();
  state_.track_age = track_age;
}

void Star::lose_envelope() {
  const double m = min(mass(), heaviest_track);
  if (type() == core_helium_burning) {
    restart(helium_main_sequence, structure_.elapsed * helium_lifetime(m));
  } else if (type() == early_agb) {
    restart(helium_gap, HeliumGiantTrack(m).age_of_core(structure_.carbon_core * m / mass()));
  } else if (type() < core_helium_burning) {
    restart(state_.track_mass <= fits_->M_HeF ? helium_white_dwarf : helium_main_sequence, 0);
  } else {
    end_life();
  }
}

void Star::end_phase() {
  if (is_main_sequence(type())) {
    state_.type = hertzsprung_gap;
    state_.core_mass = 0;
  } else if (type() == giant_branch && state_.track_mass <= fits_->M_HeF) {
    // The helium flash resets the star.
    restart(core_helium_burning, 0);
    state_.track_age = giant_track().t_HeI;
  } else if (type() == pulsing_agb || type() >= helium_gap ||
             (type() == early_agb && giant_track().c_SN <= giant_track().c_DU)) {
    end_life();
  } else {
    state_.type = static_cast<Type>(number(type()) + 1);
  }
}

/// The carbon core has stopped growing.
void Star::end_life() {
  const double c = structure_.carbon_core;
  if (c >= chandrasekhar_mass * (1 - 1e-9)) {
    is_exploding_ = true;
  } else {
    const bool burnt_carbon = structure_.c_BAGB >= 1.6 && c >= 1.08;
    restart(burnt_carbon ? oxygen_white_dwarf : carbon_white_dwarf, 0);
  }
}

void Star::settle_remnant() {
  if (type() == neutron_star && mass() > heaviest_neutron_star) restart(black_hole, 0);
  structure_ = as_remnant(type(), mass(), state_.track_age, fits_->Z);
  const double limit = type() == oxygen_white_dwarf ? electron_capture_mass : chandrasekhar_mass;
  is_exploding_ = is_white_dwarf(type()) && mass() >= limit;
  state_.spin = 0;
}

/// Finds the structure for the state. Each pass of the loop leads to a later type, so it ends.
void Star::settle() {
  is_exploding_ = false;
  while (!is_remnant(type()) && !is_exploding_) {
    const bool too_light_for_helium =
        type() == helium_main_sequence && mass() < 0.4 && mass() < GiantTrack(*fits_, fits_->M_HeF).c_HeI;
    if (too_light_for_helium) {
      restart(helium_white_dwarf, 0);
      break;
    }
    structure_ = living_structure();
    if (is_giant(type()) && mass() <= core_mass() * (1 + 1e-9)) {
      lose_envelope();
    } else if (state_.track_age >= structure_.phase_end) {
      end_phase();
    } else {
      break;
    }
  }
  if (is_remnant(type())) {
    settle_remnant();
  } else if (is_main_sequence(type())) {
    state_.type = is_deeply_convective(*fits_, mass()) ? low_main_sequence : main_sequence;
  } else if (type() >= helium_gap) {
    state_.type = structure_.convective_share < 1 ? helium_gap : helium_giant;
  }
  state_.core_mass = core_mass();
  state_.spin = min(state_.spin, break_up_spin());
}

}  // namespace tucana::stellar
