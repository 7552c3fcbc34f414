#include "integrate/step_buffers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/median.hpp"

namespace tucana {
namespace {

using shared::last_level;

constexpr std::size_t doubles_per_motion = sizeof(shared::StoredMotion) / sizeof(double);
constexpr std::size_t doubles_per_far_force = offsetof(shared::FarForce, step_exponent) / sizeof(double);

void require(bool holds, std::string_view what) {
  if (!holds) throw InputError("the saved state is not valid: {} are out of range", what);
}

bool all_within(const std::vector<std::int32_t>& values, std::int64_t least, std::int64_t greatest) {
  return std::ranges::all_of(values, [&](std::int32_t value) { return least <= value && value <= greatest; });
}

}  // namespace

StepBuffers::StepBuffers(Device& owner, const StepDesign& design) : device(owner) {
  const shared::Parameters p = design.parameters(1);
  const PairSum& sum = design.shape.sum;
  const std::size_t n = p.stars;
  wanted_neighbours = p.wanted_neighbours;
  list_capacity = p.list_capacity;
  clock.resize(1);
  counters.resize(1);
  motion.resize(n);
  order.resize(n);
  shortest_step.resize(n);
  outcomes.resize(n);
  sources.resize(design.shape.source_bytes(n));
  partials.resize(sum.scalar_bytes() * sum.terms() * std::max(p.narrow.most_partials, p.wide.most_partials));
  if (!sum.neighbours) return;
  predictions.resize(n + 1);  // a vector load may reach past the last
  far.resize(n);
  neighbours.resize(n * list_capacity);
  targets.resize(2 * n);
  searches.resize(2 * n);
  found_counts.resize(p.wide.most_targets);
  found_members.resize(p.wide.most_targets * list_capacity);
}

void StepBuffers::start(const Particles& stars, double time, double era) {
  Clock& now = host_clock();
  now = {.era = era,
         .origin = time,
         .steps = now.steps,
         .far_steps = now.far_steps,
         .blocks = now.blocks,
         .next_kind = shared::first_forces,
         .at_or_below = {static_cast<int>(stars.size())}};
  clock.upload();

  std::vector<StoredMotion> motions(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i], v = stars.velocity[i];
    motions[i] = {.x = {x.x, x.y, x.z}, .v = {v.x, v.y, v.z}, .mass = stars.mass[i]};
  }
  motion.write(motions);
  std::vector<int> every_star(stars.size());
  std::iota(every_star.begin(), every_star.end(), 0);
  order.write(every_star);
  forget_shortest_steps();

  std::vector<FarForce> forces;
  if (far.size() > 0) {
    const double speed = median_distance(stars.velocity, {});
    const std::vector<double> radii = guess_neighbour_radii(stars.position, wanted_neighbours);
    for (std::size_t i = 0; i < radii.size(); ++i) {
      const double crossing = radii[i] / std::hypot(speed, norm(stars.velocity[i]));
      forces.push_back(
          {.radius = radii[i], .look_ahead = std::min(crossing, era) / 4, .step_exponent = std::ilogb(era)});
    }
  }
  write_far_forces(forces);
}

void StepBuffers::forget_shortest_steps() {
  shortest_step.write(std::vector<int>(shortest_step.size(), std::ilogb(host_clock().era)));
}

/// And the counters, which between blocks hold nothing but how many far steps are on each level.
void StepBuffers::write_far_forces(const std::vector<FarForce>& forces) {
  Counters counts{};
  for (const FarForce& force : forces)
    counts.far_population[std::ilogb(host_clock().era) - force.step_exponent] += 1;
  counters.write({&counts, 1});
  far.write(forces);
}

void StepBuffers::save(State& state) {
  const Clock& now = host_clock();
  const std::size_t n = motion.size();
  auto& arrays = state.arrays;
  arrays["clock_times"] = std::vector{now.era, now.origin, now.work};
  arrays["clock_counts"] =
      std::vector<std::int64_t>{now.eras, now.tick, now.steps, now.far_steps, now.blocks, now.next_kind};
  arrays["shortest_steps"] = shortest_step.read();

  std::vector<double> motions(n * doubles_per_motion);
  std::memcpy(motions.data(), motion.map(motion.all()).data(), n * sizeof(StoredMotion));
  arrays["motions"] = std::move(motions);

  const std::vector<int> stars = order.read();
  std::vector<std::int32_t> levels(n);
  for (int level = 0; level <= now.deepest_level; ++level) {
    for (int slot = 0; slot < now.at_or_below[level]; ++slot) levels[stars[slot]] = level;
  }
  arrays["levels"] = std::move(levels);
  if (far.size() == 0) return;

  const std::vector<FarForce> forces = far.read();
  std::vector<double> far_forces(n * doubles_per_far_force);
  std::vector<std::int32_t> exponents, counts, members;
  for (std::size_t i = 0; i < n; ++i) {
    std::memcpy(&far_forces[i * doubles_per_far_force], &forces[i], doubles_per_far_force * sizeof(double));
    exponents.push_back(forces[i].step_exponent);
    counts.push_back(forces[i].neighbours);
  }
  members.reserve(std::reduce(counts.begin(), counts.end(), std::size_t{0}));
  // In slices, so that the host never holds the lists' unused room.
  constexpr std::size_t slice = 16384;
  for (std::size_t first = 0; first < n; first += slice) {
    const std::size_t count = std::min(slice, n - first);
    const std::vector<int> lists = neighbours.read({first * list_capacity, count * list_capacity});
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(&lists[i * list_capacity], counts[first + i], std::back_inserter(members));
    }
  }
  arrays["far_forces"] = std::move(far_forces);
  arrays["far_step_exponents"] = std::move(exponents);
  arrays["neighbour_counts"] = std::move(counts);
  arrays["neighbours"] = std::move(members);
}

void StepBuffers::restore(const State& state) {
  const std::size_t n = motion.size();
  const auto& times = state.get<double>("clock_times", 3);
  const auto& counts = state.get<std::int64_t>("clock_counts", 6);
  const auto& levels = state.get<std::int32_t>("levels", n);
  require(times[0] > 0 && std::isfinite(times[0]) && counts[1] >= 0 && counts[1] < (1LL << last_level) &&
              counts[5] >= 0 && counts[5] <= shared::ordinary_block,
          "the clock's values");
  require(all_within(levels, 0, last_level), "the levels");
  Clock& now = host_clock();
  now = {.era = times[0],
         .origin = times[1],
         .eras = counts[0],
         .tick = counts[1],
         .steps = counts[2],
         .far_steps = counts[3],
         .blocks = counts[4],
         .work = times[2],
         .next_kind = static_cast<int>(counts[5]),
         .deepest_level = std::ranges::max(levels)};
  for (const int level : levels) now.at_or_below[level] += 1;
  for (int level = last_level; level > 0; --level) now.at_or_below[level - 1] += now.at_or_below[level];
  clock.upload();

  std::vector<int> stars(n);
  std::iota(stars.begin(), stars.end(), 0);
  std::ranges::stable_sort(stars, std::greater(), [&](int star) { return levels[star]; });
  order.write(stars);
  shortest_step.write(state.get<std::int32_t>("shortest_steps", n));
  std::memcpy(motion.map(motion.all()).data(), state.get<double>("motions", n * doubles_per_motion).data(),
              n * sizeof(StoredMotion));

  std::vector<FarForce> forces(far.size());
  if (far.size() > 0) {
    const auto& far_forces = state.get<double>("far_forces", n * doubles_per_far_force);
    const auto& exponents = state.get<std::int32_t>("far_step_exponents", n);
    const auto& lengths = state.get<std::int32_t>("neighbour_counts", n);
    require(all_within(lengths, 0, static_cast<int>(list_capacity)), "the neighbour counts");
    const auto& members =
        state.get<std::int32_t>("neighbours", std::reduce(lengths.begin(), lengths.end(), std::size_t{0}));
    require(all_within(members, 0, std::ssize(levels) - 1), "the neighbours");
    const auto lists = neighbours.map(neighbours.all());
    auto member = members.begin();
    for (std::size_t i = 0; i < n; member += lengths[i++]) {
      const std::int64_t far_level = std::int64_t{std::ilogb(now.era)} - exponents[i];
      require(far_level >= 0 && far_level <= levels[i], "the far steps");
      std::memcpy(&forces[i], &far_forces[i * doubles_per_far_force], doubles_per_far_force * sizeof(double));
      forces[i].step_exponent = exponents[i];
      forces[i].neighbours = lengths[i];
      std::copy_n(member, lengths[i], &lists[i * list_capacity]);
    }
  }
  write_far_forces(forces);
}

}  // namespace tucana
