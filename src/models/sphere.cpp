#include "models/sphere.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "models/lowered_isothermal.hpp"
#include "models/profiles.hpp"

namespace tucana {
namespace {

/// Constant density out to radius 1, with the Maxwellian speeds that satisfy the virial theorem.
class UniformSphere final : public ProfileSphere {
 public:
  explicit UniformSphere(double black_hole) : black_hole_(black_hole) {}

  double radius(double share) const override { return std::cbrt(share); }
  double rms_speed(double /*share*/) const override { return std::sqrt(0.6 + 1.5 * black_hole_); }

  RadiusAndSpeed draw(Random& random) const override {
    const double share = random.uniform();
    const double r = radius(share);
    const double v = rms_speed(share) * norm(random.normal_vector()) / std::numbers::sqrt3;
    return {r, v, v * v / 2 + r * r / 2 - black_hole_ / r};
  }

 private:
  double black_hole_;
};

/// The table's psi at any radius. Between the shells it is the cubic in ln r that has the right slope, -M /
/// r.
double psi_at(const std::vector<Shell>& shells, double r) {
  const auto outer = std::ranges::upper_bound(shells, r, {}, &Shell::radius);
  if (outer == shells.begin())
    return outer->psi + outer->mass / outer->radius * (1 - std::pow(r / outer->radius, 2)) / 2;
  const Shell& inner = outer[-1];
  if (outer == shells.end()) return inner.psi + inner.mass * (1 / r - 1 / inner.radius);
  const double h = std::log(outer->radius / inner.radius), t = std::log(r / inner.radius) / h;
  const double rise = outer->psi - inner.psi;
  const double first = -h * inner.mass / inner.radius - rise, last = -h * outer->mass / outer->radius - rise;
  return inner.psi + t * (rise + (1 - t) * ((1 - t) * first - t * last));
}

std::vector<Shell> in_common_potential(const std::vector<Shell>& own,
                                       const std::vector<OtherPopulation>& others) {
  std::vector<Shell> shells = own;
  for (const auto [mass, size] : others) {
    for (Shell& shell : shells) shell.psi += mass / size * psi_at(own, shell.radius / size);
  }
  return shells;
}

/// A tabulated profile in equilibrium. Its distribution function f solves
///
///     density(psi) = integral of f(psi - v^2/2) d(v^3),
///
/// which is the equation that Eddington (1916) inverted. With f constant between the potentials of
/// neighbouring shells, each shell fixes one more value of f, from the outside in, and the terms of its sum
/// are the distribution of speeds there.
///
/// An anisotropy radius r_a gives the model of Osipkov (1979) and Merritt (1985). That is the same equation
/// for the density times 1 + (r / r_a)^2, with the tangential velocities then divided by the root of that
/// factor.
class EquilibriumSphere final : public ProfileSphere {
 public:
  /// `kept` is the share of the table's mass out to which stars are drawn.
  EquilibriumSphere(std::vector<Shell> shells, double kept, double black_hole, double anisotropy_radius)
      : shells_(std::move(shells)),
        mass_(kept * shells_.back().mass),
        anisotropy_radius_(anisotropy_radius),
        speeds_(shells_.size()) {
    std::ranges::reverse(shells_);
    for (Shell& shell : shells_) {
      shell.psi += black_hole * mass_ / shell.radius;
      shell.density *= radial_bias(shell.radius);
    }

    std::vector<double> f;  // f[j] holds between the potentials of shells j and j + 1
    for (std::size_t k = 1; k < shells_.size(); ++k) {
      Speeds& speeds = speeds_[k];
      speeds.cumulative.reserve(k + 1);
      speeds.cumulative.push_back(0);
      double v = speed(k, 0);
      double sum_v2 = 0;
      for (std::size_t j = 0; j < k; ++j) {
        const double slower = speed(k, j + 1);
        const double volume = cube(v) - cube(slower);
        // A black hole in a flat core would need a negative f. Zero is the nearest that exists.
        if (j + 1 == k) f.push_back(std::max(0.0, (shells_[k].density - speeds.cumulative.back()) / volume));
        speeds.cumulative.push_back(speeds.cumulative.back() + f[j] * volume);
        sum_v2 += f[j] * 0.6 * (cube(v) * v * v - cube(slower) * slower * slower);
        v = slower;
      }
      speeds.rms = std::sqrt(sum_v2 / speeds.cumulative.back());
      // The outermost shells, where the table is cut off, have no stars.
      if (is_anisotropic() && shells_[k].mass < mass_ && speeds.cumulative.back() > 1.01 * shells_[k].density)
        throw InputError(
            "--anisotropy-radius: this profile has no equilibrium with orbits so radial; raise it");
    }
  }

  double radius(double share) const override { return locate(share).radius; }
  double rms_speed(double share) const override { return speeds_[locate(share).shell].rms; }

  RadiusAndSpeed draw(Random& random) const override {
    const auto [r, k] = locate(random.uniform());
    const std::vector<double>& cumulative = speeds_[k].cumulative;
    const auto bin_end = std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back());
    const auto j = static_cast<std::size_t>(bin_end - cumulative.begin()) - 1;
    const double v = std::cbrt(std::lerp(cube(speed(k, j)), cube(speed(k, j + 1)), random.uniform()));
    if (!is_anisotropic()) return {r, v, v * v / 2 - shells_[k].psi};
    const double radial = v * (2 * random.uniform() - 1);
    const double v2 = radial * radial + (v * v - radial * radial) / radial_bias(r);
    return {r, std::sqrt(v2), v2 / 2 - shells_[k].psi, radial / std::sqrt(v2)};
  }

 private:
  struct Speeds {
    std::vector<double> cumulative;  ///< entry j: the density of the stars that can get beyond shell j
    double rms = 0;
  };
  struct Place {
    double radius;
    std::size_t shell;  ///< the nearest one that has stars
  };

  bool is_anisotropic() const { return std::isfinite(anisotropy_radius_); }
  double radial_bias(double r) const { return 1 + std::pow(r / anisotropy_radius_, 2); }

  /// The speed at shell k of a star that could just reach shell j.
  double speed(std::size_t k, std::size_t j) const {
    return std::sqrt(2 * (shells_[k].psi - shells_[j].psi));
  }

  Place locate(double share) const {
    const double M = share * mass_;
    const auto inner = std::partition_point(shells_.begin() + 1, shells_.end() - 1,
                                            [M](const Shell& shell) { return shell.mass >= M; });
    const Shell& outer = *(inner - 1);
    const double t = std::log(M / inner->mass) / std::log(outer.mass / inner->mass);
    const auto k = static_cast<std::size_t>(inner - shells_.begin());
    return {inner->radius * std::pow(outer.radius / inner->radius, t), t > 0.5 && k > 1 ? k - 1 : k};
  }

  std::vector<Shell> shells_;  ///< from the outside in
  double mass_;
  double anisotropy_radius_;
  std::vector<Speeds> speeds_;  ///< one for each shell
};

}  // namespace

std::unique_ptr<ProfileSphere> make_sphere(const ModelSettings& settings, double black_hole,
                                           const std::vector<OtherPopulation>& others) {
  if (settings.profile == Profile::uniform) return std::make_unique<UniformSphere>(black_hole);
  if (settings.profile == Profile::king) {
    const double w0 = settings.king_w0(), g = settings.truncation.value_or(1);
    const std::vector<Shell> shells = g == 1 ? king_shells(w0) : lowered_isothermal_shells({w0, g});
    return std::make_unique<EquilibriumSphere>(in_common_potential(shells, others), 1, black_hole, HUGE_VAL);
  }
  // The last thousandth of a model without an edge would lie absurdly far out.
  constexpr double kept = 0.999;
  const std::vector<Shell> shells =
      settings.profile == Profile::plummer ? plummer_shells() : dehnen_shells(settings.dehnen_gamma());
  return std::make_unique<EquilibriumSphere>(in_common_potential(shells, others), kept, black_hole,
                                             settings.anisotropy_radius.value_or(HUGE_VAL));
}

}  // namespace tucana
