#include "integrate/step_design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/median.hpp"
#include "core/tune.hpp"

namespace tucana {
namespace {

constexpr int most_neighbours = 384;
constexpr std::size_t most_stars = 1 << 26;

int order_of(Scheme scheme) { return scheme == Scheme::hermite6 ? 6 : scheme == Scheme::hermite4 ? 4 : 2; }

/// Rounding in a far force would swamp its higher derivatives, so it stays at fourth order.
PairSum pair_sum(const IntegratorSettings& settings) {
  const bool split = settings.neighbours == Neighbours::on;
  return {.order = split ? 4 : order_of(settings.scheme),
          .precision = settings.precision,
          .potential = false,
          .neighbours = split};
}

/// A longer list makes far steps rarer and near steps dearer.
int wanted_neighbours(double stars) {
  return static_cast<int>(tune("T_NB", std::clamp(0.45 * std::sqrt(stars), 24.0, 200.0)));
}

}  // namespace

IntegratorSettings resolve(IntegratorSettings settings, const DeviceInfo& device, std::size_t stars) {
  if (stars > most_stars) throw InputError("{} stars are more than the limit of {}", stars, most_stars);
  if (settings.scheme == Scheme::leapfrog) {
    if (!(settings.dt > 0)) throw InputError("the leapfrog needs a step above 0");
    settings.neighbours = Neighbours::off;
    settings.groups = false;
  } else if (settings.eta == 0) {
    settings.eta = default_eta(settings.scheme);
  }
  if (settings.neighbours == Neighbours::automatic) {
    const std::size_t break_even = 128;
    settings.neighbours = stars >= break_even ? Neighbours::on : Neighbours::off;
  }
  if (settings.precision == Precision::automatic) {
    // A small sum is over before its speed matters. The sixth order needs the digits.
    const bool doubles = settings.neighbours == Neighbours::off &&
                         (stars <= 512 || (settings.scheme == Scheme::hermite6 && device.fast_fp64));
    const bool finer_than_floats = settings.eta > 0 && settings.eta < default_eta(settings.scheme) / 5;
    settings.precision =
        doubles || finer_than_floats ? Precision::double_precision : Precision::double_single;
  }
  return settings;
}

StepDesign::StepDesign(const Device& device, const Particles& stars, const IntegratorSettings& settings)
    : shape(device, pair_sum(settings), PassWidth::narrow),
      wide_shape(device, shape.sum),
      order(order_of(settings.scheme)),
      tight_groups(settings.groups) {
  const auto n = static_cast<double>(stars.size());
  const bool split = shape.sum.neighbours;
  const bool cpu = device.info().is_cpu();
  first_era = settings.scheme == Scheme::leapfrog ? settings.dt : tune("T_ERA", 0.25);

  const int useful_groups = 1 + static_cast<int>(stars.size()) / (shape.vectors ? 128 : shape.teams() + 1);
  advance_groups = shape.resident ? std::min<int>(tune("T_GROUPS", shape.compute_units), useful_groups) : 1;
  // A launch of its own costs a pass some microseconds, and lets it run at full speed.
  const double wide_pairs = shape.vectors ? INFINITY : tune("T_WIDE", 20e-6) / shape.seconds_per_pair();
  const int sharing_groups = shape.resident && !shape.vectors ? advance_groups : 8 * shape.compute_units;
  spread_groups = !shape.resident      ? sharing_groups
                  : n * n > wide_pairs ? wide_shape.limits(stars.size()).wanted_jobs / wide_shape.teams()
                                       : 0;

  shared::Parameters& p = parameters_;
  p.stars = static_cast<int>(stars.size());
  p.work_groups = sharing_groups;
  p.softening2 = settings.softening * settings.softening;
  p.eta = settings.eta;
  const shared::Rounding of_doubles{settings.groups ? 0x1p-88 : 0x1p-104, 0x1p-104};
  const shared::Rounding of_pass = settings.precision == Precision::double_precision ? of_doubles
                                   : settings.precision == Precision::double_single
                                       ? shared::Rounding{0x1p-48, 0x1p-96}
                                       : shared::Rounding{0x1p-48, 0x1p-48};
  p.rounding = split ? of_doubles : of_pass;
  p.tune[5] = tune("T_K", 300);
  p.tune[7] = tune("T_CAP", 4);
  p.tune[8] = tune("T_K4", 0.05);
  p.tune[9] = tune("T_KF", 10);
  p.tune[6] = std::pow(tune("T_PACE", 1.0) * settings.eta, 4);
  p.wide_pairs = wide_pairs;
  p.narrow = shape.limits(stars.size());
  p.wide = wide_shape.limits(stars.size());
  p.wanted_neighbours = wanted_neighbours(n);
  p.list_capacity = std::min(most_neighbours, 32 * shared::divide_up(2 * p.wanted_neighbours + 32, 32));
  p.tune[0] = tune("T_MANY0", cpu ? 0 : 1e5);
  p.tune[4] = tune("T_MANY", 3);
  p.tune[1] = 1 / tune("T_LOOK", 0.5);
  p.tune[2] = tune("T_LAG", 16);
  p.tune[3] = tune("T_ADAPT", 0.25);

  const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
  p.inverse_mean_mass = mass > 0 ? n / mass : 0;
  // A thousandth of the energy of all pairs at a distance of 1.
  const double own_pairs =
      std::transform_reduce(stars.mass.begin(), stars.mass.end(), stars.mass.begin(), 0.0);
  const double energy = (mass * mass - own_pairs) / 2;
  // The far force is as grainy as that of this many equal stars.
  const double effective_stars = own_pairs > 0 ? mass * mass / own_pairs : n;
  p.far_eta = tune("T_FAR_ETA", std::clamp(0.2 * std::pow(effective_stars / 4096, 1.0 / 6), 0.1, 0.25)) *
              (getenv("T_ETA") ? 1 : settings.eta / default_eta(settings.scheme));
  p.far_crossing = tune("T_CROSS", 2.5) * p.far_eta;
  p.inverse_energy_scale = energy > 0 ? tune("T_U", 1000) / energy : 0;
  p.negligible_energy = tune("T_NEGL", 2e-9) * energy;
  p.rounding_matters = std::pow(tune("T_ROUND", 1e-11) * energy / 0x1p-53, 2);
  const bool few_body = stars.size() <= GroupRules::few;
  if (few_body) p.inverse_energy_scale *= 1e4;
  p.short_step_exponent = few_body ? 1000 : std::ilogb(tune("T_SHORT", cpu ? 0.03 : 0.01) / std::cbrt(n));
  rules_ = {.stars = stars.size(),
            .softening = settings.softening,
            .tolerance = 1e-13 * std::pow(settings.eta / default_eta(settings.scheme), 8),
            .longest_period = few_body ? 1e-4 : std::ldexp(tune("T_PERIOD", 32), p.short_step_exponent),
            .negligible_energy = (few_body ? 1e-12 : tune("T_ISO", 2e-8)) * energy};
  // The frame's unit of speed is about that of escape, for stars that start at rest.
  p.inverse_fast_speed2 =
      tune("T_FAST", 1) / std::max(std::pow(2.5 * median_distance(stars.velocity, {}), 2), 2 * mass);
  p.tune[10] = tune("T_KE", 2);
  p.tune[11] = tune("T_KE0", 0.1);
  p.least_mass = INFINITY;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0) p.least_mass = std::min(p.least_mass, stars.mass[i]);
    p.greatest_speed = std::max(p.greatest_speed, norm(stars.velocity[i]));
  }

  // A check is a pass in double precision, and a trip to the host with every star.
  const double near_pair = KernelShape(device, {.order = 6}).seconds_per_pair() * (cpu ? 4 : 12);
  p.costs = {.block = cpu ? 5e-7 : 5e-6,
             .step = near_pair * (16 + (split ? p.wanted_neighbours : 0)),
             .pair = shape.seconds_per_pair()};
  const double check = 2e-4 + 1e-7 * n + n * n * KernelShape(device, {.order = 0}).seconds_per_pair();
  p.work_between_checks = 40 * check;
}

Defines StepDesign::defines(const KernelShape& program) const {
  Defines defines = program.defines();
  defines.insert({{"ORDER", order},
                  {"TIGHT_GROUPS", tight_groups},
                  {"MOST_NEIGHBOURS", shape.sum.neighbours ? most_neighbours : 1},
                  {"NEAR_GRAIN", shape.vectors ? tune("T_NEAR_GRAIN", 8) : shape.teams()},
                  {"STAR_GRAIN", shape.vectors ? 256 : shape.group_size},
                  {"PREDICT_GRAIN", shape.vectors ? 512 : tune("T_PREDICT_GRAIN", 128)},
                  {"SUM_GRAIN", shape.vectors ? 512 : 1}});
  return defines;
}

GroupRules StepDesign::rules(double factor) const {
  GroupRules rules = rules_;
  rules.tolerance = std::clamp(rules.tolerance * std::pow(factor, 8), 1e-14, 1e-2);
  rules.negligible_energy *= std::pow(factor, 4);
  return rules;
}

shared::Parameters StepDesign::parameters(double factor) const {
  shared::Parameters p = parameters_;
  p.eta *= factor;
  p.far_eta *= factor;
  p.far_crossing *= factor;
  p.leapfrog_level = -std::ilogb(factor);
  return p;
}

std::vector<double> guess_neighbour_radii(const std::vector<Vec3>& positions, int wanted) {
  const Vec3 centre = median(positions);
  const std::size_t n = positions.size();
  std::vector<std::pair<double, std::size_t>> outwards;
  for (std::size_t i = 0; i < n; ++i) outwards.emplace_back(norm(positions[i] - centre), i);
  std::ranges::sort(outwards);

  // The density in a shell of stars around each one.
  const std::size_t half_shell = wanted + n / 256;
  std::vector<double> radii(n);
  for (std::size_t k = 0; k < n; ++k) {
    const std::size_t inner = k - std::min(k, half_shell), outer = std::min(k + half_shell, n - 1);
    const double volume = std::pow(outwards[outer].first, 3) - std::pow(outwards[inner].first, 3);
    const double radius = std::cbrt(volume * wanted / static_cast<double>(outer - inner + 1));
    const double to_the_core = std::max(0.7 * outwards[k].first, outwards[std::min(half_shell, n - 1)].first);
    radii[outwards[k].second] = std::clamp(std::min(radius, to_the_core), 1e-10, 1e12);
  }
  return radii;
}

}  // namespace tucana
