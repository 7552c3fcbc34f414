#include "engine/step_buffers.hpp"

#include <algorithm>
#include <cmath>

#include "core/median.hpp"
#include "engine/neighbour_guess.hpp"
#include "engine/step_tuning.hpp"

namespace tucana {

StepBuffers::StepBuffers(Device& owner, const StepDesign& design)
    : device(owner), design_(design), sources_(design.parameters(1).sources) {
  const shared::Parameters p = design.parameters(1);
  const PairSum& sum = design.shape.sum;
  const std::size_t n = p.stars;
  const auto most = [&p](int shared::PassLimits::*limit) {
    return std::ranges::max(p.limits, {}, limit).*limit;
  };
  clock.resize(1);
  counters.resize(1);
  motion.resize(n);
  order.resize(n);
  shortest_step.resize(n);
  outcomes.resize(n);
  // Tracers come after the padding of the sources.
  const std::size_t source_count = n + (design.indexed_sources ? design.shape.padded(1) : 0);
  sources.resize(design.shape.source_bytes(source_count));
  partials.resize(sum.scalar_bytes() * sum.terms() * most(&shared::PassLimits::most_partials));
  links.resize(n);
  interrupts.resize(n);
  field.resize(p.field_components + design.table_slots);
  if (design.relativity) relativistic_work.resize(n);
  if (design.contacts) radii.resize(n);
  if (design.guided) guiding_centre.resize(1);
  if (design.guided || design.changing_field) tidal_work.resize(n);
  if (design.indexed_sources) {
    source_indices.resize(n);
    source_stars.resize(source_count);
    targets.resize(n);
  }
  if (!sum.neighbours) return;
  predictions.resize(n + 1);  // a vector load may reach past the last
  far.resize(n);
  if (design.field_is_far) far_fields.resize(n);
  targets.resize(2 * n);
  searches.resize(2 * n);
  found_counts.resize(most(&shared::PassLimits::most_targets));
  size_lists(p.list_capacity);
}

void StepBuffers::size_lists(std::size_t capacity) {
  list_capacity = capacity;
  neighbours.resize(far.size() * capacity);
  found_members.resize(found_counts.size() * capacity);
}

void StepBuffers::start(const StarTable& stars, const SubsystemTable& table, double longest_step,
                        KeptSteps kept) {
  Clock& now = host_clock();
  now = {.longest_step = longest_step,
         .origin = stars.time,
         .steps = now.steps,
         .far_steps = now.far_steps,
         .blocks = now.blocks};

  auto& [motions, levels, forces, all_links] = kept;
  motions.resize(stars.size());
  levels.resize(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    store_vec3(motions[i].x, stars.position[i]);
    store_vec3(motions[i].v, stars.velocity[i]);
    motions[i].mass = table.masses()[i];
    motions[i].time = 0;
    if (table.is_gone(static_cast<int>(i))) levels[i] = off_the_clock;
  }
  motion.write(motions);
  impulses.zero();
  tidal_work.write(std::vector<TidalWork>(tidal_work.size()));
  relativistic_work.write(std::vector<RelativisticWork>(relativistic_work.size()));
  index_sources(table);
  all_links.resize(stars.size(), {.steps_to_interrupt = shared::first_steps_to_interrupt});
  for (Link& link : all_links) link.subsystem = link.next_member = -1;
  std::vector<SubsystemRecord> records(table.record_count());
  for (const auto& [number, subsystem] : table.subsystems()) {
    const std::vector<int> rows = subsystem->rows();
    const std::vector<Link> chain = table.links(*subsystem);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      all_links[rows[k]].subsystem = chain[k].subsystem;
      all_links[rows[k]].next_member = chain[k].next_member;
      if (k > 0) levels[rows[k]] = off_the_clock;
    }
    records[number] = subsystem->record;
  }
  links.write(all_links);
  make_room(table.record_count());
  drop_room_for_tides();
  subsystems.write(records);
  write_reaches(table, records);
  forget_shortest_steps();
  if (forces.empty()) forces = first_searches(stars, table, longest_step);
  write_levels(levels, forces);
}

std::vector<shared::FarForce> StepBuffers::first_searches(const StarTable& stars, const SubsystemTable& table,
                                                          double longest_step) const {
  std::vector<FarForce> forces(far.size(), {.step_exponent = std::ilogb(longest_step)});
  if (forces.empty()) return forces;
  const std::vector<std::size_t> rows = table.present();
  const double speed = median_distance(select<Vec3>(stars.velocity, rows), {});
  const auto with_mass = std::ranges::count_if(table.masses(), [](double mass) { return mass > 0; });
  const std::size_t wanted =
      design_.parameters(1).wanted_neighbours * rows.size() / std::max<std::size_t>(with_mass, 1);
  const std::vector<double> guesses = guess_neighbour_radii(select<Vec3>(stars.position, rows),
                                                            static_cast<int>(std::min(wanted, rows.size())));
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const double crossing = guesses[k] / std::hypot(speed, norm(stars.velocity[rows[k]]));
    forces[rows[k]].radius = guesses[k];
    forces[rows[k]].look_ahead = std::min(crossing, longest_step) / 4;
  }
  return forces;
}

void StepBuffers::index_sources(const SubsystemTable& table) {
  if (!design_.indexed_sources) return;
  std::vector<int> by_star(source_indices.size()), by_place;
  std::vector<double> masses = table.masses();
  for (int star = 0; design_.body_sources && star < std::ssize(masses); ++star) {
    const double mass = std::exchange(masses[star], 0);
    masses[table.first_star_of(star)] += mass;
  }
  const auto add = [&](bool with_mass) {
    for (int star = 0; star < std::ssize(by_star); ++star) {
      if (table.is_gone(star) || (masses[star] > 0) != with_mass) continue;
      by_star[star] = static_cast<int>(by_place.size());
      by_place.push_back(star);
    }
  };
  add(true);
  sources_ = static_cast<int>(by_place.size());
  by_place.resize(design_.shape.padded(std::max(sources_, 1)));
  add(false);
  source_indices.write(by_star);
  source_stars.write(by_place);
}

/// How far each subsystem reaches, by its tides and by its stars.
void StepBuffers::write_reaches(const SubsystemTable& table, std::span<const SubsystemRecord> records) {
  if (tidal_volumes.size() > 0) {
    const shared::Parameters parameters = design_.parameters(1);
    std::vector<double> volumes(tidal_volumes.size());
    for (const auto& [number, subsystem] : table.subsystems())
      volumes[subsystem->first_star()] = shared::tidal_volume(&records[number], &parameters);
    tidal_volumes.write(volumes);
  }
  if (!design_.contacts) return;
  std::vector<double> reaches = table.radii();
  for (const auto& [number, subsystem] : table.subsystems())
    reaches[subsystem->first_star()] = shared::reach_of(records[number].a, subsystem->hierarchy.radius);
  radii.write(reaches);
}

void StepBuffers::forget_shortest_steps() {
  shortest_step.write(std::vector<int>(shortest_step.size(), std::ilogb(host_clock().longest_step)));
}

/// And the counters, which between blocks hold nothing but how many far steps are on each level.
void StepBuffers::write_levels(const std::vector<int>& levels, const std::vector<FarForce>& forces) {
  StarsByLevel stars;
  for (int star = 0; star < std::ssize(levels); ++star) {
    if (levels[star] != off_the_clock) stars[levels[star]].push_back(star);
  }
  off_clock_ = 0;
  host_clock().at_or_below[0] = static_cast<int>(levels.size());
  write_order(stars, 0);

  Counters counts{};
  for (std::size_t star = 0; star < forces.size(); ++star) {
    if (levels[star] == off_the_clock) continue;
    counts.far_population[std::ilogb(host_clock().longest_step) - forces[star].step_exponent] += 1;
  }
  counters.write({&counts, 1});
  far.write(forces);
}

/// Replaces the stars from level `top` down. The order ends where it did, so that the stars on higher levels
/// keep their places.
void StepBuffers::write_order(const StarsByLevel& stars, int top) {
  Clock& now = host_clock();
  const int former_count = now.at_or_below[top];
  int count = 0;
  for (int level = shared::level_count - 1; level >= top; --level)
    now.at_or_below[level] = count += static_cast<int>(stars[level].size());
  for (int level = 0; level < top; ++level) now.at_or_below[level] += count - former_count;
  now.deepest_level =
      std::max(static_cast<int>(std::ranges::count_if(now.at_or_below, std::identity())) - 1, 0);
  off_clock_ -= count - former_count;

  forget_order();
  auto place = order.host().begin() + off_clock_;
  for (int level = shared::level_count - 1; level >= top; --level)
    place = std::ranges::copy(stars[level], place).out;
  order.upload(slice_from_level(top), Transfer::asynchronous);
  clock.upload(clock.all(), Transfer::asynchronous);
}

Slice StepBuffers::slice_from_level(int level) {
  return {static_cast<std::size_t>(off_clock_), static_cast<std::size_t>(host_clock().at_or_below[level])};
}

std::vector<int> StepBuffers::stars_from_level(int level) {
  return kept_order_ && kept_order_->first == level ? kept_order_->second
                                                    : order.read(slice_from_level(level));
}

void StepBuffers::prefetch_order(int top) { order.download(slice_from_level(top), Transfer::asynchronous); }

void StepBuffers::keep_order(int top) {
  const auto [first, count] = slice_from_level(top);
  const std::span<const int> stars = order.host().subspan(first, count);
  kept_order_.emplace(top, std::vector(stars.begin(), stars.end()));
}

void StepBuffers::reorder(const std::map<int, int>& new_levels, int top) {
  const Clock& now = host_clock();
  if (new_levels.empty()) return clock.upload(clock.all(), Transfer::asynchronous);
  StarsByLevel stars;
  std::vector<bool> moves(motion.size());
  for (const auto& [star, level] : new_levels) {
    moves[star] = true;
    if (level != off_the_clock) stars[level].push_back(star);
  }
  const std::vector<int> former = stars_from_level(top);
  for (int level = top; level <= now.deepest_level; ++level) {
    const auto first = former.begin() + now.at_or_below[level + 1],
               last = former.begin() + now.at_or_below[level];
    stars[level].reserve(stars[level].size() + (last - first));
    std::remove_copy_if(first, last, std::back_inserter(stars[level]), [&](int star) { return moves[star]; });
  }
  write_order(stars, top);
}

void StepBuffers::make_room(int subsystem_records) {
  subsystem_records_ = subsystem_records;
  if (subsystem_records > 0) make_room_for_tides();
  if (std::cmp_less_equal(subsystem_records, subsystems.size())) return;
  const std::size_t room = subsystem_records + subsystem_records / 4 + 16;
  subsystems.resize(room);
  subsystem_outcomes.resize(room);
}

void StepBuffers::drop_room_for_tides() {
  if (subsystem_records_ > 0 || impulses.size() == 0) return;
  impulses.resize(0);
  tidal_volumes.resize(0);
}

void StepBuffers::make_room_for_tides() {
  if (far.size() == 0 || impulses.size() > 0) return;
  impulses.resize(2 * motion.size());
  tidal_volumes.resize(motion.size());
}

std::vector<shared::Outcome> StepBuffers::take_sample(double now) {
  std::vector<Outcome> sampled = outcomes.read({0, static_cast<std::size_t>(host_clock().at_or_below[0])});
  if (impulses.size() == 0) return sampled;
  const std::size_t n = motion.size();
  const auto waiting = impulses.map(impulses.all());
  for (Outcome& outcome : sampled) {
    for (const Impulse& impulse : {waiting[outcome.star], waiting[n + outcome.star]}) {
      const shared::Shift shift = shared::shift_from(impulse, now, host_clock().longest_step);
      store_vec3(outcome.motion.x, load_vec3(outcome.motion.x) + shift.x);
      store_vec3(outcome.motion.v, load_vec3(outcome.motion.v) + shift.v);
    }
  }
  std::fill_n(&waiting[n], n, Impulse{});
  return sampled;
}

Loss StepBuffers::relativistic_loss(std::span<const Outcome> sampled) {
  if (relativistic_work.size() == 0) return {};
  const std::vector<RelativisticWork> work = relativistic_work.read();
  Loss loss;
  const auto take = [&loss](const double* gain) { loss = loss - Loss{gain[3], load_vec3(gain)}; };
  for (const RelativisticWork& of_star : work) take(of_star.done);
  // The outcomes are in no fixed order, and the sum must be.
  std::vector<bool> is_sampled(work.size());
  for (const Outcome& outcome : sampled) is_sampled[outcome.star] = true;
  for (std::size_t star = 0; star < work.size(); ++star) {
    if (is_sampled[star]) take(work[star].sampled);
  }
  return loss;
}

Loss StepBuffers::take_relativistic_loss() {
  if (relativistic_work.size() == 0) return {};
  const Loss loss = relativistic_loss();
  for (RelativisticWork& work : relativistic_work.map(relativistic_work.all()))
    std::ranges::fill(work.done, 0);
  return loss;
}

shared::Parameters StepBuffers::complete(shared::Parameters parameters) const {
  if (design_.indexed_sources) {
    parameters.sources = sources_;
    design_.set_limits(parameters);
  }
  parameters.off_clock = off_clock_;
  parameters.list_capacity = static_cast<int>(list_capacity);
  parameters.subsystem_count = subsystem_records_;
  parameters.work_between_checks +=
      tuning::work_between_checks * tuning::check_seconds_per_subsystem * subsystem_records_;
  parameters.had_subsystems = impulses.size() > 0 ? 1 : 0;
  return parameters;
}

std::vector<shared::SubsystemRecord> StepBuffers::read_records(Mirror<SubsystemRecord>& from) const {
  return from.read({0, static_cast<std::size_t>(subsystem_records_)});
}

}  // namespace tucana
