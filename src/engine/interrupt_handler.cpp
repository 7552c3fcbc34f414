#include "engine/interrupt_handler.hpp"

#include <algorithm>
#include <set>

#include "subsystems/encounters.hpp"

namespace tucana {
namespace {

using shared::FetchedStar;

/// Short steps until a star whose interrupt changed nothing asks again. In a dense core the steps are short
/// without any partner.
constexpr int steps_to_interrupt_of_pairs = 4 * shared::first_steps_to_interrupt,
              steps_to_interrupt_of_singles = 64 * shared::first_steps_to_interrupt;
/// Nominal seconds, for the pace of the checks.
constexpr double interrupt_cost = 5e-5, pair_force_cost = 5e-9;

const FetchedStar* find(std::span<const FetchedStar> fetched, int star) {
  const auto found = std::ranges::find(fetched, star, &FetchedStar::star);
  return found == fetched.end() ? nullptr : &*found;
}

/// The time in which the force of the others on a node changes.
double time_scale(const Node& node, const Neighbourhood& neighbourhood, double softening) {
  double shortest = neighbourhood.longest_step;
  for (const Node& other : neighbourhood.nodes) {
    if (&other == &node || other.subsystem.hierarchy.mass == 0) continue;
    const double d = std::hypot(norm(other.position - node.position), softening);
    const double mass = node.subsystem.hierarchy.mass + other.subsystem.hierarchy.mass;
    shortest = std::min({shortest, d / norm(other.velocity - node.velocity), d * std::sqrt(d / mass)});
  }
  return shortest;
}

/// Whether a change of `node` changes the force on `other` by enough to matter in the middle of a step.
bool is_felt(const Node& node, const Node& other, const SubsystemRules& rules) {
  // A star that has changed comes from a subsystem at the origin.
  const double size = node.subsystem.is_star() ? norm(node.position) : node.subsystem.record.a;
  const double d = norm(other.position - node.position);
  const Hierarchy& changed = node.subsystem.hierarchy;
  const double mass = changed.is_star() ? changed.mass : 4 * changed.reduced_mass();
  return mass * other.subsystem.hierarchy.mass * size * size > 10 * rules.negligible_energy * d * d * d;
}

}  // namespace

InterruptHandler::InterruptHandler(StepLoop& loop, const StepDesign& design)
    : loop_(loop),
      has_body_sources_(design.body_sources),
      neighbour_fetch_(loop, design),
      edit_(loop.program(), "edit"),
      edits_(loop.buffers.device, "edits", 0, HostMemory::pinned) {
  if (design.shape.sum.neighbours && design.indexed_sources) move_mass_.emplace(loop.program(), "move_mass");
}

/// A job that threw may have left these.
void InterruptHandler::begin() {
  settled_.clear();
  new_levels_.clear();
  sources_changed_ = false;
}

void InterruptHandler::run(Job& job) {
  begin();
  StepBuffers& buffers = loop_.buffers;
  const shared::Clock& clock = buffers.host_clock();
  std::vector<int> stars = clock.interrupts == 1
                               ? std::vector{clock.first_interrupt}
                               : buffers.interrupts.read({0, static_cast<std::size_t>(clock.interrupts)});
  std::ranges::sort(stars);
  for (const int star : stars) {
    if (std::ranges::count(settled_, star) == 0) interrupt_star(job, star);
  }
  send_order(job, top_level(loop_.buffers.host_clock()));
}

void InterruptHandler::remove(Job& job) {
  begin();
  for (const int star : job.leaving) {
    if (!job.table.is_gone(star)) interrupt_star(job, job.table.first_star_of(star));
  }
  shared::Clock& clock = loop_.buffers.host_clock();
  clock.recomputes = loop_.recomputes_after_change();
  clock.far_step_for_all = loop_.buffers.far.size() > 0 ? 1 : 0;
  send_order(job, top_level(loop_.buffers.host_clock()));
}

/// The stars that wait for new levels are on `level` or deeper, if on any.
void InterruptHandler::send_order(const Job& job, int level) {
  if (std::exchange(sources_changed_, false)) loop_.buffers.index_sources(job.table);
  loop_.buffers.reorder(std::exchange(new_levels_, {}), level);
}

void InterruptHandler::interrupt_star(Job& job, int star) {
  shared::Clock& clock = loop_.buffers.host_clock();
  const Instant now = instant_of(clock);
  for (;;) {
    const std::span<const FetchedStar> fetched = neighbour_fetch_.around(star, job.table, job.parameters);
    std::vector<Member> stars;
    for (const FetchedStar& seen : fetched) {
      stars.push_back({{job.table.masses()[seen.star], load_vec3(seen.x), load_vec3(seen.v)}, seen.star});
    }
    Neighbourhood neighbourhood = make_neighbourhood(job.table, stars, now, clock.longest_step);
    neighbourhood.may_merge = job.rules.contacts && job.leaving.empty();
    neighbourhood.leaving = job.leaving;
    double pair_forces = 0;
    for (Node& node : neighbourhood.nodes) {
      Subsystem& subsystem = node.subsystem;
      // Only a pair is cheap enough to bring up to date just for being near.
      if (subsystem.is_star() || (subsystem.treatment != Treatment::kepler && !node.concerned)) continue;
      const FetchedStar& centre = *find(fetched, subsystem.first_star());
      // A direct integration that is cut short leaves the path that was looked through.
      const bool has_moved = subsystem.treatment == Treatment::direct && now - subsystem.time > 0;
      pair_forces += subsystem.catch_up(now, tides_in(centre), job.rules);
      if (has_moved && now.since_sync < centre.wake) subsystem.run_orbits = 0;
      subsystem.record.wake = has_moved ? now.since_sync : centre.wake;
    }
    if (job.rules.encounter_distance > 0)
      find_encounters(neighbourhood, job.rules.encounter_distance, job.events);
    const InterruptResult result = interrupt(neighbourhood, job.rules);
    clock.work += interrupt_cost + pair_force_cost * (pair_forces + result.pair_forces);
    if (bring_into_step(job, neighbourhood, result, fetched)) continue;

    write_back(job, neighbourhood, result, fetched);
    if (!result.mergers.empty()) book_mergers(job, neighbourhood, result, stars.front().velocity);
    job.table.binaries.note(neighbourhood, result, job.events);
    return;
  }
}

/// Two large stars have some energy in the tide of all that lies beyond the neighbourhood, which they lose as
/// one.
void InterruptHandler::book_mergers(Job& job, const Neighbourhood& neighbourhood,
                                    const InterruptResult& result, Vec3 drift) {
  std::set<int> in_neighbourhood;
  for (const Node& node : neighbourhood.nodes)
    std::ranges::copy(node.subsystem.rows(), std::inserter(in_neighbourhood, in_neighbourhood.end()));
  const std::span<const FetchedStar> all = neighbour_fetch_.everyone(job.table, job.parameters);
  const auto potential = [&](Vec3 x) {
    double sum = job.rules.field_potential ? job.rules.field_potential(neighbourhood.origin + x) : 0;
    for (const FetchedStar& other : all) {
      const Vec3 r = load_vec3(other.x) - neighbourhood.origin - x;
      if (!in_neighbourhood.contains(other.star))
        sum -= job.table.masses()[other.star] / std::sqrt(dot(r, r) + job.parameters.softening2);
    }
    return sum;
  };
  // Where all far steps end anyway, as at the start, they can take the change in whole.
  if (move_mass_ && neighbourhood.now.since_sync == 0) loop_.buffers.host_clock().far_step_for_all = 1;
  for (const Merger& merger : result.mergers) {
    const Member& product = merger.product;
    const double at_centre = potential(product.position);
    double tidal_energy = 0;
    for (const Member& star : merger.stars)
      tidal_energy += star.mass * (potential(star.position) - at_centre);
    job.table.book({.energy = tidal_energy});
    job.events.push_back(
        {.time = neighbourhood.now.total(),
         .kind = Event::Kind::merger,
         .id1 = static_cast<std::uint64_t>(product.star),
         .id2 = merger.stars[1].star,
         .a = merger.a,
         .e = merger.e,
         .body = {product.mass, neighbourhood.origin + product.position, drift + product.velocity},
         .energy = merger.energy + tidal_energy});
  }
}

/// Stars that change, or that feel the change, must end a step now. Returns whether any had to be made to.
bool InterruptHandler::bring_into_step(Job& job, const Neighbourhood& neighbourhood,
                                       const InterruptResult& result, std::span<const FetchedStar> fetched) {
  shared::Clock& clock = loop_.buffers.host_clock();
  const int top = top_level(clock);
  std::map<int, int> late;
  std::vector<const Node*> changed;
  for (const Node& node : neighbourhood.nodes) {
    if (node.changed) changed.push_back(&node);
  }
  const auto require = [&](int row) {
    const int first = job.table.first_star_of(row);
    if (find(fetched, first)->time != neighbourhood.now.since_sync) late[first] = top;
  };
  std::ranges::for_each(result.gone, require);
  for (const Node& node : neighbourhood.nodes) {
    const auto feels = [&](const Node* other) { return is_felt(*other, node, job.rules); };
    if (node.changed || (!node.passive && std::ranges::any_of(changed, feels)))
      std::ranges::for_each(node.subsystem.rows(), require);
  }
  if (late.empty()) return false;
  if (clock.recomputes > 0) recompute_forces(job, top);  // after earlier changes
  new_levels_ = late;
  clock.recomputes = 1;
  recompute_forces(job, 0);  // the time of a star's last step does not tell its level
  return true;
}

void InterruptHandler::recompute_forces(const Job& job, int level) {
  send_order(job, level);
  shared::Parameters parameters = job.parameters;
  parameters.request = shared::only_recompute;
  loop_.run(parameters);
}

void InterruptHandler::write_back(Job& job, const Neighbourhood& neighbourhood, const InterruptResult& result,
                                  std::span<const FetchedStar> fetched) {
  shared::Clock& clock = loop_.buffers.host_clock();
  SubsystemTable& table = job.table;
  const Vec3 drift = load_vec3(fetched.front().v);
  std::map<int, int> former_firsts;
  for (const Node& node : neighbourhood.nodes) {
    for (const int row : node.changed ? node.subsystem.rows() : std::vector<int>{}) {
      former_firsts[row] = table.first_star_of(row);
    }
  }
  std::vector<shared::Edit> edits;
  std::vector<shared::MassMove> moves;
  for (const int row : result.gone) {
    edits.push_back({.x = {nowhere.x, nowhere.y, nowhere.z},
                     .star = row,
                     .kind = table.first_star_of(row) == row ? shared::attach_star : shared::move_star,
                     .subsystem = -1,
                     .next_member = -1});
    moves.push_back({.mass = table.masses()[row], .giver = row});
    new_levels_[row] = StepBuffers::off_the_clock;
    settled_.push_back(row);
    sources_changed_ = true;
  }
  table.replace(neighbourhood.nodes, result);

  for (const Node& node : neighbourhood.nodes) {
    if (!node.concerned) continue;
    const std::vector<int> rows = node.subsystem.rows();
    const std::vector<shared::Link> links = table.links(node.subsystem);
    settled_.insert(settled_.end(), rows.begin(), rows.end());
    for (std::size_t k = 0; k < (node.changed ? rows.size() : 1); ++k) {
      shared::Edit& edit = edits.emplace_back(shared::Edit{
          .star = rows[k],
          .kind = shared::keep_star,
          .subsystem = links[k].subsystem,
          .next_member = links[k].next_member,
          .steps_to_interrupt = node.paired || job.rules.small_system ? steps_to_interrupt_of_pairs
                                                                      : steps_to_interrupt_of_singles});
      if (!node.changed) continue;
      store_vec3(edit.x, neighbourhood.origin + node.position);
      store_vec3(edit.v, drift + node.velocity);
      edit.mass = table.masses()[rows[k]];
      edit.radius = k == 0 ? node.subsystem.reach() : table.radii()[rows[k]];
      edit.former_first = former_firsts.at(rows[k]);
      edit.steps_to_interrupt = links[k].steps_to_interrupt;
      edit.record = node.subsystem.record;
      const bool stepped = edit.former_first == rows[k], steps = k == 0;
      edit.kind = stepped == steps ? shared::move_star : steps ? shared::release_star : shared::attach_star;
      new_levels_[rows[k]] = StepBuffers::off_the_clock;
      sources_changed_ |= has_body_sources_ && stepped != steps;
    }
    if (!node.changed) continue;
    double step = job.parameters.eta / 32 * time_scale(node, neighbourhood, job.rules.softening);
    if (neighbourhood.nodes.size() == 1) step = neighbourhood.longest_step;
    if (!node.subsystem.is_star())
      step = std::min(step, node.subsystem.record.wake - neighbourhood.now.since_sync);
    const int level = std::min(std::ilogb(clock.longest_step) - std::ilogb(std::max(step, 1e-300)),
                               int{shared::last_level});
    new_levels_[rows[0]] =
        std::max({level, top_level(clock), find(fetched, former_firsts.at(rows[0]))->far_level});
    clock.recomputes = loop_.recomputes_after_change();
  }
  loop_.buffers.make_room(table.record_count());
  send(job, edits);
  for (shared::MassMove& move : moves) {
    move.merged_into = table.merged_into(move.giver);
    if (!move_mass_ || move.merged_into == SubsystemTable::escaped) continue;
    (*move_mass_)(loop_.grid(1 + table.masses().size() / 256), interrupt_at(loop_.buffers.host_clock()), move,
                  loop_.buffers.complete(job.parameters), loop_.buffers);
  }
}

void InterruptHandler::send(const Job& job, const std::vector<shared::Edit>& edits) {
  if (edits.size() > edits_.size()) edits_.resize(2 * edits.size());
  std::ranges::copy(edits, edits_.host().begin());
  edits_.upload({0, edits.size()}, Transfer::asynchronous);
  edit_(loop_.grid(edits.size()), interrupt_at(loop_.buffers.host_clock()), edits_,
        loop_.buffers.complete(job.parameters), loop_.buffers);
}

}  // namespace tucana
