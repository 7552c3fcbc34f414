#include "subsystems/subsystem_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/parallel_for.hpp"

namespace tucana {
namespace {

/// The least number of subsystems that repays the start of a thread.
constexpr std::size_t subsystems_worth_a_thread = 1024;

auto entries_of(auto& subsystems) {
  std::vector<decltype(&*subsystems.begin())> entries;
  entries.reserve(subsystems.size());
  for (auto& entry : subsystems) entries.push_back(&entry);
  return entries;
}

bool has_caught_up(const Subsystem& subsystem, Instant now, const shared::SubsystemRecord& record) {
  using std::ranges::equal;
  const shared::SubsystemRecord& own = subsystem.record;
  return subsystem.time.sync_time == now.sync_time && subsystem.time.since_sync == now.since_sync &&
         own.time == now.since_sync && own.wake == record.wake && own.pair.steps == record.pair.steps &&
         equal(own.e, record.e) && equal(own.j, record.j) && equal(own.de, record.de) &&
         equal(own.dj, record.dj) && equal(own.tide, record.tide) && equal(own.impulse, record.impulse);
}

}  // namespace

SubsystemTable::SubsystemTable(const StarTable& stars, bool with_radii, double softening)
    : masses_(stars.mass),
      radii_(with_radii ? stars.radius : std::vector<double>(stars.size())),
      merged_into_(stars.size()),
      softening_(softening),
      numbers_(stars.size(), -1),
      first_stars_(stars.size()) {
  std::iota(merged_into_.begin(), merged_into_.end(), 0);
}

int SubsystemTable::merged_into(int star) const {
  while (star != escaped && is_gone(star)) star = merged_into_[star];
  return star;
}

std::vector<std::size_t> SubsystemTable::present() const {
  std::vector<std::size_t> rows;
  rows.reserve(present_count());
  for (int star = 0; star < std::ssize(merged_into_); ++star) {
    if (!is_gone(star)) rows.push_back(star);
  }
  return rows;
}

Loss SubsystemTable::loss() const {
  Loss sum = loss_;
  for (const auto& [number, subsystem] : subsystems_) sum = sum + subsystem->loss;
  return sum;
}

void SubsystemTable::add(int number, Subsystem subsystem) {
  for (const int star : subsystem.rows()) {
    numbers_[star] = number;
    first_stars_[star] = subsystem.first_star();
  }
  // The taken and the free numbers together run from 0 without a gap. A saved table lists only the taken.
  for (auto gap = static_cast<int>(subsystems_.size() + free_numbers_.size()); gap < number; ++gap)
    free_numbers_.insert(gap);
  free_numbers_.erase(number);
  subsystems_.insert_or_assign(subsystems_.end(), number,
                               std::make_shared<const Subsystem>(std::move(subsystem)));
}

void SubsystemTable::renew_where(const std::function<bool(int, const Subsystem&)>& is_stale,
                                 const std::function<void(int, Subsystem&)>& renew) {
  const auto entries = entries_of(subsystems_);
  const auto renew_entry = [&](std::size_t k) {
    auto& [number, subsystem] = *entries[k];
    if (!is_stale(number, *subsystem)) return;
    auto copy = std::make_shared<Subsystem>(*subsystem);
    renew(number, *copy);
    subsystem = std::move(copy);
  };
  parallel_for(entries.size(), renew_entry, subsystems_worth_a_thread);
}

void SubsystemTable::replace(const std::vector<Node>& nodes, const InterruptResult& result) {
  const auto release = [this](int star) {
    const int number = std::exchange(numbers_[star], -1);
    if (subsystems_.erase(number) > 0) free_numbers_.insert(number);
  };
  for (const Merger& merger : result.mergers) {
    masses_[merger.product.star] = merger.product.mass;
    radii_[merger.product.star] = merger.product.radius;
    merged_into_[merger.stars[1].star] = merger.product.star;
  }
  for (const int star : result.gone) {
    release(star);
    binaries.forget(star);
    masses_[star] = radii_[star] = 0;
    if (!is_gone(star)) merged_into_[star] = escaped;
  }
  gone_ += result.gone.size();
  book(result.loss);
  for (const Node& node : nodes) {
    if (!node.changed) continue;
    std::ranges::for_each(node.subsystem.rows(), release);
    book(node.subsystem.loss);
  }
  for (const Node& node : nodes) {
    if (!node.changed || node.subsystem.is_star()) continue;
    // The least number that is free keeps the records about as many as the subsystems.
    const int number = free_numbers_.empty() ? record_count() : *free_numbers_.begin();
    Subsystem subsystem = node.subsystem;
    subsystem.loss = {};
    add(number, std::move(subsystem));
  }
}

std::vector<shared::Link> SubsystemTable::links(const Subsystem& subsystem) const {
  const std::vector<int> rows = subsystem.rows();
  std::vector<shared::Link> links;
  links.reserve(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    links.push_back({.subsystem = k == 0 ? number_of(rows[0]) : -1,
                     .next_member = k + 1 < rows.size() ? rows[k + 1] : -1,
                     .steps_to_interrupt = shared::first_steps_to_interrupt});
  }
  return links;
}

void SubsystemTable::catch_up(Instant now, std::span<const shared::SubsystemRecord> records,
                              const SubsystemRules& rules) {
  const auto is_behind = [&](int number, const Subsystem& subsystem) {
    return !has_caught_up(subsystem, now, records[number]);
  };
  renew_where(is_behind, [&](int number, Subsystem& subsystem) {
    const shared::SubsystemRecord& record = records[number];
    subsystem.catch_up(now, tides_in(record), rules);
    std::ranges::copy(record.de, subsystem.record.de);
    std::ranges::copy(record.dj, subsystem.record.dj);
    std::ranges::copy(record.tide, subsystem.record.tide);
    subsystem.record.time = now.since_sync;
    subsystem.record.wake = record.wake;
  });
}

std::vector<Event> SubsystemTable::note_perturbed_pairs(double time) {
  std::vector<Event> events;
  for (const auto& [number, subsystem] : subsystems_) {
    if (subsystem->record.pair.steps > 0 && !subsystem->is_isolated())
      binaries.note(bound_pair_of(subsystem->hierarchy), time, events);
  }
  return events;
}

void SubsystemTable::resolve(StarTable& stars) const {
  const auto entries = entries_of(subsystems_);
  const auto place_members = [&](std::size_t k) {
    const Subsystem& subsystem = *entries[k]->second;
    const Vec3 position = stars.position[subsystem.first_star()],
               velocity = stars.velocity[subsystem.first_star()];
    for (const Member& member : subsystem.stars()) {
      stars.position[member.star] = position + member.position;
      stars.velocity[member.star] = velocity + member.velocity;
    }
  };
  parallel_for(entries.size(), place_members, subsystems_worth_a_thread);
}

StarTable SubsystemTable::as_bodies(const StarTable& stars) const {
  std::vector<double> masses = masses_;
  for (std::size_t i = 0; i < masses.size(); ++i) masses[i] = numbers_[i] < 0 ? masses[i] : 0;
  for (const auto& [number, subsystem] : subsystems_)
    masses[subsystem->first_star()] = subsystem->hierarchy.mass;
  std::vector<std::size_t> rows;
  rows.reserve(masses.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    if (masses[i] != 0) rows.push_back(i);
  }
  return {.id = {rows.begin(), rows.end()},
          .mass = select<double>(masses, rows),
          .position = select<Vec3>(stars.position, rows),
          .velocity = select<Vec3>(stars.velocity, rows)};
}

double SubsystemTable::energy() const { return sum_over_subsystems(&Subsystem::energy); }

double SubsystemTable::sum_over_subsystems(const std::function<double(const Subsystem&)>& term) const {
  const auto entries = entries_of(subsystems_);
  return parallel_sum(entries.size(), [&](std::size_t k) { return term(*entries[k]->second); });
}

Neighbourhood make_neighbourhood(const SubsystemTable& table, const std::vector<Member>& stars, Instant now,
                                 double longest_step) {
  const Member& focus = stars.front();
  Neighbourhood neighbourhood{
      .now = now, .longest_step = longest_step, .origin = focus.position, .all_stars = table.present_count()};
  neighbourhood.nodes.reserve(stars.size());
  for (const Member& star : stars) {
    Node node{.subsystem = {now, table.single(star.star)},
              .position = star.position - focus.position,
              .velocity = star.velocity - focus.velocity,
              .concerned = &star == &focus};
    if (const int number = table.number_of(star.star); number >= 0) {
      const Subsystem& subsystem = *table.subsystems().at(number);
      if (subsystem.first_star() == star.star) {
        node.subsystem = subsystem;
      } else if (std::ranges::count(stars, subsystem.first_star(), &Member::star) > 0) {
        continue;
      } else {
        node.passive = true;
      }
    }
    neighbourhood.nodes.push_back(std::move(node));
  }
  return neighbourhood;
}

}  // namespace tucana
