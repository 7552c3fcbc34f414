#include "subsystems/averaging.hpp"

#include <algorithm>
#include <numbers>

#include "core/kepler.hpp"
#include "core/quadrature.hpp"
#include "shared/contact.h"
#include "shared/kepler_drift.h"
#include "subsystems/regularised.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// Takes the terms that repeat with each orbit out of the `state` of a pair, and out of the velocities of the
/// `bodies`, or puts them back if `sign` is -1. A mean over the next period P differs from the present value
/// by the integral of its rate with the weight 1/2 - t/P. So the pair goes round once under a tide of that
/// weight, and then back under none.
Separation without_periodic_terms(const AveragedPair& averaged, Separation state, std::span<Member> bodies,
                                  double sign) {
  static const auto nodes = [] {
    std::array<QuadratureNode, 12> rule;
    for (int k = 0; k < std::ssize(rule); ++k) rule[k] = gauss_legendre(k, rule.size());
    return rule;
  }();
  const Hierarchy& pair = averaged.pair;
  const double a = semi_major_axis(norm(state.r), state.v, pair.mass);
  const double full_anomaly = 2 * std::numbers::pi * std::sqrt(a / pair.mass), period = a * full_anomaly;
  Member& centre = bodies[averaged.place];
  double time = 0, done = 0;
  for (const QuadratureNode& node : nodes) {
    const shared::Drift drift =
        shared::drift_by_anomaly(state.r, state.v, pair.mass, (1 - node.place - done) * full_anomaly);
    state = shared::drifted(state, drift);
    time += drift.dt;
    done = 1 - node.place;
    const double dt = sign * (0.5 - time / period) * norm(state.r) * node.weight * full_anomaly;
    const auto [first, second] = stars_at(pair, state);
    for (Member& other : bodies) {
      if (&other == &centre) continue;
      const Vec3 R = other.position - centre.position;
      const Vec3 one = unit_pull(R - first.position), two = unit_pull(R - second.position);
      const Vec3 tidal = first.mass * one + second.mass * two - pair.mass * unit_pull(R);
      state.v += dt * other.mass * (two - one);
      other.velocity -= dt * tidal;
      centre.velocity += dt * other.mass / pair.mass * tidal;
    }
  }
  // Kepler's equation may not converge for a whole period, which changes nothing.
  const double new_a = semi_major_axis(norm(state.r), state.v, pair.mass);
  const double back = period * std::pow(new_a / a, 1.5) - time;
  return shared::drifted(state, shared::kepler_drift(state.r, state.v, pair.mass, back));
}

/// The factor by which a pair must widen to take up the `missing` part of an `energy`. It is 1 for a pair
/// that is so light that this is rounding.
double stretch_for(const Hierarchy& pair, double missing, double energy) {
  const double binding = pair.reduced_mass() * pair.mass / (2 * pair.orbit.a);
  return binding > 1e-9 * std::abs(energy) ? binding / (binding - missing) : 1;
}

}  // namespace

Clearance::Clearance(const Hierarchy& pair, double strongest, const Relativity& relativity) : pair_(pair) {
  const double closest = least_mean_pericentre(pair, relativity);
  spare_j_ = closest > 0 ? norm(pair.orbit.ellipse.j) - j_at_pericentre(closest / pair.orbit.a) : INFINITY;
  // One orbit changes j by up to 12 gamma.
  strongest_ = std::min(strongest, spare_j_ / 50);
}

double Clearance::least_distance(double other_mass) const {
  if (!(strongest_ > 0)) return INFINITY;
  const double cubed = 2 * other_mass / (pair_.mass * strongest_);
  return pair_.orbit.apocentre() * (cubed > cube(least_apocentres) ? std::cbrt(cubed) : least_apocentres);
}

double Clearance::time_left(double other_mass, Separation other) const {
  const double mass = pair_.mass + other_mass, least = least_distance(other_mass);
  const auto time_before = [&](double R) {
    return shared::on_collision_course(other.r, other.v, mass, R)
               ? shared::time_before_contact(other.r, other.v, mass, R)
               : INFINITY;
  };
  if (std::isinf(spare_j_)) return time_before(least);
  const double R = std::max(least, norm(other.r) / 3);
  const double torque = 15.0 / 4 * other_mass / (cube(R) * pair_.orbit.mean_motion());
  return std::min(time_before(R), spare_j_ / torque);
}

void AveragedBodies::average(std::size_t place, const Relativity& relativity) {
  const Member first = bodies[place], second = bodies[place + 1];
  const Separation state = separation_of(first, second);
  AveragedPair averaged{place, pair_of(first, second).value()};
  const double relativistic =
      averaged.pair.reduced_mass() * specific_relativistic_energy(averaged.pair, state, relativity);
  const double wanted = energy() + relativistic;
  lost_energy -= relativistic;

  bodies[place] = {centre_of_mass(std::array<Body, 2>{first, second}), first.star};
  bodies.erase(bodies.begin() + static_cast<std::ptrdiff_t>(place) + 1);
  Hierarchy& pair = pairs.emplace_back(averaged).pair;
  pair.orbit = Orbit::through(without_periodic_terms(averaged, state, bodies, 1), pair.mass).value();
  // The stretch changes the tide a little.
  for (int round = 0; round < 3; ++round) pair.orbit.a *= stretch_for(pair, wanted - energy(), wanted);
}

void AveragedBodies::resolve_last(const Relativity& relativity) {
  const double mean_energy = energy();
  const AveragedPair averaged = std::move(pairs.back());
  pairs.pop_back();
  const Hierarchy& pair = averaged.pair;
  Separation state = without_periodic_terms(averaged, pair.orbit.separation(), bodies, -1);
  const double relativistic = pair.reduced_mass() * specific_relativistic_energy(pair, state, relativity);
  const double wanted = mean_energy - relativistic;
  lost_energy += relativistic;

  const Body centre = bodies[averaged.place];
  const auto first = bodies.insert(bodies.begin() + static_cast<std::ptrdiff_t>(averaged.place), Member{});
  std::ranges::copy(stars_at(pair, state, centre), first);
  for (int round = 0; round < 3; ++round) {
    const double stretch = stretch_for(pair, wanted - energy(), wanted);
    state = {stretch * state.r, state.v / std::sqrt(stretch)};
    std::ranges::copy(stars_at(pair, state, centre), first);
  }
}

double AveragedBodies::energy() const {
  double sum = energy_of(bodies, 0) + tidal_energy(pairs, bodies);
  for (const auto& [place, pair] : pairs) sum -= pair.reduced_mass() * pair.mass / (2 * pair.orbit.a);
  return sum;
}

double tidal_energy(std::span<const AveragedPair> pairs, std::span<const Member> bodies) {
  double sum = 0;
  for (const auto& [place, pair] : pairs) {
    const auto [e, j] = pair.orbit.ellipse;
    for (const Member& other : bodies) {
      if (&other == &bodies[place]) continue;
      const Vec3 R = other.position - bodies[place].position;
      sum +=
          pair.reduced_mass() * other.mass * Multipoles(pair).potential(e, j, R / norm(R), 1 / norm(R)).value;
    }
  }
  return sum;
}

}  // namespace tucana
