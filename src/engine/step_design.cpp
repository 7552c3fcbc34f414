#include "engine/step_design.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "core/errors.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"
#include "engine/room.hpp"
#include "engine/step_tuning.hpp"
#include "gravity/potential.hpp"
#include "gravity/tree.hpp"
#include "subsystems/regularised.hpp"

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

/// Whether a field about the origin has no detail that is finer than a neighbour sphere.
bool is_smooth(const Field& field) {
  return std::ranges::all_of(field.components(), [](const shared::FieldComponent& c) {
    const double scale = c.profile.scale / (c.is_plain != 0 ? 1 : c.length_unit);
    return is_tensor_table(c) ||
           (c.profile.kind == shared::plummer_field && scale >= tuning::least_smooth_scale);
  });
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
    settings.neighbours =
        sources >= break_even || settings.far_force == FarMethod::tree ? Neighbours::on : Neighbours::off;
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

bool takes_tree(const EngineSettings& settings, bool on_cpu, std::size_t sources) {
  if (settings.neighbours != Neighbours::on || sources == 0) return false;
  if (settings.far_force != FarMethod::automatic) return settings.far_force == FarMethod::tree;
  // Steps that are short enough to need all digits of the forces would gain nothing beside the tree's errors.
  return static_cast<double>(sources) >= tuning::least_tree_sources.on(on_cpu) &&
         settings.eta >= default_eta(settings.scheme) / 2 &&
         settings.precision != Precision::double_precision;
}

StepDesign::StepDesign(const Device& device, const StarTable& stars, const EngineSettings& settings,
                       bool guided_frame)
    : shape(device, pair_sum(settings), PassWidth::narrow),
      wide_shape(device, shape.sum),
      near_shape(shape.with_warps_of(tuning::wide_block_warp, tuning::wide_block_group)),
      tree_shape(device, shape.sum, PassWidth::tree),
      order(order_of(settings.scheme)),
      subsystems(settings.subsystems),
      tracers(count_sources(stars) < stars.size()),
      contacts(settings.mergers != Mergers::none),
      body_sources(shape.vectors && shape.sum.neighbours && subsystems),
      indexed_sources(body_sources || tracers || contacts || settings.encounter_distance > 0 ||
                      settings.relativity.any() || settings.frequent_checks),
      relativity(settings.relativity.any()),
      field(!settings.field.empty()),
      changing_field(!settings.field.is_plain()),
      guided(guided_frame),
      field_is_far(shape.sum.neighbours && settings.followed.empty() && !settings.follow_all &&
                   (guided || (changing_field && is_smooth(settings.field)))),
      table_slots(settings.field.table_slots()),
      first_longest_step(settings.scheme == Scheme::leapfrog ? settings.dt : 0.25) {
  parameters_.field_components = static_cast<int>(settings.field.components().size());
  if (settings.frequent_checks) {
    const std::size_t span = std::bit_floor(stars.size() / tuning::stars_for_each_unit_between_checks);
    parameters_.time_between_checks =
        std::clamp(static_cast<double>(span), 1.0, tuning::most_time_between_checks);
  }
  parameters_.relativity = settings.relativity.weights();
  const std::unordered_set<std::uint64_t> ids(settings.followed.begin(), settings.followed.end());
  for (int star = 0; star < std::ssize(stars.id); ++star) {
    if (settings.follow_all || ids.contains(stars.id[star])) followed_.push_back(star);
  }
  describe_stars(stars);
  choose_accuracy(stars, settings);
  choose_far_steps(stars, settings, device.info().is_cpu());
  lay_out_work(device, settings.far_force);
  check_room(device.info(), stars.size(), shape.sum.neighbours ? parameters_.list_capacity : 0);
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

void StepDesign::choose_accuracy(const StarTable& stars, const EngineSettings& settings) {
  shared::Parameters& p = parameters_;
  const double n = std::max(p.sources, 1);
  const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
  const double energy = (mass * mass - sum_of_squared_masses(stars)) / 2;  // of all pairs at a distance of 1
  const double coarseness = settings.eta / default_eta(settings.scheme);
  const double finer = std::pow(std::clamp(coarseness, 0.03, 1.0), 4);
  const double fineness = settings.subsystems ? fineness_of(stars.mass) : 0;
  const auto blended = [fineness](tuning::ByFineness limit) {
    return blend(limit.cluster, limit.few, fineness);
  };
  const bool small_system = fineness > 0 && stars.size() <= RegularisedSystem::most_stars;

  p.softening2 = settings.softening * settings.softening;
  p.encounter_distance = settings.encounter_distance;
  p.eta = settings.eta;
  p.rounding = rounding_of(shape.sum.neighbours ? Precision::double_precision : settings.precision);
  const double few_body_weight = blended({1, std::pow(tuning::few_body_shortening, order)});
  p.inverse_energy_scale = energy > 0 ? tuning::energy_weight * few_body_weight / energy : 0;
  if (mass > 0) {
    const double weight = order == 6 ? tuning::keplerian_weight_6 : tuning::keplerian_weight_4;
    const double dominance = std::ranges::max(stars.mass) / mass;
    p.keplerian_weight =
        (weight * std::pow(dominance, 4) + tuning::light_body_weight * (few_body_weight - 1)) / mass;
  }
  p.dominant_mass = std::max(tuning::dominant_share, tuning::dominant_multiple / n) * mass;

  const double short_step = tuning::short_step / std::cbrt(n);
  p.short_step = small_system ? INFINITY : short_step * coarseness * (order == 6 ? 1 : 0.4);
  p.negligible_energy = tuning::least_quadrupole_energy * finer * energy;
  p.rounding_matters = std::pow(blended(tuning::rounding_energy) * energy / 0x1p-53, 2);
  rules_ = {.usual = Tolerances::of(coarseness, fineness),
            .fast = Tolerances::of(coarseness, settings.subsystems ? fineness_of_fast_orbits(stars.mass) : 0),
            .strict = Tolerances::of(coarseness, 1),
            .softening = settings.softening,
            .small_system = small_system,
            .longest_period = tuning::short_steps_in_longest_period * short_step,
            .hard_energy = energy / (3 * n),
            .negligible_energy = std::max(blended(tuning::negligible_energy) * finer, 1e-15) * energy,
            .field_energy = tuning::field_energy * finer * (energy > 0 ? energy : 1),
            .perturbed_energy = shape.sum.neighbours && settings.softening == 0
                                    ? blended(tuning::perturbed_energy) * finer * energy
                                    : 0,
            .distant_energy = blended(tuning::negligible_energy) * finer * energy,
            .encounter_distance = settings.encounter_distance,
            .relativity = settings.relativity,
            .contacts = contacts || settings.relativity.any()};
  p.averaging = rules_.averaging_limits(rules_.usual);
  p.kick_arc = tuning::kick_arc * std::min(coarseness, 1.5);
  p.lone_step_weight = tuning::lone_step_weight;
  p.kick_tide = tuning::kick_tide;
  p.passage_step = tuning::passage_step * coarseness;
}

void StepDesign::choose_far_steps(const StarTable& stars, const EngineSettings& settings, bool cpu) {
  shared::Parameters& p = parameters_;
  const double n = std::max(p.sources, 1);
  const double mass = std::reduce(stars.mass.begin(), stars.mass.end());
  const double own_pairs = sum_of_squared_masses(stars);
  const double coarseness = settings.eta / default_eta(settings.scheme);
  // The far force is as grainy as that of this many equal stars, and its errors average out over them.
  // A field's sharp centre among the stars counts as one more.
  const double central_mass = guided ? 0 : 0.01 * norm(settings.field.acceleration({0.1, 0, 0}));
  const double effective_stars = own_pairs > 0 ? mass * mass / (own_pairs + central_mass * central_mass) : n;
  // Around 30,000 of them a drift of one sign is at its worst, and holds the far eta back.
  const double greatest = std::clamp(0.3 * std::pow(effective_stars / 180'000, 0.25), 0.3, 0.5);
  // A CPU's shorter lists limit the far steps by themselves, which leaves a little more room.
  const double room = cpu ? std::max(std::pow(effective_stars / 1024, 0.07), 1.0) : 1;
  p.far_eta = coarseness * std::clamp(0.24 * room * std::pow(effective_stars / 4096, 1.0 / 6), 0.1, greatest);
  const double neighbours = tuning::neighbour_factor.on(cpu) * std::pow(n, tuning::neighbour_power.on(cpu));
  p.wanted_neighbours =
      static_cast<int>(std::clamp(neighbours, tuning::least_neighbours, tuning::most_neighbours));
  p.list_capacity = std::min(352, 32 * shared::divide_up(2 * p.wanted_neighbours + 32, 32));
  p.far_noise2 = shape.sum.scalar_bytes() == 4 ? 0x1p-46 : 0;

  p.inverse_dense_radius = std::cbrt(n / p.wanted_neighbours) / tuning::dense_radius;
  if (!takes_tree(settings, cpu, p.sources)) return;
  source_mass = mass;
  p.opening_angle =
      tuning::opening_angle * std::pow(n / 1e6, tuning::opening_power) * std::min(coarseness, 1.0);
  // The relative error of a far force is about the fifth power of the angle.
  p.far_noise2 += std::pow(p.opening_angle, 10);
  p.wanted_neighbours = std::min(p.wanted_neighbours, tuning::most_neighbours_with_tree);
  p.list_capacity = std::min(p.list_capacity, tuning::list_capacity_with_tree);
}

void StepDesign::lay_out_work(const Device& device, FarMethod method) {
  shared::Parameters& p = parameters_;
  const double n = p.stars, pairs = n * std::max(p.sources, 1);
  const bool cpu = device.info().is_cpu();
  set_limits(p);
  p.wide_pairs = shape.vectors ? INFINITY : tuning::wide_pass_seconds / shape.seconds_per_pair();
  p.most_unpredicted = (3 * p.sources + (cpu ? 0 : 100'000)) / p.wanted_neighbours;

  const int useful_groups = 1 + p.stars / (shape.vectors ? 128 : shape.warps() + 1);
  advance_groups = shape.resident ? std::min(device.own_compute_units(), useful_groups) : 1;
  p.work_groups = shape.resident && !shape.vectors ? advance_groups : 8 * shape.compute_units;
  // A work-group that has few jobs leaves the device little to wait for at the end, but each costs a launch
  // some time.
  const int wide_groups = p.limits[shared::wide_pass].wanted_jobs / wide_shape.warps() *
                          (has_tree() ? 1 : std::clamp(p.stars / 32768, 1, 16));
  const bool has_wide_blocks =
      shape.nvidia && shape.sum.neighbours && n >= tuning::least_stars_for_wide_blocks;
  p.wide_block = has_wide_blocks ? tuning::wide_block : INT_MAX;
  near_groups = has_wide_blocks ? shape.compute_units * 16 : 0;
  spread_groups = !shape.resident ? p.work_groups : pairs > p.wide_pairs ? wide_groups : 0;

  const double near_pair =
      KernelShape(device, {.order = 6}).seconds_per_pair() * tuning::near_pair_cost.on(cpu);
  p.costs = {.block = tuning::block_seconds.on(cpu),
             .step = near_pair * (16 + (shape.sum.neighbours ? p.wanted_neighbours : 0)),
             .pair = shape.seconds_per_pair()};
  p.least_tree_targets = INT_MAX;
  if (has_tree()) {
    p.costs.tree = Tree::seconds_to_build(shape, p.sources);
    p.costs.tree_target = Tree::seconds_per_target(shape, p.sources, p.opening_angle);
    const double direct = p.costs.pair * p.sources, gain = direct - p.costs.tree_target;
    // A user who asks for the tree gets it for the largest passes, even if it does not pay.
    const double most = method == FarMethod::tree ? std::max(p.sources / 16, 1) : p.stars + 1;
    p.least_tree_targets = static_cast<int>(std::clamp(gain > 0 ? p.costs.tree / gain : most, 1.0, most));
  }
  // A check is a sum of the potentials, and a trip to the host with every star.
  const double check = 2e-4 + tuning::check_seconds_per_star * (field ? 2 : 1) * n +
                       Potentials::seconds(device, method, p.sources, n);
  p.work_between_checks = tuning::work_between_checks * check;
}

void StepDesign::set_limits(shared::Parameters& p) const {
  p.limits[shared::narrow_pass] = shape.limits(p.sources, p.stars);
  p.limits[shared::wide_pass] = wide_shape.limits(p.sources, p.stars);
  if (has_tree()) p.limits[shared::tree_pass] = tree_shape.limits(p.sources, p.stars);
}

Defines StepDesign::defines(const KernelShape& program, bool tides) const {
  Defines defines = program.defines();
  defines.insert({{"ORDER", order},
                  {"SUBSYSTEMS", subsystems},
                  {"TIDES", subsystems && tides},
                  {"CONTACTS", contacts},
                  {"DISRUPTIONS", contacts && rules_.relativity.disruptions},
                  {"ENCOUNTERS", parameters_.encounter_distance > 0},
                  {"RELATIVITY", relativity},
                  {"BODY_SOURCES", body_sources},
                  {"INDEXED_SOURCES", indexed_sources},
                  {"FIELD", field},
                  {"CHANGING_FIELD", changing_field},
                  {"TABLE_FIELD", table_slots > 0},
                  {"GUIDED", guided},
                  {"FIELD_IS_FAR", field_is_far},
                  {"MOST_NEIGHBOURS", shape.sum.neighbours ? shared::most_neighbours : 1},
                  {"NEAR_GRAIN", shape.vectors ? 16 : shape.warps()},
                  {"STAR_GRAIN", shape.vectors ? 256 : shape.group_size},
                  {"PREDICT_GRAIN", shape.vectors ? 512 : 128},
                  {"SUM_GRAIN", shape.vectors ? 512 : 1}});
  return defines;
}

SubsystemRules StepDesign::rules(double factor) const {
  SubsystemRules rules = rules_;
  rules.followed = followed_;
  if (factor < 1) rules.usual.regularised_step = std::min(rules.usual.regularised_step, 1e-13);
  rules.negligible_energy *= factor;
  return rules;
}

shared::Parameters StepDesign::parameters(double factor) const {
  shared::Parameters p = parameters_;
  p.eta *= factor;
  p.far_eta *= factor;
  p.opening_angle *= std::sqrt(factor);
  p.short_step *= factor;
  p.kick_arc *= factor;
  p.passage_step *= factor;
  p.leapfrog_level = -std::ilogb(factor);
  return p;
}

}  // namespace tucana
