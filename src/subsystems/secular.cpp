#include "subsystems/secular.hpp"

#include <algorithm>
#include <cstdint>

#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

using shared::Ellipse;
using Ellipses = std::vector<Ellipse>;

/// The orbits of a hierarchy, outermost first.
class Nest {
 public:
  Nest(Hierarchy& hierarchy, const Relativity& relativity) : relativity_(relativity) {
    add(hierarchy, {});
    // An orbit that precesses much faster than the cycles would go has none.
    std::erase_if(couplings_, [this](const Coupling& coupling) {
      return precession(coupling) * norm(orbits[coupling.inner]->orbit.ellipse.j) > 100 * frequency(coupling);
    });
  }

  std::vector<Hierarchy*> orbits;

  /// The fastest rate of change, as a frequency.
  double frequency() const {
    double fastest = 0;
    for (const Coupling& coupling : couplings_) {
      fastest = std::max({fastest, frequency(coupling), precession(coupling)});
    }
    return fastest;
  }

  Ellipses rates(const Ellipses& state) const {
    Ellipses rates(state.size());
    for (const Coupling& coupling : couplings_) {
      const Hierarchy &inner = *orbits[coupling.inner], &outer = *orbits[coupling.outer];
      const auto [e, j] = state[coupling.inner];
      const auto [e_out, j_out] = state[coupling.outer];
      const double size = norm(j_out);
      const Vec3 normal = j_out / size;
      // Spread over its orbit, the companion has minus half the tide of a mass on that orbit's axis.
      const double pull = coupling.companion_mass / cube(outer.orbit.a * size);
      const Ellipse change =
          secular_rates({e, j}, shared::tide_from(-pull / 2, normal), inner.orbit.mean_motion());
      rates[coupling.inner].e += change.e;
      rates[coupling.inner].j += change.j;
      if (outer.reduced_mass() == 0) continue;

      // The outer orbit turns about the gradient of the same mean energy with respect to its j.
      const double en = dot(e, normal), jn = dot(j, normal);
      const Vec3 gradient = inner.reduced_mass() * std::pow(inner.orbit.a, 2) * pull / (4 * size) *
                            (3 * (5 * en * e - jn * j) -
                             (7.5 * (5 * en * en - jn * jn) - 1.5 * (5 * dot(e, e) - dot(j, j))) * normal);
      const Vec3 spin = gradient / (outer.reduced_mass() * std::sqrt(outer.mass * outer.orbit.a));
      rates[coupling.outer].e += cross(spin, e_out);
      rates[coupling.outer].j += cross(spin, j_out);
    }
    return rates;
  }

 private:
  struct Coupling {
    std::size_t inner, outer;
    double companion_mass;
  };

  double frequency(const Coupling& coupling) const {
    const Orbit &inner = orbits[coupling.inner]->orbit, &outer = orbits[coupling.outer]->orbit;
    return coupling.companion_mass / cube(outer.a * norm(outer.ellipse.j)) / inner.mean_motion();
  }

  double precession(const Coupling& coupling) const {
    return precession_rate(*orbits[coupling.inner], relativity_);
  }

  /// An orbit is coupled to every one around it (Hamers & Portegies Zwart 2016).
  void add(Hierarchy& hierarchy, std::vector<Coupling> around) {
    const std::size_t index = orbits.size();
    orbits.push_back(&hierarchy);
    for (const Coupling& coupling : around)
      couplings_.push_back({index, coupling.outer, coupling.companion_mass});
    around.push_back({.outer = index});
    for (const int side : {0, 1}) {
      if (hierarchy.parts[side].is_star()) continue;
      around.back().companion_mass = hierarchy.parts[1 - side].mass;
      add(hierarchy.parts[side], around);
    }
  }

  const Relativity& relativity_;
  std::vector<Coupling> couplings_;
};

Ellipses plus(Ellipses state, double h, const Ellipses& rates) {
  for (std::size_t k = 0; k < state.size(); ++k)
    state[k] = {state[k].e + h * rates[k].e, state[k].j + h * rates[k].j};
  return state;
}

/// So many steps of classical Runge-Kutta.
void exchange(const Nest& nest, double h, std::int64_t steps) {
  Ellipses state;
  for (const Hierarchy* level : nest.orbits) state.push_back(level->orbit.ellipse);
  for (; steps > 0; --steps) {
    const Ellipses k1 = nest.rates(state);
    const Ellipses k2 = nest.rates(plus(state, h / 2, k1));
    const Ellipses k3 = nest.rates(plus(state, h / 2, k2));
    const Ellipses k4 = nest.rates(plus(state, h, k3));
    state = plus(plus(plus(plus(std::move(state), h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
    std::ranges::transform(state, state.begin(), shared::normalised);
  }
  for (std::size_t k = 0; k < state.size(); ++k) nest.orbits[k]->orbit.reshape(state[k]);
}

constexpr double steps_per_time_scale = 25;

void advance_all(const Nest& nest, double time, const Relativity& relativity) {
  for (Hierarchy* level : nest.orbits) advance_orbit(*level, time, relativity);
}

/// Precession acts on the cycles, and so takes turns with them.
void precess_and_exchange(const Nest& nest, double h, const Relativity& relativity) {
  advance_all(nest, h / 2, relativity);
  exchange(nest, h, 1);
  advance_all(nest, h / 2, relativity);
}

}  // namespace

void evolve(Hierarchy& hierarchy, double duration, double most_time_scales, const Relativity& relativity) {
  const Nest nest(hierarchy, relativity);
  if (!is_keplerian(hierarchy, relativity)) {
    for (int step = 0; duration > 0 && step < steps_per_time_scale * most_time_scales && nest.frequency() > 0;
         ++step) {
      const double h = std::min(duration, 1 / (steps_per_time_scale * nest.frequency()));
      precess_and_exchange(nest, h, relativity);
      duration -= h;
    }
    return advance_all(nest, duration, relativity);
  }
  advance_all(nest, duration, relativity);
  const double frequency = nest.frequency();
  const double time_scales = std::min(frequency * duration, most_time_scales);
  if (!(time_scales > 0)) return;
  const double steps = std::ceil(steps_per_time_scale * time_scales);
  exchange(nest, time_scales / frequency / steps, static_cast<std::int64_t>(steps));
}

std::vector<Hierarchy> at_most_eccentric(Hierarchy hierarchy, const Relativity& relativity) {
  Relativity conservative = relativity;
  conservative.radiation = false;
  const Nest nest(hierarchy, conservative);
  std::vector<Hierarchy> worst;
  for (const Hierarchy* level : nest.orbits) worst.push_back(*level);
  // A cycle takes a few time scales, or about ten from a nearly circular orbit. Its peak is as short as j is
  // small.
  constexpr int most_looks = 2000;
  double left = nest.frequency() > 0 ? 15 / nest.frequency() : 0, least_j = 1;
  for (int look = 0; look < most_looks && left > 0; ++look) {
    const double h = std::min(4 * least_j, 1.0) / (steps_per_time_scale * nest.frequency());
    precess_and_exchange(nest, h, conservative);
    left -= h;
    least_j = 1;
    for (std::size_t k = 0; k < worst.size(); ++k) {
      const Orbit& orbit = nest.orbits[k]->orbit;
      least_j = std::min(least_j, norm(orbit.ellipse.j));
      if (orbit.pericentre() < worst[k].orbit.pericentre()) worst[k].orbit = orbit;
    }
  }
  return worst;
}

void apply_tides(Hierarchy& hierarchy, Ellipse before, Ellipse after, const Relativity& relativity) {
  const Nest nest(hierarchy, relativity);
  if (nest.orbits.size() == 1 && is_keplerian(hierarchy, relativity)) return hierarchy.orbit.reshape(after);
  if (before.e == after.e && before.j == after.j) return;

  // Two reflections make the least rotation that takes one normal to the other.
  const Vec3 from = before.j / norm(before.j), to = after.j / norm(after.j);
  const auto reflect = [](Vec3 v, Vec3 normal) {
    return v - 2 * dot(v, normal) / dot(normal, normal) * normal;
  };
  const auto rotate = [&](Vec3 v) { return reflect(reflect(v, from + to), to); };
  for (Hierarchy* level : nest.orbits) {
    Orbit& orbit = level->orbit;
    orbit.ellipse = {rotate(orbit.ellipse.e), rotate(orbit.ellipse.j)};
    orbit.axis = rotate(orbit.axis);
  }
  Orbit& outermost = hierarchy.orbit;
  const auto [e, j] = outermost.ellipse;
  const double gain = std::min(norm(after.j) / norm(before.j), 1 / norm(j));
  const double e2 = dot(e, e) + dot(j, j) * (1 - gain * gain);
  const Vec3 carried = rotate(before.e);
  const double turn = std::atan2(dot(cross(carried, after.e), to), dot(carried, after.e));
  outermost.reshape({std::sqrt(std::max(e2, 0.0)) * turned(outermost.axis, j / norm(j), turn), gain * j});
}

}  // namespace tucana
