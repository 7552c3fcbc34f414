// The slow evolution of a pair, step by step. binary_episodes.cpp has what happens at once.

#include "physics/stellar/binary.hpp"

#include "core/errors.hpp"
#include "physics/stellar/mass_transfer.hpp"
#include "physics/stellar/radiation.hpp"
#include "physics/stellar/tide.hpp"
#include "physics/stellar/wind.hpp"

namespace tucana::stellar {

/// For each star, in Msun a year.
struct Binary::Rates {
  std::array<double, 2> wind{}, overflow{};  ///< what it loses
  std::array<double, 2> caught{}, kept{};    ///< what it gains from its partner's wind and overflow
  std::array<std::optional<Tide>, 2> tides;
};

Binary::Binary(const Star& one, const Star& other, const KeplerOrbit& orbit, double time)
    : members_{Single{one}, Single{other}}, orbit_(orbit), time_(time) {}

double Binary::lobe(int i) const {
  return orbit_->pericentre() * roche_lobe(star(i).mass() / star(1 - i).mass());
}

double Binary::reach(int i) const { return orbit_ ? min(star(i).radius(), lobe(i)) : star(i).radius(); }

Motion Binary::motion(int i) const {
  if (!orbit_) return {parting_[i].r, parting_[i].v + members_[i].kick};
  const Motion relative = orbit_->motion(mass());
  const double share = (i == 0 ? -1 : 1) * star(1 - i).mass() / mass();
  return {centre_.r + share * relative.r, centre_.v + share * relative.v};
}

Binary::Rates Binary::rates() const {
  Rates rates;
  for (const int i : {0, 1}) {
    const Star &one = star(i), &partner = star(1 - i);
    const double R_L = lobe(i);
    rates.wind[i] = wind_rate(one);
    if (rates.wind[i] > 0) {
      rates.caught[1 - i] = kept_rate(one, partner, rates.wind[i] * caught_share(one, partner, *orbit_));
    }
    if (one.radius() > R_L) {
      rates.overflow[i] = overflow_rate(one, R_L);
      rates.kept[1 - i] = kept_rate(one, partner, rates.overflow[i]);
    }
    rates.tides[i].emplace(one, min(one.radius(), R_L), rates.wind[i], partner.mass(), *orbit_);
  }
  return rates;
}

double Binary::longest_step(const Rates& rates, const Prescriptions& prescriptions) const {
  const double m1 = star(0).mass(), m2 = star(1).mass(), J = orbit_->angular_momentum(m1, m2);
  double dt = prescriptions.radiation ? 0.02 * decay_time(*orbit_, m1, m2) : never;
  for (const int i : {0, 1}) {
    const double gain = rates.caught[i] + rates.kept[i], loss = rates.wind[i] + rates.overflow[i];
    dt = min({dt, star(i).longest_step(), rates.tides[i]->longest_step(J), 0.003 * star(i).mass() / gain,
              step_for_loss(star(i), loss - gain)});
  }
  return dt;
}

void Binary::advance(double dt, const Rates& rates, const Prescriptions& prescriptions) {
  KeplerOrbit& orbit = *orbit_;
  const std::array<double, 2> m{star(0).mass(), star(1).mass()};
  const std::array<Type, 2> types{star(0).type(), star(1).type()};
  const double M = m[0] + m[1], period = orbit.period(M);
  if (prescriptions.radiation) radiate(orbit, m[0], m[1], dt);

  // Winds leave with the specific angular momentum of their stars, so a M and e stay as they are.
  const std::array<double, 2> blown{m[0] - rates.wind[0] * dt, m[1] - rates.wind[1] * dt};
  orbit.a *= M / (blown[0] + blown[1]);
  double J = orbit.angular_momentum(blown[0], blown[1]);

  for (const int i : {0, 1}) {
    Star& one = member(i);
    const double caught = rates.caught[i] * dt, kept = rates.kept[i] * dt;
    // Caught wind drags on the star. Overflow that the star does not keep leaves from it.
    const double spilt = rates.overflow[1 - i] * dt - kept;
    J *= exp(-caught / M - spilt * m[1 - i] / (m[i] * M));
    orbit.e *= exp(-caught * (1 / M + 1 / (2 * m[i])));

    const Tide::Effect tide = rates.tides[i]->over(dt);
    const double room = is_remnant(types[i]) ? 0 : max(0.0, one.break_up_spin() - tide.spin);
    const double spin_up = min(room, kept * sqrt(G * m[i] * one.radius()));
    J -= tide.from_orbit + spin_up;
    orbit.e *= tide.factor_of_e;

    one.set_spin(tide.spin + spin_up);
    one.advance(dt, mass_after_loss(one, (rates.wind[i] + rates.overflow[i]) * dt - caught - kept));
    if (kept > 0) digest(one, types[1 - i], kept, rates.kept[i], period);
  }
  orbit.set_angular_momentum(J, star(0).mass(), star(1).mass());
}

void Binary::step_together(double end, const Prescriptions& prescriptions) {
  const Rates now = rates();
  double dt = min(longest_step(now, prescriptions), end - time_);
  const Binary start = *this;
  // The flow through a lobe rises steeply with the overfill, so a step that raises it by much is done again.
  const auto went_too_deep = [&](int i) {
    const double depth = overfill(i);
    return depth > 0 && depth > start.overfill(i) + 0.02 && star(i).type() == start.star(i).type();
  };
  for (int halvings = 0;; ++halvings) {
    advance(dt, now, prescriptions);
    if (halvings == 12 || !(went_too_deep(0) || went_too_deep(1))) break;
    *this = start;
    dt /= 2;
  }
  time_ = dt == end - time_ ? end : time_ + dt;
}

void Binary::step(double end, const Prescriptions& prescriptions, History& history) {
  if (orbit_) resolve_sudden_changes(prescriptions, history);
  if (orbit_) {
    step_together(end, prescriptions);
    resolve_sudden_changes(prescriptions, history);
    return;
  }
  time_ = min(
      end, time_ + min(members_[0].next_step(), members_[1].next_step()) * (1 + 1e-9) + 1e-15 * abs(time_));
  for (Single& single : members_) single.evolve_to(time_, prescriptions, history);
}

void Binary::evolve_to(double end, const Prescriptions& prescriptions, History& history) {
  constexpr int most_steps = 2'000'000;
  for (int steps = 0; orbit_ && (steps == 0 || time_ < end); ++steps) {
    if (steps == most_steps || !(orbit_->a > 0)) {
      throw Error(
          "the evolution of a binary is stuck: stars {} and {} have the types {} and {}, {:.17g} and "
          "{:.17g} Msun, a = {:.17g} Rsun and e = {:.17g}",
          star(0).state().id, star(1).state().id, number(star(0).type()), number(star(1).type()),
          star(0).mass(), star(1).mass(), orbit_->a, orbit_->e);
    }
    step(end, prescriptions, history);
  }
  if (orbit_) return;
  for (Single& single : members_) single.evolve_to(end, prescriptions, history);
  time_ = end;
}

}  // namespace tucana::stellar
