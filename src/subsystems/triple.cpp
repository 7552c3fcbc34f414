#include "subsystems/triple.hpp"

#include <utility>

#include "core/kepler.hpp"
#include "subsystems/averaging.hpp"
#include "subsystems/composition.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// In radians of the binary's eccentric anomaly. With shorter steps, a regularised system is as fast.
constexpr double longest_arc = 2, shortest_arc = 0.2;
/// The third star must keep this many of the binary's semi-major axes away. One that outweighs the binary
/// must keep farther, so that its tide is no stronger.
constexpr double clearance = 4;
/// One whose pericentre is closer than that gains from the map only if it goes out so many times as far.
constexpr double least_excursion = 4;
/// One that goes out still farther leaves the map sooner, at up to this multiple of that distance.
constexpr double widest_handover = 1.5;
/// In semi-major axes, with a margin. It bounds the time that a step takes.
constexpr double longest_radius = 2.1;

/// (unit_pull(R - x r) - unit_pull(R)) / x, written so that no digits cancel. It is minus the gradient along
/// R of potential_slope().
Vec3 pull_slope(Vec3 r, double x, Vec3 R) {
  const double part = 1 / norm(R - x * r), centre = 1 / norm(R);
  return shared::potential_slope(r, x, R, 0) * (part * part + part * centre + centre * centre) * R -
         cube(part) * r;
}

double kepler_energy(Separation state, double mass) {
  return dot(state.v, state.v) / 2 - mass / norm(state.r);
}

}  // namespace

HierarchicalTriple::HierarchicalTriple(const Hierarchy& hierarchy, std::span<const Member> stars,
                                       const Tolerances& tolerances, const Relativity& relativity)
    : given_(stars.begin(), stars.end()),
      first_(hierarchy.parts[0].is_star() ? 1 : 0),
      third_(first_ == 0 ? 2 : 0),
      inner_mass_(stars[first_].mass + stars[first_ + 1].mass),
      mass_(hierarchy.mass),
      first_share_(-stars[first_ + 1].mass / inner_mass_),
      second_share_(stars[first_].mass / inner_mass_),
      clearance_(clearance * std::cbrt(std::max(stars[third_].mass / inner_mass_, 1.0))),
      error_(tolerances.triple_error),
      room_(room_of(hierarchy)),
      relativity_(relativity),
      inner_(separation_of(stars[first_], stars[first_ + 1])),
      outer_(separation_of(centre_of_mass(std::array<Body, 2>{stars[first_], stars[first_ + 1]}),
                           stars[third_])),
      binding_(-kepler_energy(inner_, inner_mass_) - tidal_potential()) {
  // Regularised steps ask after each of theirs whether the map can step, mostly in vain.
  if (fastest_pace().step == 0) return;
  std::optional<Hierarchy> pair = pair_of(stars[first_], stars[first_ + 1]);
  if (!pair) return;
  binary_ = std::move(*pair);
  if (relativity.any()) whole_ = hierarchy;
  const double averaged_beyond =
      Clearance(binary_, tolerances.averaged_tide, relativity).least_distance(stars[third_].mass);
  averaging_distance_ = Clearance::to_average * averaged_beyond;
  least_pericentre_ = least_mean_pericentre(binary_, relativity);
}

double HierarchicalTriple::energy() const {
  const double inner_mu = -first_share_ * second_share_ * inner_mass_,
               outer_mu = inner_mass_ * given_[third_].mass / mass_;
  return inner_mu * (kepler_energy(inner_, inner_mass_) + tidal_potential()) +
         outer_mu * kepler_energy(outer_, mass_);
}

double HierarchicalTriple::tidal_potential() const {
  return given_[third_].mass * shared::tidal_potential(inner_.r, first_share_, second_share_, outer_.r, 0);
}

double HierarchicalTriple::inner_gamma(double distance) const {
  return 2 * given_[third_].mass / inner_mass_ * cube(2 * inner_axis() / distance);
}

double HierarchicalTriple::outer_gamma(double distance) const {
  return -3 * first_share_ * second_share_ * std::pow(2 * inner_axis() / distance, 2);
}

/// The step suits the least distance at which the map will see the third star.
HierarchicalTriple::Pace HierarchicalTriple::fastest_pace() const {
  const double a = inner_axis(), speed = std::sqrt(2 * binding_);
  const double outer_a = semi_major_axis(norm(outer_.r), outer_.v, mass_);
  const double outer_e = norm(eccentricity_vector(outer_.r, outer_.v, mass_));
  const double pericentre = outer_a * (1 - outer_e), Q = outer_a * (1 + outer_e), least = clearance_ * a;
  if (!(a > 0 && outer_a > 0 && Q < room_) || (pericentre < least && Q < least_excursion * least)) return {};
  const double handover = std::min(Q / least_excursion, widest_handover * least),
               q = std::max(pericentre, handover);
  // The binary's lighter star may come so near to the third.
  const double gap = q - 2 * a * std::max(-first_share_, second_share_);
  const double gamma = std::max(inner_gamma(gap), outer_gamma(gap));
  // The binary turns by this angle while the third star crosses that gap.
  const double passage = speed / a * gap / std::sqrt(mass_ * (1 + outer_e) / q);
  const double arc =
      std::min(longest_arc, passage / 3) * std::min(std::pow(error_ / (1e-5 * gamma), 1.0 / 8), 1.0);
  return {arc > shortest_arc ? arc / speed : 0, pericentre < handover ? handover : 0};
}

bool HierarchicalTriple::can_step() const { return can_step(fastest_pace()); }

bool HierarchicalTriple::can_step(Pace pace) const {
  // A tide that is tearing the binary can make its energy, and so its axis, that of a tight one.
  const bool is_torn = !(norm(inner_.r) < longest_radius * inner_axis());
  if (pace.step == 0 || is_torn || norm(outer_.r) > averaging_distance_ || may_touch(pace.step)) return false;
  const double longest_time = longest_radius * inner_axis() * pace.step;
  const double approach = dot(outer_.r, outer_.v) < 0 ? norm(outer_.v) * longest_time : 0;
  return pace.handover == 0 || norm(outer_.r) - approach > pace.handover;
}

/// Within the next step, in which the torque changes j by less than gamma for each radian.
bool HierarchicalTriple::may_touch(double step) const {
  const double radii = given_[first_].radius + given_[first_ + 1].radius, a = inner_axis();
  if (norm(outer_.r) < 2 * (2 * a + radii + given_[third_].radius) && radii + given_[third_].radius > 0)
    return true;
  const double gamma = inner_gamma(norm(outer_.r));
  const double j = norm(cross(inner_.r, inner_.v)) / std::sqrt(inner_mass_ * a);
  return least_pericentre_ > 0 &&
         j - 2 * gamma * step * std::sqrt(2 * binding_) < std::sqrt(2 * least_pericentre_ / a);
}

/// The Hamiltonian is r (H - E). Its Kepler part moves the binary as if its mass were r (v^2 / 2 + binding).
[[gnu::flatten]] void HierarchicalTriple::take_step(double step) {
  const auto drift = [this](double X) {
    const double mass = norm(inner_.r) * (dot(inner_.v, inner_.v) / 2 + binding_);
    const shared::Drift inner = shared::drift_by_anomaly(inner_.r, inner_.v, mass, X);
    inner_ = shared::drifted(inner_, inner);
    outer_ = shared::drifted(outer_, shared::kepler_drift(outer_.r, outer_.v, mass_, inner.dt));
    time_ += inner.dt;
  };
  const auto kick = [this](double X) {
    const double r = norm(inner_.r), dt = r * X, third_mass = given_[third_].mass;
    const Vec3 R = outer_.r, first = unit_pull(R - first_share_ * inner_.r),
               second = unit_pull(R - second_share_ * inner_.r);
    // The gradient along R of the potential of a unit mass.
    const Vec3 slope = pull_slope(inner_.r, second_share_, R) - pull_slope(inner_.r, first_share_, R);
    const Vec3 gradient = third_mass * slope, dV = dt * mass_ * first_share_ * second_share_ * slope;
    inner_.v += dt * third_mass * (second - first) - X * tidal_potential() / r * inner_.r;
    binding_ -= dt * dot(gradient, outer_.v + dV / 2);
    outer_.v += dV;
  };
  compose(step, 1, drift, kick);
  pair_forces_ += 8 * 24;  // a stage costs about as much as 24 pair forces
}

/// Books the change of energy as relativity's.
void HierarchicalTriple::move_orbits_to(Separation inner, Separation outer) {
  lost_energy_ += energy();
  binding_ += kepler_energy(inner_, inner_mass_) + tidal_potential();
  inner_ = inner;
  outer_ = outer;
  binding_ -= kepler_energy(inner_, inner_mass_) + tidal_potential();
  lost_energy_ -= energy();
}

/// Gives both orbits their mean energies, or their true ones again if `sign` is -1.
void HierarchicalTriple::add_relativistic_energy(double sign) {
  if (!relativity_.first) return;
  const auto changed = [&](const Hierarchy& pair, Separation state) {
    const double gain = sign * specific_relativistic_energy(pair, state, relativity_);
    return Separation{state.r, std::sqrt(std::max(1 + 2 * gain / dot(state.v, state.v), 0.0)) * state.v};
  };
  move_orbits_to(changed(binary_, inner_), changed(whole_, outer_));
}

/// Each orbit turns and shrinks, and keeps its mean anomaly.
void HierarchicalTriple::follow_relativity(double duration, Pace pace) {
  if (!relativity_.any() || duration == 0) return;
  const auto changed = [&](Hierarchy& pair, Separation state, const auto& time_on) {
    const std::optional<Orbit> orbit = Orbit::through(state, pair.mass);
    if (!orbit) return state;
    pair.orbit = *orbit;
    advance_orbit(pair, time_on(*orbit), relativity_);
    pair.orbit.anomaly = orbit->anomaly;
    return pair.orbit.separation();
  };
  // The map may have only a part of the outer orbit, which counts by its angle. Nearly all change is near the
  // pericentre, so there is none here if regularised steps take that.
  const auto time_on_outer = [&](const Orbit& orbit) {
    return duration * norm(orbit.ellipse.j) * orbit.a * orbit.a / dot(outer_.r, outer_.r);
  };
  move_orbits_to(changed(binary_, inner_, [duration](const Orbit& /*orbit*/) { return duration; }),
                 pace.handover > 0 ? outer_ : changed(whole_, outer_, time_on_outer));
}

double HierarchicalTriple::advance(double duration) {
  if (!can_step()) return 0;
  add_relativistic_energy(1);
  const double done = take_steps(duration);
  add_relativistic_energy(-1);
  return done;
}

double HierarchicalTriple::take_steps(double duration) {
  Pace pace;
  double followed = 0;
  for (int count = 0; time_ < duration; ++count) {
    if (count % 8 == 0) {
      follow_relativity(time_ - std::exchange(followed, time_), pace);
      const Pace fastest = fastest_pace();
      // The map is symplectic while the step stays as it is.
      if (pace.step > fastest.step || pace.step < 0.6 * fastest.step) pace.step = 0.8 * fastest.step;
      pace.handover = fastest.handover;
    }
    if (!can_step(pace)) {
      follow_relativity(time_ - followed, pace);
      return time_;
    }
    if (duration - time_ < longest_radius * inner_axis() * pace.step &&
        shared::kepler_drift(inner_.r, inner_.v, inner_mass_, duration - time_).X < pace.step) {
      break;
    }
    take_step(pace.step);
  }
  // Each round leaves about gamma times the time that it had to cover.
  for (int round = 0; round < 8 && std::abs(duration - time_) > 1e-15 * duration; ++round)
    take_step(shared::kepler_drift(inner_.r, inner_.v, inner_mass_, duration - time_).X);
  follow_relativity(duration - followed, pace);
  return duration;
}

std::vector<Member> HierarchicalTriple::stars() const {
  std::vector<Member> stars = given_;
  const auto place = [&](std::size_t k, double outer_share, double inner_share) {
    stars[k].position = outer_share * outer_.r + inner_share * inner_.r;
    stars[k].velocity = outer_share * outer_.v + inner_share * inner_.v;
  };
  place(first_, -given_[third_].mass / mass_, first_share_);
  place(first_ + 1, -given_[third_].mass / mass_, second_share_);
  place(third_, inner_mass_ / mass_, 0);
  return stars;
}

}  // namespace tucana
