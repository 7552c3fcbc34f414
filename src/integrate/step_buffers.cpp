#include "integrate/step_buffers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/median.hpp"
#include "integrate/neighbour_guess.hpp"

namespace tucana {

StepBuffers::StepBuffers(Device& owner, const StepDesign& design) : device(owner) {
  const shared::Parameters p = design.parameters(1);
  const PairSum& sum = design.shape.sum;
  const std::size_t n = p.stars;
  wanted_neighbours = p.wanted_neighbours;
  clock.resize(1);
  counters.resize(1);
  motion.resize(n);
  order.resize(n);
  shortest_step.resize(n);
  outcomes.resize(n);
  sources.resize(design.shape.source_bytes(n));
  partials.resize(sum.scalar_bytes() * sum.terms() * std::max(p.narrow.most_partials, p.wide.most_partials));
  links.resize(n);
  reviews.resize(n);
  if (!sum.neighbours) return;
  predictions.resize(n + 1);  // a vector load may reach past the last
  far.resize(n);
  targets.resize(2 * n);
  searches.resize(2 * n);
  found_counts.resize(p.wide.most_targets);
  size_lists(p.list_capacity);
}

void StepBuffers::size_lists(std::size_t capacity) {
  list_capacity = capacity;
  neighbours.resize(far.size() * capacity);
  found_members.resize(found_counts.size() * capacity);
}

void StepBuffers::start(const Particles& stars, const Roster& roster, double era) {
  Clock& now = host_clock();
  now = {
      .era = era, .origin = stars.time, .steps = now.steps, .far_steps = now.far_steps, .blocks = now.blocks};

  std::vector<StoredMotion> motions(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i], v = stars.velocity[i];
    motions[i] = {.x = {x.x, x.y, x.z}, .v = {v.x, v.y, v.z}, .mass = stars.mass[i]};
  }
  motion.write(motions);
  std::vector<int> levels(stars.size());
  std::vector<Link> all_links(stars.size(),
                              {.group = -1, .next_member = -1, .patience = shared::first_patience});
  std::vector<TightGroup> records(roster.record_count());
  for (const auto& [number, group] : roster.groups()) {
    const std::vector<int> rows = group.rows();
    const std::vector<Link> chain = roster.links(group);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      all_links[rows[k]] = chain[k];
      if (k > 0) levels[rows[k]] = off_the_clock;
    }
    records[number] = group.record;
  }
  links.write(all_links);
  make_room(roster.record_count());
  groups.write(records);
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
  write_levels(levels, forces);
}

void StepBuffers::forget_shortest_steps() {
  shortest_step.write(std::vector<int>(shortest_step.size(), std::ilogb(host_clock().era)));
}

/// And the counters, which between blocks hold nothing but how many far steps are on each level.
void StepBuffers::write_levels(const std::vector<int>& levels, const std::vector<FarForce>& forces) {
  std::vector<int> stars(levels.size());
  std::iota(stars.begin(), stars.end(), 0);
  followers_ = 0;
  host_clock().at_or_below[0] = static_cast<int>(stars.size());
  write_order(stars, levels, 0);

  Counters counts{};
  for (std::size_t star = 0; star < forces.size(); ++star) {
    if (levels[star] == off_the_clock) continue;
    counts.far_population[std::ilogb(host_clock().era) - forces[star].step_exponent] += 1;
  }
  counters.write({&counts, 1});
  far.write(forces);
}

/// Replaces the stars from level `top` down by `stars`, on `levels`. The order ends where it did, so that the
/// stars on higher levels keep their places.
void StepBuffers::write_order(std::span<const int> stars, std::span<const int> levels, int top) {
  Clock& now = host_clock();
  std::array<int, shared::level_count + 1> below{};
  for (const int level : levels) below[level + 1] += 1;
  below[0] = 0;  // off the clock
  // Now below[level + 1] becomes the number on this level or a deeper one.
  for (int level = shared::level_count - 1; level > 0; --level) below[level] += below[level + 1];
  const int joined = below[1] - now.at_or_below[top];
  now.deepest_level = 0;
  for (int level = 0; level < shared::level_count; ++level) {
    now.at_or_below[level] = level < top ? now.at_or_below[level] + joined : below[level + 1];
    if (now.at_or_below[level] > 0) now.deepest_level = level;
  }
  followers_ -= joined;

  std::vector<int> sorted(below[1]);
  for (std::size_t k = 0; k < stars.size(); ++k) {
    if (levels[k] != off_the_clock) sorted[--below[levels[k] + 1]] = stars[k];
  }
  order.write(sorted, followers_);
  clock.upload();
}

std::vector<int> StepBuffers::stars_from_level(int level) {
  return order.read(
      {static_cast<std::size_t>(followers_), static_cast<std::size_t>(host_clock().at_or_below[level])});
}

void StepBuffers::reorder(const std::map<int, int>& new_levels, int top) {
  const Clock& now = host_clock();
  if (new_levels.empty()) return clock.upload();
  std::vector<int> stars = stars_from_level(top);
  std::vector<int> levels(stars.size());
  for (int level = top; level <= now.deepest_level; ++level)
    std::fill_n(levels.begin(), now.at_or_below[level], level);
  std::map<int, int> missing = new_levels;
  for (std::size_t slot = 0; slot < stars.size(); ++slot) {
    if (const auto change = missing.extract(stars[slot])) levels[slot] = change.mapped();
  }
  for (const auto& [star, level] : missing) {
    stars.push_back(star);
    levels.push_back(level);
  }
  write_order(stars, levels, top);
}

void StepBuffers::make_room(int group_records) {
  group_records_ = group_records;
  if (std::cmp_less_equal(group_records, groups.size())) return;
  const std::size_t room = group_records + group_records / 4 + 16;
  groups.resize(room);
  group_outcomes.resize(room);
}

shared::Parameters StepBuffers::complete(shared::Parameters parameters) const {
  parameters.followers = followers_;
  parameters.list_capacity = static_cast<int>(list_capacity);
  parameters.tight_groups = group_records_;
  return parameters;
}

std::vector<shared::TightGroup> StepBuffers::read_records(Mirror<TightGroup>& from) const {
  return from.read({0, static_cast<std::size_t>(group_records_)});
}

}  // namespace tucana
