#include "models/binaries.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/errors.hpp"
#include "core/kepler.hpp"
#include "core/stellar_radius.hpp"
#include "models/companions.hpp"

namespace tucana {
namespace {

using std::numbers::pi;

double eccentricity(Eccentricities distribution, double quantile) {
  if (distribution == Eccentricities::circular) return 0;
  return distribution == Eccentricities::thermal ? std::sqrt(quantile) : quantile;
}

/// A Kepler orbit at a random time and in a random orientation. `mu` is G times the mass of the pair.
RelativeOrbit random_orbit(double mu, double a, double e, Random& random) {
  const double E = eccentric_anomaly(std::remainder(random.angle(), 2 * pi), e);
  const Vec3 major = random.direction();
  const Vec3 sideways = cross(major, random.direction());
  const Vec3 minor = std::sqrt(1 - e * e) / norm(sideways) * sideways;
  const double rate = std::sqrt(mu / a) / (1 - e * std::cos(E));  // a dE/dt
  return {a * ((std::cos(E) - e) * major + std::sin(E) * minor),
          rate * (std::cos(E) * minor - std::sin(E) * major)};
}

std::size_t count_pairs(std::size_t stars, double fraction) {
  const std::size_t pairs =
      std::min<std::size_t>(std::llround(fraction * static_cast<double>(stars) / 2), stars / 2);
  if (fraction > 0 && pairs == 0) {
    throw InputError("--binary-fraction: {} of {} stars is less than one pair", fraction, stars);
  }
  return pairs;
}

struct Elements {
  double a, e;

  double pericentre() const { return a * (1 - e); }
};

Elements draw_log_uniform(const ModelSettings& settings, Random& random) {
  const auto [low, high] = settings.semi_major_axes();
  const double a = low * std::pow(high / low, random.uniform());
  return {a, eccentricity(settings.eccentricities(), random.uniform())};
}

/// Draws until the pericentre is at least `closest`. If hardly any is, it gives the circle of that radius.
Elements draw_log_uniform(const ModelSettings& settings, double closest, Random random) {
  for (int tries = 0; tries < 1000; ++tries) {
    const Elements orbit = draw_log_uniform(settings, random);
    if (orbit.pericentre() >= closest) return orbit;
  }
  return {closest, 0};
}

/// New stars must not touch. The margin allows for the larger radii of metal-rich ones.
double closest_pericentre(double m1, double m2, const Units& units) {
  return units.is_nbody() ? 0 : 1.1 * (main_sequence_radius(m1, units) + main_sequence_radius(m2, units));
}

/// The masses are independent draws, so joining neighbours pairs them at random.
StellarSystems log_uniform_binaries(const std::vector<double>& mass, const ModelSettings& settings) {
  const std::size_t pairs = count_pairs(mass.size(), settings.paired_share());
  Random random(settings.seed, Random::Stream::binaries);
  const Units units = settings.units();
  const double G = units.gravitational_constant();
  StellarSystems systems{.singles = {mass.begin() + static_cast<std::ptrdiff_t>(2 * pairs), mass.end()}};
  for (std::size_t k = 0; k < pairs; ++k) {
    const double m1 = mass[2 * k], m2 = mass[2 * k + 1];
    Elements orbit = draw_log_uniform(settings, random);
    // A pair that touches draws again from numbers of its own, so that the other pairs stay as they are.
    if (const double closest = closest_pericentre(m1, m2, units); orbit.pericentre() < closest)
      orbit = draw_log_uniform(settings, closest, Random::of_stars(settings.seed, 2 * k + 1, 0));
    systems.multiples.push_back({{m1, m2}, {random_orbit(G * (m1 + m2), orbit.a, orbit.e, random)}});
  }
  return systems;
}

/// The stars that have not yet been given a part, by mass. Each knows its place in the list of all masses.
using FreeStars = std::multimap<double, std::size_t>;

FreeStars::node_type take_nearest(FreeStars& stars, double mass) {
  auto nearest = stars.lower_bound(mass);
  if (nearest == stars.end() ||
      (nearest != stars.begin() && mass - std::prev(nearest)->first < nearest->first - mass))
    --nearest;
  return stars.extract(nearest);
}

/// Makes systems whose orbits follow an observed distribution, in Msun, pc and km/s.
class ObservedSystems {
 public:
  ObservedSystems(const std::vector<double>& mass, const ModelSettings& settings)
      : mass_(mass), settings_(settings), random_(settings.seed, Random::Stream::binaries) {}

  StellarSystems form() && {
    const BinaryLaw law = settings_.binary_law();
    if (law == BinaryLaw::moe) {
      pair_by_multiplicity();
    } else if (law == BinaryLaw::kroupa || law == BinaryLaw::kroupa_sana) {
      pair_as_kroupa(law == BinaryLaw::kroupa_sana);
    } else {
      pair_by_mass_ratio(law);
    }
    return std::move(systems_);
  }

 private:
  static constexpr int most_tries = 10'000;

  std::size_t wanted_pairs() const { return count_pairs(mass_.size(), settings_.paired_share()); }

  FreeStars first_stars(std::size_t count) const {
    FreeStars stars;
    for (std::size_t i = 0; i < count; ++i) stars.emplace(mass_[i], i);
    return stars;
  }

  static double take_heaviest(FreeStars& stars) { return stars.extract(std::prev(stars.end())).key(); }

  /// Every star is equally likely to be in a pair. Among those that are, the heaviest choose first.
  void pair_by_mass_ratio(BinaryLaw law) {
    const std::size_t paired = 2 * wanted_pairs();
    for (FreeStars stars = first_stars(paired); !stars.empty();)
      add_system(law, take_heaviest(stars), 1, stars);
    systems_.singles.assign(mass_.begin() + static_cast<std::ptrdiff_t>(paired), mass_.end());
  }

  void pair_by_multiplicity() {
    for (FreeStars stars = first_stars(mass_.size()); !stars.empty();) {
      const double primary = take_heaviest(stars);
      const std::size_t companions = std::min(draw_moe_multiplicity(primary, random_), stars.size());
      if (companions == 0) {
        systems_.singles.push_back(primary);
      } else {
        add_system(BinaryLaw::moe, primary, companions, stars);
      }
    }
  }

  /// Partners are random, unless `with_sana` lets the stars above 5 Msun choose theirs first.
  void pair_as_kroupa(bool with_sana) {
    const std::size_t pairs = wanted_pairs();
    std::vector<double> rest = mass_;
    if (with_sana) {
      FreeStars stars = first_stars(mass_.size());
      while (systems_.multiples.size() < pairs && stars.rbegin()->first >= 5)
        add_system(BinaryLaw::sana, take_heaviest(stars), 1, stars);
      std::vector<bool> is_free(mass_.size());
      for (const auto& star : stars) is_free[star.second] = true;
      rest.clear();
      for (std::size_t i = 0; i < mass_.size(); ++i) {
        if (is_free[i]) rest.push_back(mass_[i]);
      }
    }
    auto next = rest.begin();
    for (; systems_.multiples.size() < pairs; next += 2)
      add_random_pair(std::max(next[0], next[1]), std::min(next[0], next[1]));
    systems_.singles.assign(next, rest.end());
  }

  void add_random_pair(double m1, double m2) {
    for (int tries = 0; tries < most_tries; ++tries) {
      Companion companion = draw_companion(BinaryLaw::kroupa, m1, 0, random_);
      companion.mass_ratio = m2 / m1;
      if (settings_.eigenevolution.value_or(false)) {
        const double pericentre = axis_of(m1 + m2, companion.period) * (1 - companion.eccentricity);
        companion = eigenevolved(companion, pericentre * si::parsec / si::solar_radius);
      }
      const double partner = settings_.eigenevolution.value_or(false) ? m1 * companion.mass_ratio : m2;
      if (add_if_sound({m1, partner}, {companion})) return;
    }
    give_up(m1);
  }

  /// Takes the companions from `stars`: those whose masses are nearest to what the law asks for.
  void add_system(BinaryLaw law, double primary, std::size_t count, FreeStars& stars) {
    const double least_ratio = stars.begin()->first / primary;
    for (int tries = 0; tries < most_tries; ++tries) {
      // Where a narrow range of axes has no room for a stable hierarchy, the system gets fewer stars.
      if (count > 1 && tries % 1000 == 999) --count;
      std::vector<Companion> companions(count);
      for (Companion& companion : companions) companion = draw_companion(law, primary, least_ratio, random_);
      std::ranges::sort(companions, {}, &Companion::period);
      std::vector<FreeStars::node_type> taken;
      std::vector<double> mass{primary};
      for (const Companion& companion : companions) {
        taken.push_back(take_nearest(stars, companion.mass_ratio * primary));
        mass.push_back(taken.back().key());
      }
      if (add_if_sound(mass, companions)) return;
      for (FreeStars::node_type& star : taken) stars.insert(std::move(star));
    }
    give_up(primary);
  }

  /// Adds the system, unless an orbit is outside the range of axes, lets two stars touch, or is unstable.
  bool add_if_sound(const std::vector<double>& mass, const std::vector<Companion>& companions) {
    std::vector<Elements> orbits;
    double inner_mass = mass[0];
    for (std::size_t k = 0; k < companions.size(); ++k) {
      const double m = mass[k + 1], a = axis_of(inner_mass + m, companions[k].period),
                   e = companions[k].eccentricity;
      // The limit for a hierarchy is that of Mardling & Aarseth (2001), for the least stable inclination.
      const double least_pericentre =
          k == 0 ? closest_pericentre(mass[0], m, units_)
                 : 2.8 * orbits.back().a * std::pow((1 + m / inner_mass) * (1 + e) / std::sqrt(1 - e), 0.4);
      if (a < axes_.low || a > axes_.high || a * (1 - e) <= least_pericentre) return false;
      orbits.push_back({a, e});
      inner_mass += m;
    }
    StellarSystem& system = systems_.multiples.emplace_back(StellarSystem{mass});
    inner_mass = mass[0];
    for (std::size_t k = 0; k < orbits.size(); ++k) {
      inner_mass += mass[k + 1];
      system.orbits.push_back(random_orbit(G_ * inner_mass, orbits[k].a, orbits[k].e, random_));
    }
    return true;
  }

  double axis_of(double mass, double days) const {
    const double per_radian = days * 86400 / units_.si(Dimension::time) / (2 * pi);
    return std::cbrt(G_ * mass * per_radian * per_radian);
  }

  [[noreturn]] void give_up(double primary) const {
    throw InputError(
        "--binary-distribution: it has next to no orbits for a star of {:.3g}Msun with axes from {:.3g}pc to "
        "{:.3g}pc; widen --binary-axes",
        primary, axes_.low, axes_.high);
  }

  const std::vector<double>& mass_;
  const ModelSettings& settings_;
  Random random_;
  Units units_ = settings_.units();
  double G_ = units_.gravitational_constant();
  Range axes_ = settings_.semi_major_axes();
  StellarSystems systems_;
};

}  // namespace

StellarSystems form_systems(const std::vector<double>& mass, const ModelSettings& settings) {
  if (settings.binary_law() == BinaryLaw::log_uniform) return log_uniform_binaries(mass, settings);
  return ObservedSystems(mass, settings).form();
}

}  // namespace tucana
