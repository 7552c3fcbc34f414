// The buffers in a checkpoint.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/step_buffers.hpp"

namespace tucana {
namespace {

using shared::last_level;

constexpr std::size_t doubles_per_motion = sizeof(shared::StoredMotion) / sizeof(double);
constexpr std::size_t doubles_per_far_force = offsetof(shared::FarForce, step_exponent) / sizeof(double);

constexpr std::size_t doubles_per_work = offsetof(shared::TidalWork, sampled) / sizeof(double);
constexpr std::size_t doubles_per_record = offsetof(shared::SubsystemRecord, leader) / sizeof(double);

void require(bool holds, std::string_view what) {
  if (!holds) throw InputError("the saved state is not valid: {} are out of range", what);
}

bool all_within(const std::vector<std::int32_t>& values, std::int64_t least, std::int64_t greatest) {
  return std::ranges::all_of(values, [&](std::int32_t value) { return least <= value && value <= greatest; });
}

}  // namespace

void StepBuffers::save(State& state) {
  const Clock& now = host_clock();
  const std::size_t n = motion.size();
  auto& arrays = state.arrays;
  arrays["clock_times"] = std::vector{now.longest_step, now.origin, now.work};
  arrays["clock_counts"] =
      std::vector<std::int64_t>{now.longest_steps, now.tick,    now.steps,      now.far_steps,
                                now.blocks,        now.started, now.recomputes, now.far_step_for_all};
  arrays["shortest_steps"] = shortest_step.read();

  std::vector<double> motions(n * doubles_per_motion);
  std::memcpy(motions.data(), motion.map(motion.all()).data(), n * sizeof(StoredMotion));
  arrays["motions"] = std::move(motions);
  if (tidal_work.size() > 0) {
    const std::vector<TidalWork> all = tidal_work.read();
    std::vector<double> work(n * doubles_per_work);
    for (std::size_t i = 0; i < n; ++i)
      std::memcpy(&work[i * doubles_per_work], &all[i], doubles_per_work * sizeof(double));
    arrays["tidal_work"] = std::move(work);
  }

  const std::vector<int> stars = stars_from_level(0);
  std::vector<std::int32_t> levels(n, off_the_clock);
  for (int level = 0; level <= now.deepest_level; ++level) {
    for (int active_index = 0; active_index < now.at_or_below[level]; ++active_index)
      levels[stars[active_index]] = level;
  }
  arrays["levels"] = std::move(levels);

  std::vector<std::int32_t> chains, refused_levels;
  const std::vector<SubsystemRecord> records = read_records(subsystems);
  std::vector<double> numbers(records.size() * doubles_per_record);
  for (const Link& link : links.read()) {
    chains.insert(chains.end(), {link.subsystem, link.next_member, link.steps_to_interrupt});
    refused_levels.push_back(link.refused_level);
    if (link.subsystem < 0) continue;
    std::memcpy(&numbers[link.subsystem * doubles_per_record], &records[link.subsystem],
                doubles_per_record * sizeof(double));
  }
  arrays["group_links"] = std::move(chains);
  arrays["vain_levels"] = std::move(refused_levels);
  arrays["group_records"] = std::move(numbers);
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

void StepBuffers::restore(const State& state, const SubsystemTable& table) {
  const std::size_t n = motion.size();
  const auto& times = state.get<double>("clock_times", 3);
  const auto& counts = state.get<std::int64_t>("clock_counts", 8);
  const auto& levels = state.get<std::int32_t>("levels", n);
  require(times[0] > 0 && std::isfinite(times[0]) && counts[1] >= 0 && counts[1] < (1LL << last_level) &&
              counts[6] >= 0 && counts[6] <= 2,
          "the clock's values");
  require(all_within(levels, off_the_clock, last_level), "the levels");
  Clock& now = host_clock();
  now = {.longest_step = times[0],
         .origin = times[1],
         .longest_steps = counts[0],
         .tick = counts[1],
         .steps = counts[2],
         .far_steps = counts[3],
         .blocks = counts[4],
         .work = times[2],
         .started = counts[5] != 0 ? 1 : 0,
         .recomputes = static_cast<int>(counts[6]),
         .far_step_for_all = counts[7] != 0 ? 1 : 0};

  const auto& chains = state.get<std::int32_t>("group_links", 3 * n);
  const auto& numbers = state.get<double>("group_records");
  std::vector<SubsystemRecord> records(numbers.size() / doubles_per_record);
  const auto refused_levels = state.get_or<std::int32_t>("vain_levels", n, 0);
  std::vector<Link> all_links(n);
  for (std::size_t i = 0; i < n; ++i) {
    const Link link = all_links[i] = {.subsystem = chains[3 * i],
                                      .next_member = chains[3 * i + 1],
                                      .steps_to_interrupt = static_cast<short>(chains[3 * i + 2]),
                                      .refused_level = static_cast<short>(refused_levels[i])};
    require(link.subsystem < std::ssize(records) && link.next_member < std::ssize(levels), "the groups");
    if (link.subsystem < 0) continue;
    std::memcpy(&records[link.subsystem], &numbers[link.subsystem * doubles_per_record],
                doubles_per_record * sizeof(double));
    records[link.subsystem].leader = static_cast<int>(i);
  }
  links.write(all_links);
  make_room(static_cast<int>(records.size()));
  subsystems.write(records);
  shortest_step.write(state.get<std::int32_t>("shortest_steps", n));
  std::memcpy(motion.map(motion.all()).data(), state.get<double>("motions", n * doubles_per_motion).data(),
              n * sizeof(StoredMotion));

  index_sources(table);
  write_radii(table);
  if (tidal_work.size() > 0) {
    const auto& saved = state.get<double>("tidal_work", n * doubles_per_work);
    std::vector<TidalWork> work(n);
    for (std::size_t i = 0; i < n; ++i)
      std::memcpy(&work[i], &saved[i * doubles_per_work], doubles_per_work * sizeof(double));
    tidal_work.write(work);
  }

  std::vector<FarForce> forces(far.size());
  if (far.size() > 0) {
    const auto& far_forces = state.get<double>("far_forces", n * doubles_per_far_force);
    const auto& exponents = state.get<std::int32_t>("far_step_exponents", n);
    const auto& lengths = state.get<std::int32_t>("neighbour_counts", n);
    require(all_within(lengths, 0, shared::most_neighbours), "the neighbour counts");
    // The checkpoint may come from a release with longer lists.
    if (std::cmp_greater(std::ranges::max(lengths), list_capacity)) size_lists(shared::most_neighbours);
    const auto& members =
        state.get<std::int32_t>("neighbours", std::reduce(lengths.begin(), lengths.end(), std::size_t{0}));
    require(all_within(members, 0, std::ssize(levels) - 1), "the neighbours");
    const auto lists = neighbours.map(neighbours.all());
    auto member = members.begin();
    for (std::size_t i = 0; i < n; member += lengths[i++]) {
      const std::int64_t far_level = std::int64_t{std::ilogb(now.longest_step)} - exponents[i];
      require(levels[i] == off_the_clock || (far_level >= 0 && far_level <= levels[i]), "the far steps");
      std::memcpy(&forces[i], &far_forces[i * doubles_per_far_force], doubles_per_far_force * sizeof(double));
      forces[i].step_exponent = exponents[i];
      forces[i].neighbours = lengths[i];
      std::copy_n(member, lengths[i], &lists[i * list_capacity]);
    }
  }
  write_levels(levels, forces);
}

}  // namespace tucana
