#include "integrate/regrouper.hpp"

#include <algorithm>
#include <set>

namespace tucana {
namespace {

using shared::Sighting;

/// Short steps until a star whose review changed nothing asks again. In a dense core the steps are short
/// without any partner.
constexpr int patience_of_pairs = 4 * shared::first_patience,
              patience_of_singles = 64 * shared::first_patience;
/// Nominal seconds, for the pace of the checks.
constexpr double review_cost = 5e-5, pair_force_cost = 5e-9;

const Sighting* find(std::span<const Sighting> sightings, int star) {
  const auto found = std::ranges::find(sightings, star, &Sighting::star);
  return found == sightings.end() ? nullptr : &*found;
}

/// The time in which the force of the others on an actor changes.
double time_scale(const Actor& actor, const Scene& scene, double softening) {
  double shortest = scene.era;
  for (const Actor& other : scene.actors) {
    if (&other == &actor || other.group.hierarchy.mass == 0) continue;
    const double d = std::hypot(norm(other.position - actor.position), softening);
    const double mass = actor.group.hierarchy.mass + other.group.hierarchy.mass;
    shortest = std::min({shortest, d / norm(other.velocity - actor.velocity), d * std::sqrt(d / mass)});
  }
  return shortest;
}

/// Whether a change of `actor` changes the force on `other` by enough to matter in the middle of a step.
bool is_felt(const Actor& actor, const Actor& other, const GroupRules& rules) {
  // A star that has changed comes from a group at the origin.
  const double size = actor.group.is_star() ? norm(actor.position) : actor.group.record.a;
  const double d = norm(other.position - actor.position);
  return actor.group.hierarchy.mass * other.group.hierarchy.mass * size * size >
         10 * rules.negligible_energy * d * d * d;
}

}  // namespace

Regrouper::Regrouper(StepLoop& loop, const StepDesign& design)
    : loop_(loop),
      lookout_(loop, design),
      edit_(loop.program(), "edit"),
      edits_(loop.buffers.device, "edits", 0, HostMemory::pinned) {
  if (design.shape.sum.neighbours && design.places) bequeath_.emplace(loop.program(), "bequeath");
}

/// A job that threw may have left these.
void Regrouper::begin() {
  settled_.clear();
  new_levels_.clear();
  masses_changed_ = false;
}

void Regrouper::run(Job& job) {
  begin();
  StepBuffers& buffers = loop_.buffers;
  std::vector<int> stars = buffers.reviews.read({0, static_cast<std::size_t>(buffers.host_clock().reviews)});
  std::ranges::sort(stars);
  for (const int star : stars) {
    if (std::ranges::count(settled_, star) == 0) review_star(job, star);
  }
  send_order(job, top_level(loop_.buffers.host_clock()));
}

void Regrouper::remove(Job& job) {
  begin();
  for (const int star : job.leaving) {
    if (!job.roster.is_gone(star)) review_star(job, job.roster.leader_of(star));
  }
  shared::Clock& clock = loop_.buffers.host_clock();
  clock.refreshes = loop_.refreshes_after_change();
  clock.renewal = loop_.buffers.far.size() > 0 ? 1 : 0;
  send_order(job, top_level(loop_.buffers.host_clock()));
}

/// The stars that wait for new levels are on `level` or deeper, if on any.
void Regrouper::send_order(const Job& job, int level) {
  if (std::exchange(masses_changed_, false)) loop_.buffers.assign_places(job.roster);
  loop_.buffers.reorder(std::exchange(new_levels_, {}), level);
}

void Regrouper::review_star(Job& job, int star) {
  shared::Clock& clock = loop_.buffers.host_clock();
  const Instant now = instant_of(clock);
  for (;;) {
    const std::span<const Sighting> sightings = lookout_.around(star, job.roster, job.parameters);
    std::vector<Member> stars;
    for (const Sighting& seen : sightings) {
      stars.push_back({{job.roster.masses()[seen.star], load_vec3(seen.x), load_vec3(seen.v)}, seen.star});
    }
    Scene scene = make_scene(job.roster, stars, now, clock.era);
    scene.may_merge = job.rules.contacts && job.leaving.empty();
    scene.leaving = job.leaving;
    double pair_forces = 0;
    for (Actor& actor : scene.actors) {
      if (actor.group.is_star() || (actor.group.is_regularised() && !actor.concerned)) continue;
      const Sighting& leader = *find(sightings, actor.group.leader());
      pair_forces += actor.group.catch_up(now, ellipse_in(leader), job.rules);
      actor.group.record.wake = leader.wake;
    }
    const Findings findings = review(scene, job.rules);
    clock.work += review_cost + pair_force_cost * (pair_forces + findings.pair_forces);
    if (bring_into_step(job, scene, findings, sightings)) continue;

    write_back(job, scene, findings, sightings);
    if (!findings.mergers.empty()) book_mergers(job, scene, findings, stars.front().velocity);
    job.roster.binaries.note(scene, findings, job.events);
    return;
  }
}

/// Two large stars have some energy in the tide of all that lies beyond the scene, which they lose as one.
void Regrouper::book_mergers(Job& job, const Scene& scene, const Findings& findings, Vec3 drift) {
  std::set<int> in_scene;
  for (const Actor& actor : scene.actors)
    std::ranges::copy(actor.group.rows(), std::inserter(in_scene, in_scene.end()));
  const std::span<const Sighting> all = lookout_.everyone(job.roster, job.parameters);
  const auto potential = [&](Vec3 x) {
    double sum = job.rules.field_potential ? job.rules.field_potential(scene.origin + x) : 0;
    for (const Sighting& other : all) {
      const Vec3 r = load_vec3(other.x) - scene.origin - x;
      if (!in_scene.contains(other.star))
        sum -= job.roster.masses()[other.star] / std::sqrt(dot(r, r) + job.parameters.softening2);
    }
    return sum;
  };
  // Where all far steps end anyway, as at the start, they can take the change in whole.
  if (bequeath_ && scene.now.in_era == 0) loop_.buffers.host_clock().renewal = 1;
  for (const Merger& merger : findings.mergers) {
    const Member& product = merger.product;
    const double at_centre = potential(product.position);
    double tidal_energy = 0;
    for (const Member& star : merger.stars)
      tidal_energy += star.mass * (potential(star.position) - at_centre);
    job.roster.book({.energy = tidal_energy});
    job.events.push_back({.time = scene.now.total(),
                          .kind = Event::Kind::merger,
                          .id1 = static_cast<std::uint64_t>(product.star),
                          .id2 = merger.stars[1].star,
                          .a = merger.a,
                          .e = merger.e,
                          .body = {product.mass, scene.origin + product.position, drift + product.velocity},
                          .energy = merger.energy + tidal_energy});
  }
}

/// Stars that change, or that feel the change, must end a step now. Returns whether any had to be made to.
bool Regrouper::bring_into_step(Job& job, const Scene& scene, const Findings& findings,
                                std::span<const Sighting> sightings) {
  shared::Clock& clock = loop_.buffers.host_clock();
  const int top = top_level(clock);
  std::map<int, int> late;
  std::vector<const Actor*> changed;
  for (const Actor& actor : scene.actors) {
    if (actor.changed) changed.push_back(&actor);
  }
  const auto require = [&](int row) {
    const int leader = job.roster.leader_of(row);
    if (find(sightings, leader)->time != scene.now.in_era) late[leader] = top;
  };
  std::ranges::for_each(findings.gone, require);
  for (const Actor& actor : scene.actors) {
    const auto feels = [&](const Actor* other) { return is_felt(*other, actor, job.rules); };
    if (actor.changed || (!actor.passive && std::ranges::any_of(changed, feels)))
      std::ranges::for_each(actor.group.rows(), require);
  }
  if (late.empty()) return false;
  if (clock.refreshes > 0) refresh(job, top);  // after earlier changes
  new_levels_ = late;
  clock.refreshes = 1;
  refresh(job, 0);  // the time of a star's last step does not tell its level
  return true;
}

void Regrouper::refresh(const Job& job, int level) {
  send_order(job, level);
  shared::Parameters parameters = job.parameters;
  parameters.errand = shared::only_refresh;
  loop_.run(parameters);
}

void Regrouper::write_back(Job& job, const Scene& scene, const Findings& findings,
                           std::span<const Sighting> sightings) {
  shared::Clock& clock = loop_.buffers.host_clock();
  Roster& roster = job.roster;
  const Vec3 drift = load_vec3(sightings.front().v);
  std::map<int, int> former_leaders;
  for (const Actor& actor : scene.actors) {
    for (const int row : actor.changed ? actor.group.rows() : std::vector<int>{}) {
      former_leaders[row] = roster.leader_of(row);
    }
  }
  std::vector<shared::Edit> edits;
  std::vector<shared::Bequest> bequests;
  for (const int row : findings.gone) {
    edits.push_back({.x = {nowhere.x, nowhere.y, nowhere.z},
                     .star = row,
                     .kind = roster.leader_of(row) == row ? shared::attach_star : shared::move_star,
                     .group = -1,
                     .next_member = -1});
    bequests.push_back({.mass = roster.masses()[row], .giver = row});
    new_levels_[row] = StepBuffers::off_the_clock;
    settled_.push_back(row);
    masses_changed_ = true;
  }
  roster.replace(scene.actors, findings);

  for (const Actor& actor : scene.actors) {
    if (!actor.concerned) continue;
    const std::vector<int> rows = actor.group.rows();
    const std::vector<shared::Link> links = roster.links(actor.group);
    settled_.insert(settled_.end(), rows.begin(), rows.end());
    for (std::size_t k = 0; k < (actor.changed ? rows.size() : 1); ++k) {
      shared::Edit& edit = edits.emplace_back(shared::Edit{
          .star = rows[k],
          .kind = shared::keep_star,
          .group = links[k].group,
          .next_member = links[k].next_member,
          .patience = actor.paired || job.rules.few_body() ? patience_of_pairs : patience_of_singles});
      if (!actor.changed) continue;
      store_vec3(edit.x, scene.origin + actor.position);
      store_vec3(edit.v, drift + actor.velocity);
      edit.mass = roster.masses()[rows[k]];
      edit.radius = k == 0 ? actor.group.reach() : roster.radii()[rows[k]];
      edit.former_leader = former_leaders.at(rows[k]);
      edit.patience = links[k].patience;
      edit.record = actor.group.record;
      const bool stepped = edit.former_leader == rows[k], steps = k == 0;
      edit.kind = stepped == steps ? shared::move_star : steps ? shared::release_star : shared::attach_star;
      new_levels_[rows[k]] = StepBuffers::off_the_clock;
    }
    if (!actor.changed) continue;
    double step = job.parameters.eta / 32 * time_scale(actor, scene, job.rules.softening);
    if (scene.actors.size() == 1) step = scene.era;
    if (!actor.group.is_star()) step = std::min(step, actor.group.record.wake - scene.now.in_era);
    const int level =
        std::min(std::ilogb(clock.era) - std::ilogb(std::max(step, 1e-300)), int{shared::last_level});
    new_levels_[rows[0]] =
        std::max({level, top_level(clock), find(sightings, former_leaders.at(rows[0]))->far_level});
    clock.refreshes = loop_.refreshes_after_change();
  }
  loop_.buffers.make_room(roster.record_count());
  send(job, edits);
  for (shared::Bequest& bequest : bequests) {
    bequest.heir = roster.heir_of(bequest.giver);
    if (!bequeath_ || bequest.heir == Roster::escaped) continue;
    (*bequeath_)(loop_.grid(1 + roster.masses().size() / 256), review_at(loop_.buffers.host_clock()), bequest,
                 loop_.buffers.complete(job.parameters), loop_.buffers);
  }
}

void Regrouper::send(const Job& job, const std::vector<shared::Edit>& edits) {
  if (edits.size() > edits_.size()) edits_.resize(2 * edits.size());
  std::ranges::copy(edits, edits_.host().begin());
  edits_.upload({0, edits.size()}, Transfer::asynchronous);
  edit_(loop_.grid(edits.size()), review_at(loop_.buffers.host_clock()), edits_,
        loop_.buffers.complete(job.parameters), loop_.buffers);
}

}  // namespace tucana
