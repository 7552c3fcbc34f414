// The step buffers in a saved state.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/step_buffers.hpp"

namespace tucana {
namespace {

using shared::FarForce;
using shared::last_level;
using shared::Link;
using shared::StoredMotion;
using shared::TidalWork;

void transfer_clock(auto file, auto& clock) {
  file("longest_step", clock.longest_step);
  file("origin", clock.origin);
  file("longest_steps", clock.longest_steps);
  file("tick", clock.tick);
  file("steps", clock.steps);
  file("far_steps", clock.far_steps);
  file("blocks", clock.blocks);
  file("work", clock.work);
  file("started", clock.started);
  file("recomputes", clock.recomputes);
  file("far_step_for_all", clock.far_step_for_all);
}

void transfer_motions(auto file, std::span<StoredMotion> motions) {
  file.column("position", motions, &StoredMotion::x);
  file.column("velocity", motions, &StoredMotion::v);
  file.column("acceleration", motions, &StoredMotion::a);
  file.column("jerk", motions, &StoredMotion::j);
  file.column("snap", motions, &StoredMotion::s);
  file.column("crackle", motions, &StoredMotion::c);
  file.column("mass", motions, &StoredMotion::mass);
  file.column("time", motions, &StoredMotion::time);
}

void transfer_links(auto file, auto& links) {
  file.column("subsystem", links, &Link::subsystem);
  file.column("next_member", links, &Link::next_member);
  file.column("steps_to_interrupt", links, &Link::steps_to_interrupt);
  file.column("refused_level", links, &Link::refused_level);
}

void transfer_impulses(auto file, auto& impulses) {
  file.column("dv", impulses, &shared::Impulse::dv);
  file.column("moment", impulses, &shared::Impulse::moment);
}

void transfer_tidal_work(auto file, auto& work) {
  file.column("done", work, &TidalWork::done);
  file.column("rate", work, &TidalWork::rate);
  file.column("change", work, &TidalWork::change);
  file.column("time", work, &TidalWork::time);
}

void transfer_relativistic_work(auto file, auto& work) {
  file.column("done", work, &shared::RelativisticWork::done);
  file.column("rate", work, &shared::RelativisticWork::rate);
  file.column("change", work, &shared::RelativisticWork::change);
}

void transfer_far_forces(auto file, auto& forces) {
  file.column("acceleration", forces, &FarForce::a);
  file.column("jerk", forces, &FarForce::j);
  file.column("snap", forces, &FarForce::s);
  file.column("deferred", forces, &FarForce::deferred);
  file.column("velocity", forces, &FarForce::v);
  file.column("time", forces, &FarForce::time);
  file.column("deferred_time", forces, &FarForce::deferred_time);
  file.column("radius", forces, &FarForce::radius);
  file.column("look_ahead", forces, &FarForce::look_ahead);
  file.column("step_exponent", forces, &FarForce::step_exponent);
  file.column("neighbour_count", forces, &FarForce::neighbours);
}

bool all_within(const std::vector<int>& values, std::int64_t least, std::int64_t greatest) {
  return std::ranges::all_of(values, [&](int value) { return least <= value && value <= greatest; });
}

/// Each longest step takes a block at least. A later time is forged, and the guiding centre would take
/// minutes to get there.
bool is_possible(const shared::Clock& clock) {
  const double time = instant_of(clock).sync_time;
  return clock.longest_step > 0 && std::isfinite(clock.longest_step) && clock.tick >= 0 &&
         clock.tick < (1LL << last_level) && clock.recomputes >= 0 && clock.recomputes <= 2 && time >= 0 &&
         time <= (static_cast<double>(clock.blocks) + 1) * clock.longest_step;
}

}  // namespace

void StepBuffers::save(const StateWriter& file) {
  const Clock& now = host_clock();
  const std::size_t n = motion.size();
  transfer_clock(file / "clock", now);
  transfer_motions(file / "motion", motion.map(motion.all()));
  file("shortest_steps", shortest_step.read());
  const std::vector<TidalWork> work = tidal_work.read();
  if (!work.empty()) transfer_tidal_work(file / "tidal_work", work);

  const std::vector<RelativisticWork> relativistic = relativistic_work.read();
  if (!relativistic.empty()) transfer_relativistic_work(file / "relativistic_work", relativistic);

  const std::vector<int> stars = stars_from_level(0);
  std::vector<int> levels(n, off_the_clock);
  for (int level = 0; level <= now.deepest_level; ++level) {
    for (int k = 0; k < now.at_or_below[level]; ++k) levels[stars[k]] = level;
  }
  file("levels", levels);

  const std::vector<Link> all_links = links.read();
  const std::vector<SubsystemRecord> all_records = read_records(subsystems);
  std::vector<SubsystemRecord> records(all_records.size());
  for (const Link& link : all_links) {
    if (link.subsystem >= 0) records[link.subsystem] = all_records[link.subsystem];
  }
  transfer_links(file / "links", all_links);
  transfer_records(file / "records", records);
  if (impulses.size() > 0) {
    const std::vector<Impulse> waiting = impulses.read({0, n});
    transfer_impulses(file / "impulses", waiting);
  }
  if (far.size() == 0) return;

  const std::vector<FarForce> forces = far.read();
  transfer_far_forces(file / "far_force", forces);
  std::vector<int> members;
  members.reserve(std::transform_reduce(forces.begin(), forces.end(), std::size_t{0}, std::plus(),
                                        std::mem_fn(&FarForce::neighbours)));
  // The lists are read in slices, so that the host never holds their unused room.
  constexpr std::size_t slice = 16384;
  for (std::size_t first = 0; first < n; first += slice) {
    const std::size_t count = std::min(slice, n - first);
    const std::vector<int> lists = neighbours.read({first * list_capacity, count * list_capacity});
    for (std::size_t i = 0; i < count; ++i) {
      const int* list = &lists[i * list_capacity];
      members.insert(members.end(), list, list + forces[first + i].neighbours);
    }
  }
  file.take("neighbours", std::move(members));
}

void StepBuffers::restore(const StateReader& file, const SubsystemTable& table) {
  const std::size_t n = motion.size();
  Clock& now = host_clock() = {};
  transfer_clock(file / "clock", now);
  require_saved(is_possible(now), "the clock's values");
  std::vector<int> levels(n), exponents(n);
  file.column("levels", levels);
  require_saved(all_within(levels, off_the_clock, last_level), "the levels");
  file.column("shortest_steps", exponents);
  shortest_step.write(exponents);
  transfer_motions(file / "motion", motion.map(motion.all()));

  std::vector<Link> all_links(n);
  std::vector<SubsystemRecord> records;
  transfer_links(file / "links", all_links);
  transfer_records(file / "records", records);
  for (int star = 0; star < std::ssize(all_links); ++star) {
    const Link& link = all_links[star];
    require_saved(link.subsystem < std::ssize(records) && link.next_member < std::ssize(levels), "the links");
    if (link.subsystem < 0) continue;
    const auto subsystem = table.subsystems().find(link.subsystem);
    require_saved(subsystem != table.subsystems().end(), "the links");
    records[link.subsystem].first_star = star;
    records[link.subsystem].nested = subsystem->second->record.nested;
    records[link.subsystem].radius = subsystem->second->hierarchy.radius;
  }
  links.write(all_links);
  make_room(static_cast<int>(records.size()));
  subsystems.write(records);
  index_sources(table);
  write_reaches(table, records);
  if (file.has("impulses/dv")) {
    std::vector<Impulse> waiting(n);
    transfer_impulses(file / "impulses", waiting);
    make_room_for_tides();
    impulses.write(waiting);
  }

  std::vector<TidalWork> work(tidal_work.size());
  if (!work.empty()) transfer_tidal_work(file / "tidal_work", work);
  tidal_work.write(work);
  // Format 1 had no post-Newtonian terms on the block clock.
  std::vector<RelativisticWork> relativistic(relativistic_work.size());
  if (file.has("relativistic_work/done"))
    transfer_relativistic_work(file / "relativistic_work", relativistic);
  relativistic_work.write(relativistic);

  std::vector<FarForce> forces(far.size());
  if (!forces.empty()) {
    transfer_far_forces(file / "far_force", forces);
    for (std::size_t i = 0; i < n; ++i) {
      const std::int64_t far_level = std::int64_t{std::ilogb(now.longest_step)} - forces[i].step_exponent;
      require_saved(levels[i] == off_the_clock || (far_level >= 0 && far_level <= levels[i]),
                    "the far steps");
    }
    restore_lists(file.get<std::vector<int>>("far_force/neighbour_count"),
                  file.get<std::vector<int>>("neighbours"));
  }
  write_levels(levels, forces);
}

void StepBuffers::restore_lists(const std::vector<int>& counts, const std::vector<int>& members) {
  require_saved(all_within(counts, 0, shared::most_neighbours) &&
                    std::reduce(counts.begin(), counts.end(), std::size_t{0}) == members.size() &&
                    all_within(members, 0, std::ssize(counts) - 1),
                "the neighbour lists");
  // The state may come from a device that keeps longer lists.
  if (std::cmp_greater(std::ranges::max(counts), list_capacity)) size_lists(shared::most_neighbours);
  const auto lists = neighbours.map(neighbours.all());
  auto member = members.begin();
  for (std::size_t i = 0; i < counts.size(); member += counts[i++])
    std::copy_n(member, counts[i], &lists[i * list_capacity]);
}

}  // namespace tucana
