// What happens to a pair at once: overflow begins, an envelope engulfs both stars, they merge, or one
// explodes.

#include "physics/stellar/binary.hpp"
#include "physics/stellar/collision.hpp"
#include "physics/stellar/common_envelope.hpp"
#include "physics/stellar/mass_transfer.hpp"
#include "physics/stellar/supernova.hpp"

namespace tucana::stellar {

Episode Binary::episode(Episode::Kind kind, int i) const {
  return {.kind = kind,
          .time = time_,
          .star = star(i).state(),
          .partner = star(1 - i).state(),
          .a = orbit_->a,
          .e = orbit_->e,
          .outcome = star(i).state()};
}

// One change may bring on the next: a core that a common envelope has bared may collapse at once.
void Binary::resolve_sudden_changes(const Prescriptions& prescriptions, History& history) {
  while (orbit_) {
    if (star(0).is_exploding() || star(1).is_exploding()) {
      explode_member(star(0).is_exploding() ? 0 : 1, prescriptions, history);
    } else if (!resolve_contact(prescriptions, history)) {
      return;
    }
  }
  for (Single& single : members_) {
    single.time = time_;
    single.evolve_to(time_, prescriptions, history);
  }
}

/// Deals with stars that fill their lobes. Returns true if it changed the stars or their orbit.
bool Binary::resolve_contact(const Prescriptions& prescriptions, History& history) {
  const std::array<double, 2> depth{overfill(0), overfill(1)};
  for (const int i : {0, 1}) {
    if (depth[i] < -0.2) member(i).set_donor(false);
  }
  const int i = depth[0] >= depth[1] ? 0 : 1;
  if (depth[i] <= 0) return false;
  const Star &donor = star(i), &accretor = star(1 - i);

  // A pair that a kick or an encounter has thrown together collides, and has no time to settle.
  const bool begins = !donor.state().is_donor;
  const bool collides =
      is_relativistic(donor.type()) || (begins && donor.radius() + accretor.radius() > orbit_->pericentre());
  if (!collides) {
    if (begins) history.push_back(episode(Episode::Kind::overflow, i));
    member(i).set_donor(true);
    if (orbit_->e > 0) {
      orbit_->a *= 1 - square(orbit_->e);
      orbit_->e = 0;
      return true;
    }
    if (depth[1 - i] <= 0 && !is_unstable(donor, accretor, lobe(i))) return false;
  }
  if (is_giant(donor.type()) || is_giant(accretor.type())) {
    engulf(is_giant(donor.type()) ? i : 1 - i, prescriptions, history);
  } else {
    merge(episode(Episode::Kind::merger, 0), mass(), prescriptions, history);
  }
  return true;
}

void Binary::engulf(int donor, const Prescriptions& prescriptions, History& history) {
  history.push_back(episode(Episode::Kind::common_envelope, donor));
  const Episode before = episode(Episode::Kind::merger, 0);
  const SpiralIn end = spiral_in(star(0), star(1), orbit_->a, prescriptions.common_envelope);
  // No envelope stays on a neutron star or a black hole.
  if (end.a || is_relativistic(star(1 - donor).type())) {
    sudden_loss_ += mass();
    for (const int i : {0, 1}) {
      if (is_giant(star(i).type())) member(i).strip();
      member(i).set_donor(false);
    }
    sudden_loss_ -= mass();
    history.back().outcome = star(donor).state();
  }
  if (!end.a) return merge(before, end.merged_mass, prescriptions, history);
  orbit_->a = *end.a;
  orbit_->e = 0;
  for (const int i : {0, 1}) {
    const double locked = star(i).moment_of_inertia(reach(i)) * orbit_->mean_motion(mass());
    if (!is_remnant(star(i).type())) member(i).set_spin(locked);
  }
}

/// `before` describes the pair as it was, with star 0 first.
void Binary::merge(Episode before, double product_mass, const Prescriptions& prescriptions,
                   History& history) {
  const auto rank = [](const StarState& state) { return std::pair(state.mass, ~state.id); };
  const int keeper = rank(before.star) > rank(*before.partner) ? 0 : 1;
  if (keeper == 1) std::swap(before.star, *before.partner);
  const Product product =
      merge_stars(star(keeper), star(1 - keeper), product_mass, orbit_->axis, prescriptions);
  before.outcome = product.star.state();
  before.kick = product.recoil;
  history.push_back(before);

  sudden_loss_ += mass() - product.star.mass();
  member(keeper) = product.star;
  member(1 - keeper).become(Type::nothing, 0);
  parting_.fill({centre_.r, centre_.v + product.recoil});
  orbit_.reset();
}

/// The star explodes where it is on its orbit, and the two go on from there with their new masses.
void Binary::explode_member(int i, const Prescriptions& prescriptions, History& history) {
  // The phase is the one that the pair was given. A second supernova must not find it at the same one.
  if (last_supernova_) orbit_->mean_anomaly += orbit_->mean_motion(mass()) * (time_ - *last_supernova_);
  last_supernova_ = time_;
  parting_ = {motion(0), motion(1)};

  Episode supernova = episode(Episode::Kind::supernova, i);
  supernova.kick = explode(member(i), prescriptions);
  supernova.outcome = star(i).state();
  history.push_back(supernova);
  sudden_loss_ += supernova.star.mass - star(i).mass();
  parting_[i].v += supernova.kick;
  for (const int k : {0, 1}) member(k).set_donor(false);

  const Motion relative{parting_[1].r - parting_[0].r, parting_[1].v - parting_[0].v};
  orbit_ = star(i).type() == Type::nothing ? std::nullopt : KeplerOrbit::through(relative, mass());
  const double share = star(1).mass() / mass();
  centre_ = {parting_[0].r + share * relative.r, parting_[0].v + share * relative.v};
}

}  // namespace tucana::stellar
