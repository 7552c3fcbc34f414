#include "engine/step_handover.hpp"

#include "core/median.hpp"

namespace tucana {
namespace {

using shared::FarForce;

/// A gentle change moves a star by at most this share of the lengths and speeds that set its step.
constexpr double gentle_share = 0.1;
/// It also raises a mass by at most this factor.
constexpr double gentle_growth = 1.25;
/// A star's own far force still holds if it strays by this share of its neighbour sphere within a far step.
constexpr double slight_share = 0.02;
/// Below this share, as when a binary's centre of mass is rounded anew, nobody feels that it has moved.
constexpr double unnoticed_share = 1e-9;
/// A kick that makes it stray by less than this, as those of a weak tide do, may be left out of all far
/// jerks. The next far steps make up for eleven twelfths of that.
constexpr double faint_share = 1e-4;
/// A pair that corrects a far force costs less than so many pairs of a pass.
constexpr std::size_t dearer_pairs = 16;
/// Above this number, memory matters more than the pass that a kept sample saves.
constexpr std::size_t most_kept_stars = 1 << 17;

Body median_change(std::span<const MemberChange> changes) {
  std::vector<Vec3> shifts, kicks;
  for (const MemberChange& change : changes) {
    shifts.push_back(change.shift);
    kicks.push_back(change.kick);
  }
  return {0, median(shifts), median(kicks)};
}

FarForce extrapolated(FarForce far, double time) {
  const double h = time - far.time;
  const Vec3 j = load_vec3(far.j), s = load_vec3(far.s);
  store_vec3(far.a, load_vec3(far.a) + h * (j + h / 2 * s));
  store_vec3(far.j, j + h * s);
  return far;
}

}  // namespace

StepHandover::StepHandover(StepLoop& loop, const StepDesign& design, const Moment& before, double since_sync,
                           double speed, std::span<const MemberChange> changes)
    : loop_(loop),
      design_(design),
      longest_step_(buffers_.host_clock().longest_step),
      speed_(speed),
      mean_mass_(design.parameters(1).sources > 0 ? 1 / design.parameters(1).inverse_mean_mass : 0),
      has_steps_(buffers_.host_clock().started != 0 && design.order > 2),
      is_cut_short_(since_sync > 0),
      masses_(before.stars.size()),
      kept_{buffers_.motion.read(), std::vector<int>(before.stars.size()), buffers_.far.read(),
            buffers_.links.read()} {
  for (int star = 0; star < std::ssize(masses_); ++star) {
    first_stars_.push_back(before.table.is_gone(star) ? -1 : before.table.first_star_of(star));
    if (first_stars_.back() >= 0) masses_[first_stars_.back()] += before.table.masses()[star];
  }
  const shared::Clock& clock = buffers_.host_clock();
  const std::vector<int> order = buffers_.stars_from_level(0);
  for (int level = 0; level <= clock.deepest_level; ++level) {
    for (int k = clock.at_or_below[level + 1]; k < clock.at_or_below[level]; ++k)
      kept_.levels[order[k]] = level;
  }
  if (is_cut_short_) end_steps_at(since_sync);
  if (2 * changes.size() > before.table.present_count() && (design.guided || !design.field))
    drift_ = median_change(changes);
}

bool StepHandover::make_room_for_sample(StepBuffers& buffers) {
  // A sample does not renew the rates of a field's work.
  if (buffers.far.size() == 0 || buffers.far.size() > most_kept_stars || buffers.tidal_work.size() > 0)
    return false;
  if (buffers.sampled_far.size() == 0) {
    buffers.sampled_far.resize(buffers.far.size());
    buffers.sampled_neighbours.resize(buffers.neighbours.size());
  }
  return true;
}

void StepHandover::set_longest_step(double step) {
  const int added_levels = std::ilogb(step) - std::ilogb(std::exchange(longest_step_, step));
  for (int& level : kept_.levels) level = std::clamp(level + added_levels, 0, int{shared::last_level});
  for (FarForce& far : kept_.far)
    far.step_exponent =
        std::clamp(far.step_exponent, std::ilogb(step) - shared::last_level, std::ilogb(step));
}

int StepHandover::level_of(double step) const {
  return std::clamp(std::ilogb(longest_step_) - std::ilogb(std::clamp(step, 1e-300, 1e300)), 0,
                    int{shared::last_level});
}

/// Makes the sample's partial steps real.
void StepHandover::end_steps_at(double since_sync) {
  const shared::Clock& clock = buffers_.host_clock();
  std::vector<FarForce> sampled;
  if (has_sampled_far_steps()) {
    sampled = buffers_.sampled_far.read();
    // Only the stars on the clock get new lists.
    for (FarForce& far : kept_.far) far.neighbours = 0;
  }
  for (const shared::Outcome& outcome :
       buffers_.outcomes.read({0, static_cast<std::size_t>(clock.at_or_below[0])})) {
    const int star = outcome.star;
    kept_.motions[star] = outcome.motion;
    // A step that was cut short has not chosen the next. Halving it ensures that one does, however often this
    // happens.
    if (std::fmod(since_sync, step_of(star)) != 0) kept_.levels[star] = level_of(step_of(star) / 2);
    if (kept_.far.empty()) continue;
    FarForce& far = kept_.far[star];
    const int covered_level = level_of(2 * far.look_ahead);
    const int exponent = std::min(far.step_exponent, std::ilogb(longest_step_) - covered_level);
    far = sampled.empty() ? extrapolated(far, since_sync) : sampled[star];
    store_vec3(far.a, load_vec3(far.a) - load_vec3(far.deferred));
    store_vec3(far.deferred, {});
    far.time = 0;
    far.step_exponent = exponent;
    kept_.levels[star] = std::max(kept_.levels[star], covered_level);
  }
}

bool StepHandover::is_gentle(int star, Vec3 shift, Vec3 kick) const {
  if (!has_steps_) return shift == Vec3{} && kick == Vec3{};
  const shared::StoredMotion& motion = kept_.motions[star];
  const double h = step_of(star), pull = norm(load_vec3(motion.a)) + h * norm(load_vec3(motion.j));
  const double dx = norm(shift - drift_.position), dv = norm(kick - drift_.velocity);
  // Another star is hardly nearer than where it would cause all the pull. An orbit turns by a radian in five
  // steps.
  const double distance = std::sqrt(std::max(mean_mass_, masses_[star]) / pull), orbital_speed = 5 * h * pull;
  return dx + h * dv <= gentle_share * distance && dv <= gentle_share * std::max(speed_, orbital_speed);
}

std::vector<int> StepHandover::displaced_stars(std::span<const MemberChange> changes) const {
  std::vector<int> stars;
  for (const auto& change : changes) {
    const shared::Link& link = kept_.links[change.star];
    const bool is_single = first_stars_[change.star] == change.star && link.subsystem < 0;
    if (is_single && !change.leaves && change.shift != Vec3{} &&
        !is_gentle(change.star, change.shift, drift_.velocity))
      stars.push_back(change.star);
  }
  return stars;
}

/// Each body must be all that is left of one that there was before, and move nearly as that did.
bool StepHandover::is_gentle(const Moment& after) const {
  if (!has_steps_) return false;
  const SubsystemTable& table = after.table;
  std::vector<int> successors(masses_.size(), -1);
  std::vector<double> masses(masses_.size());
  for (int star = 0; star < std::ssize(masses); ++star) {
    if (table.is_gone(star)) continue;
    const int former = first_stars_[star], first = table.first_star_of(star);
    if (first_stars_[first] != former || (successors[former] >= 0 && successors[former] != first))
      return false;
    successors[former] = first;
    masses[former] += table.masses()[star];
    if (masses[former] > gentle_growth * masses_[former]) return false;
    if (star != first) continue;
    const Vec3 shift = after.stars.position[star] - load_vec3(kept_.motions[former].x),
               kick = after.stars.velocity[star] - load_vec3(kept_.motions[former].v);
    const bool is_unmoved = shift == drift_.position && kick == drift_.velocity;
    // A tracer is in no list, so it cannot take over that of a star.
    if ((!is_unmoved && !is_gentle(former, shift, kick)) || (star != former && table.masses()[star] == 0))
      return false;
  }
  return true;
}

void StepHandover::pass_on_neighbours(int former, int star) {
  kept_.far[star] = kept_.far[former];
  const std::size_t capacity = buffers_.list_capacity, count = kept_.far[star].neighbours;
  std::vector<int> list = buffers_.neighbours.read({former * capacity, count});
  std::ranges::replace(list, star, former);
  buffers_.neighbours.write(list, star * capacity);
}

/// Every star gets the step of the one that stepped for it.
void StepHandover::pass_on_steps(const SubsystemTable& table) {
  for (int star = 0; star < std::ssize(first_stars_); ++star) {
    const int former = first_stars_[star];
    if (former < 0) continue;
    kept_.motions[star] = kept_.motions[former];
    kept_.levels[star] = kept_.levels[former];
    if (kept_.far.empty()) continue;
    if (table.is_gone(star)) {
      // It is predicted no more, but stays in the lists until the far step.
      const shared::Prediction gone{.x = {nowhere.x, nowhere.y, nowhere.z}};
      buffers_.predictions.write({&gone, 1}, star);
    } else if (star != former && table.first_star_of(star) == star) {
      pass_on_neighbours(former, star);
    }
  }
  for (int star = 0; star < std::ssize(first_stars_); ++star) {
    if (table.is_gone(star)) kept_.motions[star] = {};
  }
  for (const auto& [number, subsystem] : table.subsystems()) {
    int& level = kept_.levels[subsystem->first_star()];
    if (subsystem->record.wake > 0) level = std::max(level, level_of(subsystem->record.wake));
  }
}

KeptSteps StepHandover::fresh_steps(const Moment& after) {
  std::vector<FarForce> searches(kept_.far.size(), {.step_exponent = std::ilogb(longest_step_)});
  for (std::size_t star = 0; star < searches.size(); ++star) {
    if (first_stars_[star] < 0) continue;
    const FarForce& former = kept_.far[first_stars_[star]];
    searches[star].radius = former.radius;
    searches[star].look_ahead =
        std::min(former.look_ahead, former.radius / norm(after.stars.velocity[star]) / 4);
  }
  return {.far = std::move(searches), .links = std::move(kept_.links)};
}

/// Returns what a gentle change does to the sources of the far forces, or nothing if those need a pass over
/// all pairs.
std::optional<std::vector<shared::SourceChange>> StepHandover::source_changes(const Moment& after) const {
  if (kept_.far.empty() || (is_cut_short_ && !has_sampled_far_steps()) ||
      buffers_.host_clock().far_step_for_all != 0)
    return {};
  std::vector<shared::SourceChange> changes;
  const auto add = [&changes](int star, double mass, Vec3 x, Vec3 v) {
    if (mass != 0)
      changes.push_back({.x = {x.x, x.y, x.z}, .v = {v.x, v.y, v.z}, .mass = mass, .star = star});
  };
  for (int star = 0; star < std::ssize(first_stars_); ++star) {
    if (first_stars_[star] < 0) continue;
    const shared::StoredMotion& before = kept_.motions[star];
    const FarForce& far = kept_.far[first_stars_[star]];
    const shared::StoredMotion& centre = kept_.motions[first_stars_[star]];
    const Vec3 x = load_vec3(centre.x), v = load_vec3(centre.v);
    const double shift = norm(after.stars.position[star] - x),
                 stray = std::ldexp(norm(after.stars.velocity[star] - v - common_kick()), far.step_exponent);
    const double mass = after.table.masses()[star];
    if (after.table.is_gone(star) ||
        (shift <= unnoticed_share * far.radius && stray <= faint_share * far.radius)) {
      add(star, mass - before.mass, x, v + common_kick());
    } else if (shift + stray <= slight_share * far.radius) {
      add(star, -before.mass, x, v + common_kick());
      add(star, mass, after.stars.position[star], after.stars.velocity[star]);
    } else {
      return {};
    }
  }
  if (dearer_pairs * changes.size() > first_stars_.size()) return {};
  for (shared::SourceChange& change : changes) change.count = static_cast<int>(changes.size());
  return changes;
}

void StepHandover::change_far_forces(std::span<const shared::SourceChange> changes) {
  if (changes.empty()) return;
  Mirror<shared::SourceChange> on_device(buffers_.device, "changed sources", changes.size());
  on_device.write(changes);
  Kernel<Mirror<shared::SourceChange>, shared::Parameters, StepBuffers> kernel(loop_.program(),
                                                                               "change_far_forces");
  kernel(loop_.grid(1 + first_stars_.size() / 64), on_device, buffers_.complete(design_.parameters(1)),
         buffers_);
  buffers_.device.context().finish();
}

void StepHandover::start(const Moment& after) && {
  if (is_cut_short_) buffers_.host_clock().blocks += 1;
  if (!is_gentle(after)) return buffers_.start(after.stars, after.table, longest_step_, fresh_steps(after));
  const std::optional<std::vector<shared::SourceChange>> changes = source_changes(after);
  const bool needs_far_step = !kept_.far.empty() && !changes;
  // A far step sums the near force too, and faint kicks change no acceleration. Stars that have just been
  // removed may have left more to do.
  const bool needs_only_one = needs_far_step || (changes && changes->empty());
  const int recomputes =
      std::max(needs_only_one ? 1 : loop_.recomputes_after_change(), buffers_.host_clock().recomputes);
  // Without a far step, the rates of the tide's work must last until the next.
  std::vector<shared::TidalWork> tidal_work = buffers_.tidal_work.read();
  for (shared::TidalWork& work : tidal_work) {
    std::ranges::fill(work.done, 0);
    work.time = 0;
  }

  if (has_sampled_far_steps())
    buffers_.neighbours.copy_from(buffers_.sampled_neighbours, buffers_.neighbours.all());
  pass_on_steps(after.table);
  for (FarForce& far : kept_.far) store_vec3(far.v, load_vec3(far.v) + drift_.velocity);
  buffers_.start(after.stars, after.table, longest_step_, std::move(kept_));
  buffers_.tidal_work.write(tidal_work);
  if (changes) change_far_forces(*changes);
  shared::Clock& clock = buffers_.host_clock();
  clock.started = 1;
  clock.recomputes = recomputes;
  clock.far_step_for_all = needs_far_step ? 1 : 0;
  buffers_.clock.upload();
}

}  // namespace tucana
