#include "engine/step_design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"

namespace tucana {
namespace {

constexpr std::size_t most_stars = 1 << 26;

int order_of(Scheme scheme) { return scheme == Scheme::hermite6 ? 6 : scheme == Scheme::hermite4 ? 4 : 2; }

/// Rounding in a far force would swamp its higher derivatives, so it stays at fourth order.
PairSum pair_sum(const EngineSettings& settings) {
  const bool split = settings.neighbours == Neighbours::on;
  return {.order = split ? 4 : order_of(settings.scheme),
          .precision = settings.precision,
          .potential = false,
          .neighbours = split};
}

/// Of a sum in this precision.
shared::Rounding rounding_of(Precision precision) {
  if (precision == Precision::double_precision) return {0x1p-104, 0x1p-104};
  return {0x1p-48, precision == Precision::double_single ? 0x1p-96 : 0x1p-48};
}

double sum_of_squared_masses(const StarTable& stars) {
  return std::transform_reduce(stars.mass.begin(), stars.mass.end(), stars.mass.begin(), 0.0);
}

}  // namespace

EngineSettings resolve(EngineSettings settings, const DeviceInfo& device, const StarTable& stars) {
  if (stars.size() > most_stars)
    throw InputError("{} stars are more than the limit of {}", stars.size(), most_stars);
  const std::size_t sources = count_sources(stars);
  if (settings.scheme == Scheme::leapfrog) {
    if (!(settings.dt > 0)) throw InputError("the leapfrog needs a step above 0");
    settings.neighbours = Neighbours::off;
    settings.subsystems = false;
  } else if (settings.eta == 0) {
    settings.eta = default_eta(settings.scheme);
  }
  if (!settings.subsystems && (settings.mergers != Mergers::none || settings.relativity.any())) {
    throw InputError("mergers and post-Newtonian terms need a Hermite scheme");
  }
  if (settings.mergers != Mergers::none && stars.radius.empty())
    throw InputError("stars need radii to merge");
  if (settings.relativity.any() && !(settings.relativity.light_speed > 0)) {
    throw InputError("post-Newtonian terms need a speed of light above 0");
  }
  if (settings.neighbours == Neighbours::automatic) {
    constexpr std::size_t break_even = 128;
    settings.neighbours = sources >= break_even ? Neighbours::on : Neighbours::off;
  }
  if (settings.precision == Precision::automatic) {
    // A small sum is over before its speed matters. The sixth order can use the digits, and so can heavy
    // stars, whose pairs hold so much energy that a float's rounding of their force would show.
    const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
    const bool heavy_stars = static_cast<double>(sources) * sum_of_squared_masses(stars) > 2 * mass * mass;
    const bool uses_digits =
        settings.scheme == Scheme::hermite6 || (settings.scheme == Scheme::hermite4 && heavy_stars);
    const bool affordable =
        settings.neighbours == Neighbours::off && (sources <= 512 || (uses_digits && device.fast_fp64));
    const bool finer_than_floats = settings.eta > 0 && settings.eta < default_eta(settings.scheme) / 5;
    settings.precision =
        affordable || finer_than_floats ? Precision::double_precision : Precision::double_single;
  }
  return settings;
}

StepDesign::StepDesign(const Device& device, const StarTable& stars, const EngineSettings& settings,
                       bool guided_frame)
    : shape(device, pair_sum(settings), PassWidth::narrow),
      wide_shape(device, shape.sum),
      order(order_of(settings.scheme)),
      subsystems(settings.subsystems),
      tracers(count_sources(stars) < stars.size()),
      contacts(settings.mergers != Mergers::none),
      indexed_sources(tracers || contacts || settings.encounter_distance > 0 || settings.relativity.any() ||
                      settings.frequent_checks),
      field(!settings.field.empty()),
      changing_field(!settings.field.is_plain()),
      guided(guided_frame),
      first_longest_step(settings.scheme == Scheme::leapfrog ? settings.dt : 0.25) {
  parameters_.field_components = static_cast<int>(settings.field.components().size());
  parameters_.frequent_checks = settings.frequent_checks ? 1 : 0;
  describe_stars(stars);
  choose_accuracy(stars, settings, device.info().is_cpu());
  lay_out_work(device);
}

void StepDesign::describe_stars(const StarTable& stars) {
  shared::Parameters& p = parameters_;
  const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
  p.stars = static_cast<int>(stars.size());
  p.sources = static_cast<int>(count_sources(stars));
  p.inverse_mean_mass = mass > 0 ? p.sources / mass : 0;
  // For the first steps, a field may be as sharp as a light star.
  p.least_mass = field ? 1e-3 : INFINITY;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0) p.least_mass = std::min(p.least_mass, stars.mass[i]);
    p.greatest_speed = std::max(p.greatest_speed, norm(stars.velocity[i]));
  }
  // Fast is well above the usual speed and, since stars may start at rest, above that of escape.
  p.inverse_fast_speed2 = 1 / std::max(std::pow(2.5 * median_distance(stars.velocity, {}), 2), 2 * mass);
}

/// The numbers here come from timing runs at equal energy error; docs/methods.md explains each rule.
void StepDesign::choose_accuracy(const StarTable& stars, const EngineSettings& settings, bool cpu) {
  shared::Parameters& p = parameters_;
  const double n = std::max(p.sources, 1);
  const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
  const double own_pairs = sum_of_squared_masses(stars);
  const double energy = (mass * mass - own_pairs) / 2;  // of all pairs at a distance of 1
  const double coarseness = settings.eta / default_eta(settings.scheme);
  const bool few_body = settings.subsystems && stars.size() <= SubsystemRules::few;

  p.softening2 = settings.softening * settings.softening;
  p.encounter_distance = settings.encounter_distance;
  p.eta = settings.eta;
  p.rounding = rounding_of(shape.sum.neighbours ? Precision::double_precision : settings.precision);
  // With few stars, steps on the clock must keep up with the accuracy of the regularised ones.
  p.inverse_energy_scale = energy > 0 ? 1000 * (few_body ? std::pow(4.6, order) : 1) / energy : 0;

  // The far force is as grainy as that of this many equal stars, and its errors average out over them.
  // A field's sharp centre among the stars counts as one more.
  const double central_mass = guided ? 0 : 0.01 * norm(settings.field.acceleration({0.1, 0, 0}));
  const double effective_stars = own_pairs > 0 ? mass * mass / (own_pairs + central_mass * central_mass) : n;
  // Around 30,000 of them a drift of one sign is at its worst, and holds the far eta back.
  const double greatest = std::clamp(0.3 * std::pow(effective_stars / 180'000, 0.25), 0.3, 0.5);
  // A CPU's shorter lists limit the far steps by themselves, which leaves a little more room.
  const double room = cpu ? std::max(std::pow(effective_stars / 1024, 0.07), 1.0) : 1;
  p.far_eta = coarseness * std::clamp(0.24 * room * std::pow(effective_stars / 4096, 1.0 / 6), 0.1, greatest);
  // A longer list makes far steps rarer and near steps dearer, which a GPU hardly notices.
  const double neighbours = cpu ? 3 * std::pow(n, 0.25) : 0.45 * std::sqrt(n);
  p.wanted_neighbours = static_cast<int>(std::clamp(neighbours, 24.0, 200.0));
  p.list_capacity = std::min(352, 32 * shared::divide_up(2 * p.wanted_neighbours + 32, 32));

  // Some times below a single star's usual step. An interrupt costs a GPU more blocks than it does a CPU, and
  // without lists it must look through all stars.
  const double short_step = (cpu ? 0.03 : shape.sum.neighbours ? 0.01 : 0.002) / std::cbrt(n);
  p.short_step = few_body ? INFINITY : short_step * coarseness * (order == 6 ? 1 : 0.4);
  p.negligible_energy = 2e-9 * energy;
  p.rounding_matters = std::pow((few_body ? 1e-11 : 1e-10) * energy / 0x1p-53, 2);
  rules_ = {.stars = stars.size(),
            .softening = settings.softening,
            .tolerance = (few_body ? 1e-13 : 1e-12) * std::pow(coarseness, 8),
            .longest_period = few_body ? 1e-4 : 32 * short_step,
            .hard_energy = energy / (3 * n),
            .negligible_energy = (few_body ? 1e-12 : 2e-8) * energy,
            .encounter_distance = settings.encounter_distance,
            .relativity = settings.relativity,
            .contacts = contacts || settings.relativity.any()};
}

void StepDesign::lay_out_work(const Device& device) {
  shared::Parameters& p = parameters_;
  const double n = p.stars, pairs = n * std::max(p.sources, 1);
  const bool cpu = device.info().is_cpu();
  p.narrow = shape.limits(p.sources, p.stars);
  p.wide = wide_shape.limits(p.sources, p.stars);
  // A launch of its own costs a pass some microseconds, and lets it run at full speed.
  p.wide_pairs = shape.vectors ? INFINITY : 20e-6 / shape.seconds_per_pair();
  p.most_unpredicted = (3 * p.sources + (cpu ? 0 : 100'000)) / p.wanted_neighbours;

  const int useful_groups = 1 + p.stars / (shape.vectors ? 128 : shape.warps() + 1);
  advance_groups = shape.resident ? std::min(shape.compute_units, useful_groups) : 1;
  p.work_groups = shape.resident && !shape.vectors ? advance_groups : 8 * shape.compute_units;
  // A group that has few jobs leaves the device little to wait for at the end, but each costs a launch some
  // time.
  const int wide_groups = p.wide.wanted_jobs / wide_shape.warps() * std::clamp(p.stars / 32768, 1, 16);
  spread_groups = !shape.resident ? p.work_groups : pairs > p.wide_pairs ? wide_groups : 0;

  const double near_pair = KernelShape(device, {.order = 6}).seconds_per_pair() * (cpu ? 4 : 12);
  p.costs = {.block = cpu ? 5e-7 : 5e-6,
             .step = near_pair * (16 + (shape.sum.neighbours ? p.wanted_neighbours : 0)),
             .pair = shape.seconds_per_pair()};
  // A check is a pass in double precision, and a trip to the host with every star.
  const double check = 2e-4 + 1e-7 * n + pairs * KernelShape(device, {.order = 0}).seconds_per_pair();
  p.work_between_checks = 40 * check;
}

Defines StepDesign::defines(const KernelShape& program) const {
  Defines defines = program.defines();
  defines.insert({{"ORDER", order},
                  {"SUBSYSTEMS", subsystems},
                  {"CONTACTS", contacts},
                  {"ENCOUNTERS", parameters_.encounter_distance > 0},
                  {"INDEXED_SOURCES", indexed_sources},
                  {"FIELD", field},
                  {"CHANGING_FIELD", changing_field},
                  {"GUIDED", guided},
                  {"MOST_NEIGHBOURS", shape.sum.neighbours ? shared::most_neighbours : 1},
                  {"NEAR_GRAIN", shape.vectors ? 16 : shape.warps()},
                  {"STAR_GRAIN", shape.vectors ? 256 : shape.group_size},
                  {"PREDICT_GRAIN", shape.vectors ? 512 : 128},
                  {"SUM_GRAIN", shape.vectors ? 512 : 1}});
  return defines;
}

SubsystemRules StepDesign::rules(double factor) const {
  SubsystemRules rules = rules_;
  rules.tolerance = std::clamp(rules.tolerance * std::pow(factor, 8), rules.few_body() ? 1e-14 : 1e-13, 1e-2);
  rules.negligible_energy *= factor;
  return rules;
}

shared::Parameters StepDesign::parameters(double factor) const {
  shared::Parameters p = parameters_;
  p.eta *= factor;
  p.far_eta *= factor;
  p.short_step *= factor;
  p.leapfrog_level = -std::ilogb(factor);
  return p;
}

}  // namespace tucana
