#include "engine/engine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/moments.hpp"
#include "core/stellar_radius.hpp"
#include "core/stopwatch.hpp"
#include "engine/external_frame.hpp"
#include "engine/failure.hpp"
#include "engine/frame.hpp"
#include "engine/interrupt_handler.hpp"
#include "engine/step_handover.hpp"
#include "engine/tidal_ledger.hpp"
#include "engine/user_frame.hpp"
#include "gravity/potential.hpp"
#include "subsystems/first_subsystems.hpp"
#include "subsystems/regularised.hpp"

namespace tucana {
namespace {

/// What a sample has worked out, and a change can build on. All is in the engine's frame.
struct Sampled {
  Moment moment;
  StarTable members;  ///< the stars of the moment, resolved
  double since_sync = 0;
  Vec3 excess_velocity;
  double field_energy = 0;
  StarTable bodies, shown;  ///< with subsystems as one, and as the stars are given out
  std::vector<double> body_potential, shown_potential;
};

/// Returns what the potential energy within subsystems gains if `sampled.members` take the place of the shown
/// stars.
double rounding_energy(const Sampled& sampled, double softening) {
  const SubsystemTable& table = sampled.moment.table;
  const auto closeness = [softening](Vec3 r) { return 1 / std::sqrt(dot(r, r) + softening * softening); };
  std::vector<Vec3> shown(table.masses().size());
  for (std::size_t k = 0; k < sampled.shown.size(); ++k)
    shown[sampled.shown.id[k]] = sampled.shown.position[k];
  return table.sum_over_subsystems([&](const Subsystem& subsystem) {
    double gain = 0;
    const std::vector<int> rows = subsystem.rows();
    for (const int i : rows) {
      for (const int k : rows) {
        const double masses = table.masses()[i] * table.masses()[k];
        if (i >= k || masses == 0) continue;
        gain += masses * (closeness(shown[i] - shown[k]) -
                          closeness(sampled.members.position[i] - sampled.members.position[k]));
      }
    }
    return gain;
  });
}

/// A saved state without this key is in a frame of the first release.
constexpr const char* runaways_key = "frame/leaves_out_runaways";

bool has_first_frame(const Beginning& beginning) {
  const auto* saved = std::get_if<const State*>(&beginning);
  return saved != nullptr && !StateReader(**saved).has(runaways_key);
}

class DeviceEngine final : public Engine {
 public:
  DeviceEngine(Device& device, const StarTable& stars, const EngineSettings& settings,
               const Beginning& beginning)
      : settings_(resolve(settings, device.info(), stars)),
        has_first_frame_(has_first_frame(beginning)),
        frame_(stars, settings_, has_first_frame_),
        external_frame_(frame_.inward(settings_).field, frame_),
        units_(stars.units),
        user_frame_(stars, settings.mergers != Mergers::none, frame_, external_frame_),
        given_(frame_.inward(stars)),
        given_time_(stars.time),
        scales_(given_),
        design_(device, given_, frame_.inward(settings_), frame_.is_guided()),
        loop_(device, design_),
        interrupt_handler_(loop_, design_),
        potentials_(device, settings.far_force),
        rollback_{given_, first_table()},
        rollback_longest_step_(design_.first_longest_step) {
    if (const auto* saved = std::get_if<const State*>(&beginning)) {
      restore(**saved);
    } else {
      begin(std::get<Handover>(beginning));
    }
  }

  Pause advance(double time) override {
    constexpr double longest_call = 0.1;
    const Stopwatch call;
    const double until = end_for(time);
    // The forces after a change wait until time moves on, so that a look makes no difference to a second
    // change.
    if (is_changed_ && until <= given_.time) return Pause::reached;
    sampled_.reset();
    do {
      shared::Parameters parameters = this->parameters();
      parameters.until = std::min(until, external_frame_.horizon());
      loop_.run(parameters);
      switch (clock().status) {
        case shared::failed:
          throw explain_failure(loop_.buffers, frame_, given_.id);
        case shared::reached:
          if (parameters.until == until) return Pause::reached;
          external_frame_.go_to(std::nextafter(parameters.until, INFINITY));
          break;
        case shared::check_due:
          prepare_check();
          return Pause::check_due;
        case shared::interrupt_due:
          interrupt_with(&InterruptHandler::run);
          if (std::ranges::any_of(events_, [](const Event& event) { return about(event.kind).can_stop; }))
            return Pause::yield;
          break;
        default:
          return Pause::yield;
      }
    } while (call.seconds() < longest_call);
    return Pause::yield;
  }

  double nearest_sync(double time) const override { return frame_.time_outward(sync_near(time)); }

  bool pause_for_check(double time) override {
    if (clock().tick != 0 || time != this->time() || time == given_time_) return false;
    loop_.buffers.host_clock().work = 0;
    loop_.buffers.clock.upload();
    prepare_check();
    return true;
  }

  Sample sample(double time) override {
    const Instant now = instant_of(clock());
    const double since_sync = time == this->time()
                                  ? now.since_sync
                                  : std::max(now.since_sync, frame_.time_inward(time) - now.sync_time);
    sampled_.reset();
    Sampled sampled{.moment = moment_at(since_sync), .since_sync = since_sync};
    const Moment& moment = sampled.moment;
    sampled.excess_velocity = tidal_ledger_.excess_velocity(moment.stars, moment.table, since_sync);
    sampled.members = is_as_given(moment) ? given_ : moment.resolved();
    Sample sample = user_frame_.stars_of(moment.table, sampled.members);
    sum_energies(sampled, nullptr, sample);
    sample.tidal_energy = tidal_energy(sampled);
    // The stars lie about a unit of length from their centre.
    const double mass = std::reduce(moment.table.masses().begin(), moment.table.masses().end());
    sample.peak_tidal_energy = frame_.energy_outward(mass * external_frame_.strongest_tide() / 2);
    sampled_ = std::move(sampled);
    return sample;
  }

  std::optional<Sample> apply(double time, std::span<const StarChange> changes,
                              double sync_interval) override {
    if (!sampled_) sample(time);
    Sampled before = std::exchange(sampled_, std::nullopt).value_or(Sampled{});
    std::vector<MemberChange> inner;
    inner.reserve(changes.size());
    for (const StarChange& change : changes) inner.push_back(user_frame_.inward(change, before.moment.table));
    if (!is_made_for(before, inner)) return {};
    const double tidal_energy_before = tidal_energy(before);
    std::vector<double> masses = user_frame_.masses_in(before.moment.table);
    StepHandover steps(loop_, design_, before.moment, before.since_sync, scales_.speed, inner);
    const double longest_step = longest_step_within(sync_interval);
    steps.set_longest_step(longest_step);
    Sampled after{.moment = std::move(before.moment)};
    if (!mend(after.moment, before.since_sync, longest_step, inner, steps.displaced_stars(inner))) return {};

    given_ = std::move(before.members);
    for (const MemberChange& change : inner) {
      given_.position[change.star] += change.shift;
      given_.velocity[change.star] += change.kick;
    }
    for (const StarChange& change : changes) masses[change.row] = change.to.mass;
    user_frame_.set_masses(std::move(masses));
    given_.time = after.moment.stars.time;
    given_time_ = time;
    given_count_ = static_cast<std::int64_t>(after.moment.table.present_count());
    is_changed_ = true;

    // The stars as they are given keep the error in their mean velocity, which is no part of the change.
    for (Vec3& v : after.moment.stars.velocity) v -= before.excess_velocity;
    std::move(steps).start(after.moment);
    table_ = after.moment.table;
    tidal_ledger_.open(after.moment.tidal_work);
    after.members = given_;
    Sample sample = user_frame_.stars_of(table_, given_);
    std::size_t place = 0;
    for (const StarChange& change : changes) {
      if (change.leaves) continue;
      while (sample.rows[place] < change.row) ++place;
      sample.position[place] = change.to.position;
    }
    sum_energies(after, &before, sample);
    first_field_energy_ += after.field_energy - before.field_energy;
    sample.tidal_energy = tidal_energy_before;
    keep_as_rollback_point(std::move(after.moment));
    return sample;
  }

  Sample predicted_stars() override {
    const Instant now = instant_of(clock());
    Moment moment{given_, table_};
    moment.stars.time = now.total();
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    for (std::size_t i = 0; i < motions.size(); ++i) {
      const shared::StoredMotion& motion = motions[i];
      const double dt = now.since_sync - motion.time;
      const Vec3 x = load_vec3(motion.x), v = load_vec3(motion.v), a = load_vec3(motion.a),
                 j = load_vec3(motion.j);
      moment.stars.position[i] = x + dt * (v + dt / 2 * (a + dt / 3 * j));
      moment.stars.velocity[i] = v + dt * (a + dt / 2 * j);
    }
    catch_up(moment.table, now, loop_.buffers.subsystems);
    external_frame_.go_to(now.total());
    return user_frame_.stars_of(moment.table, moment.resolved());
  }

  std::vector<double> potentials(const StarTable& before, std::span<const double> known,
                                 const StarTable& stars) override {
    return potentials_.after_change(before, known, stars, settings_.softening);
  }

  Handover hand_over(const Sample& last) const override {
    Handover handover{
        .counts = counts(),
        .step_factor = step_factor_,
        .earlier = {last.tidal_energy, last.dissipated_energy, last.dissipated_angular_momentum},
        .excess_velocity = last.excess_velocity,
        .kT = frame_.energy_outward(table_.binaries.kT)};
    for (std::size_t k = 0; k < last.position_remainder.size(); ++k)
      handover.position_remainders[given_.id[last.rows[k]]] = last.position_remainder[k];
    for (const auto& [star, bond] : table_.binaries.bonds) {
      handover.hard_binaries.push_back(
          {given_.id[star], given_.id[bond.partner], frame_.length_outward(bond.a), bond.e});
    }
    return handover;
  }

  std::vector<Event> take_events() override { return std::exchange(events_, {}); }

  void remove(std::span<const std::size_t> rows) override {
    if (!settings_.frequent_checks) throw Error("this engine was not made for removing stars");
    std::vector<int> leaving(rows.begin(), rows.end());
    std::ranges::sort(leaving);
    sampled_.reset();
    interrupt_with(&InterruptHandler::remove, std::move(leaving));
    tidal_ledger_.accept_momentum();
  }

  void set_rollback_point() override {
    const bool is_sampled = sampled_ && sampled_->since_sync == 0;
    keep_as_rollback_point(is_sampled ? sampled_->moment : moment_at(0));
    loop_.buffers.forget_shortest_steps();
  }

  void roll_back() override { start_at_rollback_point(); }

  void set_step_factor(double factor) override { step_factor_ = factor; }

  State save() override {
    State state;
    const StateWriter file(state);
    loop_.buffers.save(file);
    transfer(file);
    if (!has_first_frame_) file(runaways_key, 1);
    if (is_changed_) transfer_change(file / "change");
    if (rollback_.stars.time == given_.time) transfer_given(file / "given");
    table_.save(file / "subsystems");
    rollback_.table.save(file / "rollback/subsystems");
    tidal_ledger_.save(file / "tidal_ledger");
    return state;
  }

  double time() const override {
    const double now = instant_of(clock()).total();
    return now == given_.time ? given_time_ : frame_.time_outward(now);
  }

  double crossing_time() const override { return frame_.duration_outward(1); }

  StepCounts counts() const override {
    return {static_cast<std::uint64_t>(clock().steps), static_cast<std::uint64_t>(clock().far_steps),
            static_cast<std::uint64_t>(clock().blocks)};
  }

  std::vector<StarStep> shortest_steps(std::size_t count) override {
    const std::vector<int> exponents = loop_.buffers.shortest_step.read();
    std::vector<StarStep> steps;
    for (const std::size_t i : table_.present()) {
      // The members of a subsystem step together.
      const int exponent = exponents[table_.first_star_of(static_cast<int>(i))];
      steps.push_back({given_.id[i], frame_.duration_outward(std::ldexp(1.0, exponent))});
    }
    std::ranges::stable_sort(steps, {}, &StarStep::step);
    steps.resize(std::min(count, steps.size()));
    return steps;
  }

  const EngineSettings& settings() const override { return settings_; }

 private:
  const shared::Clock& clock() const { return *clock_; }

  SubsystemTable first_table() const { return {given_, design_.contacts, design_.rules(1).softening}; }

  SubsystemRules rules() const { return rules(instant_of(clock()).total()); }

  SubsystemRules rules(double time) const {
    SubsystemRules rules = design_.rules(step_factor_);
    if (settings_.mergers == Mergers::on_main_sequence) {
      rules.radius_of_mass = [this](double mass) {
        return frame_.length_inward(main_sequence_radius(frame_.mass_outward(mass), units_));
      };
    }
    rules.count_hierarchies = [this](int most) {
      int count = 0;
      for (const auto& [number, subsystem] : table_.subsystems()) {
        if (subsystem->hierarchy.is_nested() && ++count == most) break;
      }
      return count;
    };
    if (design_.field) {
      rules.field_potential = [this, time](Vec3 x) { return external_frame_.potential_at(x, time); };
      rules.field_pull = [this, time](Vec3 x, double size) { return external_frame_.pull_at(x, size, time); };
    }
    return rules;
  }

  double sync_near(double time) const {
    const shared::Clock& now = clock();
    return now.origin +
           std::round((frame_.time_inward(time) - now.origin) / now.longest_step) * now.longest_step;
  }

  /// Returns `time` in the engine's frame. No rounding may keep the clock from a sync that falls at that
  /// time.
  double end_for(double time) const {
    if (time == given_time_) return given_.time;
    const double sync = sync_near(time);
    if (frame_.time_outward(sync) != time) return frame_.time_inward(time);
    const double sync_before = sync_near(frame_.time_outward(sync - clock().longest_step));
    return sync - sync_before < clock().longest_step ? std::nextafter(sync, INFINITY) : sync;
  }

  bool is_as_given(const Moment& moment) const {
    return moment.stars.time == given_.time && std::cmp_equal(moment.table.present_count(), given_count_);
  }

  double tidal_energy(const Sampled& sampled) const {
    return earlier_.tidal_energy +
           frame_.energy_outward(sampled.field_energy - first_field_energy_ - sampled.moment.tidal_work);
  }

  /// Completes a sample that has its stars, but for the tidal energy. If they differ little from those that
  /// were sampled `before`, at the same time, that takes no sum over all pairs.
  void sum_energies(Sampled& now, const Sampled* before, Sample& sample) {
    const auto sum = [&](StarTable Sampled::*stars, std::vector<double> Sampled::*potential) {
      const double softening = rules().softening;
      now.*potential = before != nullptr ? potentials_.after_change(before->*stars, before->*potential,
                                                                    now.*stars, softening)
                                         : potentials_(now.*stars, softening, (now.*stars).size());
    };
    const Moment& moment = now.moment;
    const SubsystemTable& table = moment.table;
    const bool has_subsystems = !table.subsystems().empty();
    now.bodies = has_subsystems ? table.as_bodies(moment.stars) : moment.present(moment.stars);
    sum(&Sampled::bodies, &Sampled::body_potential);
    // The stars' potential must be that of the positions as they are given out, rounding and all.
    now.shown = moment.present(now.members);
    for (std::size_t i = 0; i < now.shown.size(); ++i)
      now.shown.position[i] = frame_.length_inward(1) * sample.position[i];
    if (has_subsystems || now.shown.position != now.bodies.position) {
      sum(&Sampled::shown, &Sampled::shown_potential);
    } else {
      now.shown_potential = now.body_potential;
    }
    now.field_energy = external_frame_.energy_of(now.bodies, moment.stars.time);

    for (const double value : now.shown_potential)
      sample.potential.push_back(frame_.potential_outward(value));
    if (frame_.is_shifted())
      sample.rounding_energy = frame_.energy_outward(rounding_energy(now, rules().softening));
    sample.is_as_given = is_as_given(moment);
    sample.excess_velocity = frame_.velocity_outward(now.excess_velocity);
    sample.internal_kinetic = frame_.energy_outward(moments(now.bodies).internal_kinetic);
    sample.internal_potential = frame_.energy_outward(potential_energy(now.bodies, now.body_potential));
    sample.subsystem_energy = frame_.energy_outward(table.energy());
    sample.dissipated_energy = earlier_.dissipated_energy + frame_.energy_outward(table.loss().energy);
    sample.dissipated_angular_momentum =
        earlier_.dissipated_angular_momentum + frame_.angular_momentum_outward(table.loss().angular_momentum);
  }

  /// Whether the kernels, the frame and the design of the steps serve for the changed stars too.
  bool is_made_for(const Sampled& before, std::span<const MemberChange> changes) const {
    StarTable stars = before.moment.present(before.members);
    std::size_t k = 0;
    for (const MemberChange& change : changes) {
      while (std::cmp_less(stars.id[k], change.star)) ++k;
      if (change.leaves ? !design_.indexed_sources : (change.mass == 0) != (stars.mass[k] == 0)) return false;
      stars.mass[k] = change.leaves ? 0 : change.mass;
      stars.position[k] += change.shift;
      stars.velocity[k] += change.kick;
    }
    return scales_.serve_for(Scales(stars));
  }

  /// Returns the longest step for after a change. One that an earlier change has shortened grows back.
  double longest_step_within(double interval) const {
    // A saved clock must have had a block for each longest step that fits into its time.
    const double least = 2 * instant_of(clock()).total() / static_cast<double>(clock().blocks + 1);
    const double limit = std::max(interval / std::abs(crossing_time()), least);
    double step = std::max(clock().longest_step, design_.first_longest_step);
    while (step > limit) step /= 2;
    return step;
  }

  /// Makes the changes in `moment`. Returns false if so many stars may have new partners that the search of a
  /// new engine is quicker.
  bool mend(Moment& moment, double since_sync, double longest_step, std::span<MemberChange> changes,
            std::vector<int> suspects) const {
    const Instant now{instant_of(clock()).sync_time, since_sync};
    const SubsystemRules rules = this->rules(now.total());
    bool is_quick = true;
    naming_stalls([&] {
      const std::vector<int> freed =
          mend_subsystems(moment.table, moment.stars, changes, now, longest_step, rules);
      suspects.insert(suspects.end(), freed.begin(), freed.end());
      is_quick = suspects.size() <= 64 + moment.stars.size() / 1000;
      if (is_quick && settings_.subsystems)
        find_subsystems_of(suspects, moment.table, moment.stars, longest_step, rules);
    });
    for (int star = 0; star < std::ssize(moment.stars.position); ++star) {
      if (moment.table.is_gone(star)) moment.stars.position[star] = nowhere;
    }
    return is_quick;
  }

  void keep_as_rollback_point(Moment moment) {
    rollback_ = std::move(moment);
    rollback_longest_step_ = clock().longest_step;
    external_frame_.mark();
  }

  /// For the guiding centre's present segment, which it sends to the device.
  shared::Parameters parameters() {
    const shared::GuidingCentreSegment* segment = external_frame_.segment();
    if (segment != nullptr && std::exchange(sent_segment_, segment->start) != segment->start)
      loop_.buffers.guiding_centre.write({segment, 1});
    if (const auto components = external_frame_.take_new_components(); !components.empty())
      loop_.buffers.field.write(components);
    return external_frame_.complete(design_.parameters(step_factor_));
  }

  /// Saves or restores the members that are plain numbers.
  void transfer(const auto& file) {
    file("step_factor", step_factor_);
    file("first_field_energy", first_field_energy_);
    file("earlier/tidal_energy", earlier_.tidal_energy);
    file("earlier/dissipated_energy", earlier_.dissipated_energy);
    file("earlier/dissipated_angular_momentum", earlier_.dissipated_angular_momentum);
    file.column("rollback/position", rollback_.stars.position);
    file.column("rollback/velocity", rollback_.stars.velocity);
    file("rollback/time", rollback_.stars.time);
    file("rollback/longest_step", rollback_longest_step_);
    file("rollback/tidal_work", rollback_.tidal_work);
  }

  /// Saves or restores what is left of the last change.
  void transfer_change(const auto& file) {
    file("time", given_.time);
    file("user_time", given_time_);
    file("stars", given_count_);
    user_frame_.transfer(file);
  }

  /// These are needed only while the engine can return to the time at which they were given.
  void transfer_given(const auto& file) {
    file.column("position", given_.position);
    file.column("velocity", given_.velocity);
  }

  void restore(const State& state) {
    const StateReader file(state);
    transfer(file);
    is_changed_ = file.has("change/time");
    if (is_changed_) transfer_change(file / "change");
    if (file.has("given/position")) transfer_given(file / "given");
    table_ = first_table();
    table_.restore(file / "subsystems");
    rollback_.table.restore(file / "rollback/subsystems");
    loop_.buffers.restore(file, table_);
    tidal_ledger_.restore(file / "tidal_ledger");
    const double now = instant_of(clock()).total();
    require_saved(given_.time <= rollback_.stars.time && rollback_.stars.time <= now, "the times");
    external_frame_.go_to(rollback_.stars.time);
    external_frame_.mark();
    external_frame_.go_to(now);
  }

  /// Finds the first subsystems, takes over from the engine before, and makes that the rollback point.
  void begin(const Handover& handover) {
    step_factor_ = handover.step_factor;
    earlier_ = handover.earlier;
    shared::Clock& clock = loop_.buffers.host_clock();
    clock.steps = static_cast<std::int64_t>(handover.counts.steps);
    clock.far_steps = static_cast<std::int64_t>(handover.counts.far_steps);
    clock.blocks = static_cast<std::int64_t>(handover.counts.blocks);
    for (std::size_t i = 0; i < given_.size() && !handover.position_remainders.empty(); ++i) {
      const auto remainder = handover.position_remainders.find(given_.id[i]);
      if (remainder != handover.position_remainders.end())
        rollback_.stars.position[i] = given_.position[i] += frame_.length_inward(1) * remainder->second;
    }
    if (handover.excess_velocity != Vec3{}) {
      for (Vec3& v : rollback_.stars.velocity) v -= frame_.velocity_inward(handover.excess_velocity);
    }
    if (settings_.subsystems)
      find_first_subsystems(rollback_.table, rollback_.stars, rollback_longest_step_, rules());
    if (handover.kT > 0) keep_hard_binaries(handover);
    first_field_energy_ = external_frame_.energy_of(rollback_.table.as_bodies(rollback_.stars), 0);
    start_at_rollback_point();
  }

  /// A binary that was logged before must not form a second time, nor break without a word.
  void keep_hard_binaries(const Handover& handover) {
    BinaryLog& log = rollback_.table.binaries;
    log.kT = handover.kT / frame_.energy_outward(1);
    std::unordered_map<std::uint64_t, int> row_of;
    for (int row = 0; row < std::ssize(given_.id); ++row) row_of[given_.id[row]] = row;
    const std::map<int, BinaryLog::Bond> found = log.bonds;
    for (const auto& [id, partner, a, e] : handover.hard_binaries) {
      const auto star = row_of.find(id), other = row_of.find(partner);
      if (star == row_of.end() || other == row_of.end()) continue;
      if (found.contains(star->second) || found.contains(other->second)) continue;
      log.bonds[star->second] = {other->second, frame_.length_inward(a), e};
    }
  }

  void start_at_rollback_point() {
    table_ = rollback_.table;
    events_.clear();
    sampled_.reset();
    external_frame_.go_to(rollback_.stars.time);
    loop_.buffers.start(rollback_.stars, table_, rollback_longest_step_);
    tidal_ledger_.open(rollback_.tidal_work);
  }

  void interrupt_with(void (InterruptHandler::*task)(InterruptHandler::Job&), std::vector<int> leaving = {}) {
    InterruptHandler::Job job{
        .table = table_, .rules = rules(), .parameters = parameters(), .leaving = std::move(leaving)};
    naming_stalls([&] { (interrupt_handler_.*task)(job); });
    report(job.events);
  }

  void report(const std::vector<Event>& events) {
    for (const Event& event : events) events_.push_back(user_frame_.event(event));
  }

  void naming_stalls(const std::function<void()>& work) const {
    try {
      work();
    } catch (const StalledSubsystem& stall) {
      throw IntegrationError("after t = {:.9g}, {} for stars {} and {}", time(), stall.what(),
                             given_.id[stall.stars[0]], given_.id[stall.stars[1]]);
    }
  }

  void catch_up(SubsystemTable& table, Instant time, Mirror<shared::SubsystemRecord>& records) {
    naming_stalls([&] { table.catch_up(time, loop_.buffers.read_records(records), rules()); });
  }

  void prepare_check() {
    tend_subsystems();
    tidal_ledger_.restore_momentum();
  }

  /// At a check: no subsystem is left far behind, and binaries that broke without an interrupt are noticed.
  void tend_subsystems() {
    const Instant now = instant_of(clock());
    catch_up(table_, now, loop_.buffers.subsystems);
    table_.book(loop_.buffers.take_relativistic_loss());
    loop_.buffers.drop_room_for_tides();
    report(table_.note_perturbed_pairs(now.total()));
    std::vector<int> loose;
    for (const auto& [star, bond] : table_.binaries.bonds) {
      if (star < bond.partner &&
          (table_.number_of(star) < 0 || table_.number_of(star) != table_.number_of(bond.partner))) {
        loose.push_back(star);
      }
    }
    if (loose.empty()) return;
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    const auto find = [&motions](int star) {
      return Body{motions[star].mass, load_vec3(motions[star].x), load_vec3(motions[star].v)};
    };
    std::vector<Event> events;
    table_.binaries.note_partings(find, loose, now.total(), events);
    report(events);
  }

  /// At a time of the present longest step, from the last block's up to the next one's.
  Moment moment_at(double since_sync) {
    const Instant time{instant_of(clock()).sync_time, since_sync};
    Moment moment{given_, table_};
    moment.stars.time = time.total();
    external_frame_.go_to(time.total());
    const auto place = [&moment](std::size_t star, const shared::StoredMotion& motion) {
      moment.stars.position[star] = load_vec3(motion.x);
      moment.stars.velocity[star] = load_vec3(motion.v);
    };
    if (since_sync == 0 && clock().tick == 0) {
      const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
      for (std::size_t star = 0; star < motions.size(); ++star) place(star, motions[star]);
      catch_up(moment.table, time, loop_.buffers.subsystems);
      moment.table.book(loop_.buffers.relativistic_loss());
      moment.tidal_work = tidal_ledger_.work(table_, false);
      return moment;
    }
    shared::Parameters parameters = this->parameters();
    parameters.until = since_sync;
    parameters.request = shared::take_sample;
    // Stars that have been changed once are likely to be changed again.
    parameters.keeps_sample = is_changed_ && StepHandover::make_room_for_sample(loop_.buffers) ? 1 : 0;
    loop_.run(parameters);
    const std::vector<shared::Outcome> outcomes = loop_.buffers.take_sample(since_sync);
    for (const shared::Outcome& outcome : outcomes) place(outcome.star, outcome.motion);
    moment.table.book(loop_.buffers.relativistic_loss(outcomes));
    catch_up(moment.table, time, loop_.buffers.subsystem_outcomes);
    moment.tidal_work = tidal_ledger_.work(table_, true);
    return moment;
  }

  EngineSettings settings_;
  bool has_first_frame_;
  Frame frame_;
  ExternalFrame external_frame_;
  Units units_;
  UserFrame user_frame_;
  /// The stars at the start or after the last change, in the engine's frame. Only the table has their present
  /// masses.
  StarTable given_;
  double given_time_;                                 ///< in the user's frame
  std::int64_t given_count_ = std::ssize(given_.id);  ///< of those that were not gone
  bool is_changed_ = false;
  Scales scales_;
  StepDesign design_;
  StepLoop loop_;
  const shared::Clock* clock_ = &loop_.buffers.host_clock();
  InterruptHandler interrupt_handler_;
  TidalLedger tidal_ledger_{loop_.buffers};
  Potentials potentials_;
  double step_factor_ = 1;
  SubsystemTable table_;
  std::vector<Event> events_;
  std::optional<Sampled> sampled_;  ///< the latest sample, until the stars move on
  double sent_segment_ = -1;        ///< the start of the guiding centre's segment that the device has
  double first_field_energy_ = 0;
  Handover::Earlier earlier_;
  Moment rollback_;  ///< at the start of a longest step: all that a fresh start needs
  double rollback_longest_step_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(Device& device, const StarTable& stars, const EngineSettings& settings,
                                    const Beginning& beginning) {
  if (stars.size() == 0) throw InputError("there are no stars to move");
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (!std::isfinite(stars.mass[i] + norm(stars.position[i]) + norm(stars.velocity[i]))) {
      throw InputError("star {} has a mass, position or velocity that is not finite", stars.id[i]);
    }
  }
  const Moments whole = moments(stars);
  if (!std::isfinite(stars.units.gravitational_constant() * whole.mass * whole.mass + whole.kinetic)) {
    throw InputError("the stars' masses or speeds are too large for their energy to be a finite number");
  }
  return std::make_unique<DeviceEngine>(device, stars, settings, beginning);
}

}  // namespace tucana
