#include "subsystems/secular.hpp"

#include <algorithm>
#include <numbers>

#include "subsystems/relativity.hpp"
#include "subsystems/secular_equations.hpp"

namespace tucana {
namespace {

using shared::Ellipse;
using shared::Tide;

/// About a hundred cycles, after which an error of a per cent in their rate has lost their phase.
constexpr double most_time_scales = 400;

/// The least rotation that takes one unit vector to another, as two reflections.
auto rotation(Vec3 from, Vec3 to) {
  return [from, to](Vec3 v) {
    for (const Vec3 normal : {from + to, to}) v -= 2 * dot(v, normal) / dot(normal, normal) * normal;
    return v;
  };
}

/// The ellipse after a tidal impulse, by classical Runge-Kutta.
Ellipse kicked(Ellipse ellipse, const Tide& impulse, double mean_motion) {
  const double angle = (norm(impulse.diagonal) + norm(impulse.others)) / mean_motion;
  const int steps = static_cast<int>(std::ceil(std::min(50 * angle, 1e4)));
  for (int step = 0; step < steps; ++step) {
    const auto plus = [](Ellipse x, double h, Ellipse rates) {
      return Ellipse{x.e + h * rates.e, x.j + h * rates.j};
    };
    const auto change = [&](Ellipse at) { return secular_rates(at, impulse, mean_motion * steps); };
    const Ellipse k1 = change(ellipse), k2 = change(plus(ellipse, 0.5, k1)),
                  k3 = change(plus(ellipse, 0.5, k2));
    const Ellipse k4 = change(plus(ellipse, 1, k3));
    ellipse = normalised(plus(ellipse, 1.0 / 6, plus(plus(k1, 2, plus(k2, 1, k3)), 1, k4)));
  }
  return ellipse;
}

/// The integral over time of a companion's tide less its mean, at the present phase of the `outer` orbit.
/// The constant of integration is the one under which Brown's term has its simplest form.
Tide periodic_impulse(const Orbit& outer, double companion_mass) {
  const double e = outer.eccentricity(), g = norm(outer.ellipse.j);
  const Vec3 z = outer.ellipse.j / g, x = outer.axis, y = cross(z, x), r = outer.separation().r;
  const double f = std::atan2(dot(r, y), dot(r, x));
  const double axial = std::remainder(f - outer.anomaly, 2 * std::numbers::pi) + e * std::sin(f);
  const double along = std::sin(2 * f) / 2 + e * (std::sin(f) / 2 + std::sin(3 * f) / 6);
  const double across = e * e / 4 - std::cos(2 * f) / 2 - e * (std::cos(f) / 2 + std::cos(3 * f) / 6);
  // Each term is the tide of a mass in some direction.
  const double strength = companion_mass / (2 * outer.mean_motion() * cube(outer.a * g));
  Tide sum{};
  for (const auto& [weight, direction] :
       {std::pair{-axial, z}, {along, x}, {-along, y}, {across, x + y}, {-across, x - y}}) {
    sum = shared::add_tide(sum, weight, shared::tide_from(strength, direction));
  }
  return sum;
}

/// Adds the terms that repeat with the outer orbit to the inner one, or takes them away if `sign` is -1. The
/// outer orbit tilts so that the angular momentum stays as it is.
void add_periodic_terms(const Nest& nest, const Coupling& coupling, double sign) {
  Hierarchy &inner = *nest.orbits[coupling.inner], &outer = *nest.orbits[coupling.outer];
  if (coupling.companion_mass == 0) return;
  const Vec3 before = inner.orbit.ellipse.j;
  const Tide impulse = periodic_impulse(outer.orbit, sign * coupling.companion_mass);
  inner.orbit.reshape(kicked(inner.orbit.ellipse, impulse, inner.orbit.mean_motion()));

  const auto circular = [](const Hierarchy& pair) {
    return pair.reduced_mass() * std::sqrt(pair.mass * pair.orbit.a);
  };
  Orbit& orbit = outer.orbit;
  const Vec3 j = orbit.ellipse.j - circular(inner) / circular(outer) * (inner.orbit.ellipse.j - before);
  const auto rotate = rotation(orbit.ellipse.j / norm(orbit.ellipse.j), j / norm(j));
  orbit.ellipse = {rotate(orbit.ellipse.e), rotate(orbit.ellipse.j)};
  orbit.axis = rotate(orbit.axis);
}

/// The |j| below which each orbit must be followed directly. Its true j swings about the mean one within each
/// outer period, which may bring its parts into contact, or make it radiate far more than the mean orbit
/// does.
std::vector<double> least_mean_j(const Nest& nest, const Relativity& relativity) {
  std::vector<double> swing(nest.orbits.size()), driving(swing), least(swing);
  for (const Coupling& coupling : nest.couplings) {
    swing[coupling.inner] +=
        3 * nest.wobble(coupling) * (1 + nest.orbits[coupling.outer]->orbit.eccentricity());
    driving[coupling.inner] += nest.frequency(coupling);
  }
  for (std::size_t k = 0; k < least.size(); ++k) {
    const Hierarchy& pair = *nest.orbits[k];
    least[k] = j_at_pericentre(1.0001 * contact_distance(pair, relativity) / pair.orbit.a) + swing[k];
    if (!relativity.radiation || swing[k] == 0) continue;
    // The peak of a cycle lasts for j of its time scale.
    const Ellipse peak{{1, 0, 0}, {0, 0, swing[k]}};
    const double loss = mean_change(pair, pair.orbit.a, peak, relativity).shrinking * swing[k] / driving[k];
    if (loss > 1e-4) least[k] += swing[k] / 2;
  }
  return least;
}

}  // namespace

/// The hexadecapole is of the order (a / q)^2, with q the outer pericentre. What Brown's term leaves out is
/// of the order of the wobble squared, with the large coefficient that lunar theory knows.
double secular_error(const Hierarchy& hierarchy) {
  Hierarchy copy = hierarchy;
  const Nest nest(copy);
  double greatest = 0;
  for (const Coupling& coupling : nest.couplings) {
    const double closeness =
        nest.orbits[coupling.inner]->orbit.a / nest.orbits[coupling.outer]->orbit.pericentre();
    greatest = std::max({greatest, closeness * closeness, std::pow(8 * nest.wobble(coupling), 2)});
  }
  return greatest;
}

double cycle_frequency(const Hierarchy& hierarchy) {
  Hierarchy copy = hierarchy;
  const Nest nest(copy);
  double greatest = 0;
  for (const Coupling& coupling : nest.couplings) greatest = std::max(greatest, nest.frequency(coupling));
  return greatest;
}

Hierarchy with_mean_elements(Hierarchy osculating) {
  const Nest nest(osculating);
  for (const Coupling& coupling : nest.couplings) add_periodic_terms(nest, coupling, -1);
  return osculating;
}

Hierarchy with_osculating_elements(Hierarchy mean) {
  const Nest nest(mean);
  for (std::size_t k = nest.couplings.size(); k-- > 0;) add_periodic_terms(nest, nest.couplings[k], 1);
  return mean;
}

void evolve(Hierarchy& mean, double duration, Cycles cycles, const Relativity& relativity,
            const Tide& tidal_impulse) {
  if (!(duration > 0)) return;
  const Nest nest(mean);
  double left = duration;
  if (cycles == Cycles::skipped) {
    const double half = most_time_scales / 2 / SecularEquations(nest, relativity).frequency();
    if (duration > 2 * half) left = half + std::fmod(duration, half);
  }
  SecularEquations equations(nest, relativity, shared::add_tide({}, 1 / left, tidal_impulse),
                             duration / left);
  // A forecast knows no tides and sees only the first cycles, so an orbit can come to its end early. The next
  // interrupt deals with it.
  const auto has_plunged = [&] {
    for (std::size_t k = 0; k < nest.orbits.size() && relativity.any(); ++k) {
      const Vec3 j = equations.ellipse(k).j;
      if (equations.semi_major_axis(k) * dot(j, j) < contact_distance(*nest.orbits[k], relativity))
        return true;
    }
    return false;
  };
  while (left > 0 && !has_plunged() && !equations.is_breaking_up()) left -= equations.step(left);
  equations.finish(duration);
}

Forecast forecast(Hierarchy mean, double horizon, const Relativity& relativity, bool contacts) {
  const Nest nest(mean);
  SecularEquations equations(nest, relativity);
  const std::vector<double> limits = contacts ? least_mean_j(nest, relativity) : std::vector<double>{};
  std::vector<double> least_j(limits.size(), 1);
  const double stretch = most_time_scales / equations.frequency();
  for (std::size_t k = 0; k < limits.size(); ++k) {
    if (equations.is_quenched(k)) horizon = std::min(horizon, lifetime(*nest.orbits[k], relativity) / 2);
  }

  constexpr int most_steps = 20'000;
  double time = 0, shrinkage = 0;
  for (int step = 0; time < std::min(stretch, horizon); ++step) {
    double longest = std::min(stretch, horizon) - time;
    bool trusted = step < most_steps && !equations.is_breaking_up();
    for (std::size_t k = 0; k < limits.size(); ++k) {
      const double j = norm(equations.ellipse(k).j);
      least_j[k] = std::min(least_j[k], j);
      // A smaller orbit has other limits, and may be quenched.
      shrinkage = std::max(shrinkage, 1 - equations.semi_major_axis(k) / nest.orbits[k]->orbit.a);
      trusted = trusted && j > limits[k] && shrinkage < 0.2;
      // No narrow peak may slip through between two steps.
      if (!equations.is_quenched(k))
        longest = std::min(longest, std::max(j - limits[k], 1e-4 * j + 1e-9) / (2 * equations.torque(k)));
    }
    if (!trusted) return {time, Cycles::all};
    time += equations.step(longest);
  }

  // The octupole flips an orbit whose j^2 falls to about its own strength, after any number of cycles.
  const auto is_regular = [&](const Coupling& coupling) {
    const double j = least_j[coupling.inner] - limits[coupling.inner];
    return equations.is_quenched(coupling.inner) || j * j > 4 * nest.octupole(coupling);
  };
  if (time >= horizon || (contacts && !std::ranges::all_of(nest.couplings, is_regular)))
    return {time, Cycles::all};
  constexpr double most_shrinkage = 0.02;
  return {std::clamp(time * most_shrinkage / std::max(shrinkage, 1e-300), time, horizon), Cycles::skipped};
}

void apply_tidal_impulse(Hierarchy& hierarchy, const Tide& tidal_impulse) {
  hierarchy.for_each_orbit([&](Hierarchy& pair) {
    pair.orbit.reshape(kicked(pair.orbit.ellipse, tidal_impulse, pair.orbit.mean_motion()));
  });
}

/// The device's ellipse does not precess, so an orbit that does takes only its change of plane, of angular
/// momentum and of the pericentre's direction.
void apply_tides(Hierarchy& pair, Ellipse before, Ellipse after, const Relativity& relativity) {
  Orbit& orbit = pair.orbit;
  if (is_keplerian(pair, relativity)) return orbit.reshape(after);
  if (before.e == after.e && before.j == after.j) return;
  const Vec3 normal = after.j / norm(after.j);
  const auto rotate = rotation(before.j / norm(before.j), normal);
  orbit.ellipse = {rotate(orbit.ellipse.e), rotate(orbit.ellipse.j)};
  orbit.axis = rotate(orbit.axis);
  const auto [e, j] = orbit.ellipse;
  const double gain = std::min(norm(after.j) / norm(before.j), 1 / norm(j));
  const double e2 = dot(e, e) + dot(j, j) * (1 - gain * gain);
  const Vec3 carried = rotate(before.e);
  const double turn = std::atan2(dot(cross(carried, after.e), normal), dot(carried, after.e));
  orbit.reshape({std::sqrt(std::max(e2, 0.0)) * turned(orbit.axis, j / norm(j), turn), gain * j});
}

}  // namespace tucana
