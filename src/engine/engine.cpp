#include "engine/engine.hpp"

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/stellar_radius.hpp"
#include "core/stopwatch.hpp"
#include "engine/external_frame.hpp"
#include "engine/failure.hpp"
#include "engine/frame.hpp"
#include "engine/interrupt_handler.hpp"
#include "engine/tidal_ledger.hpp"
#include "engine/user_frame.hpp"
#include "gravity/potential.hpp"
#include "subsystems/first_subsystems.hpp"
#include "subsystems/regularised.hpp"

namespace tucana {
namespace {

class DeviceEngine final : public Engine {
 public:
  DeviceEngine(Device& device, const StarTable& stars, const EngineSettings& settings, Beginning beginning)
      : settings_(resolve(settings, device.info(), stars)),
        frame_(stars, settings_),
        external_frame_(frame_.inward(settings_).field, frame_),
        units_(stars.units),
        user_frame_(stars, settings.mergers != Mergers::none, frame_, external_frame_),
        given_(frame_.inward(stars)),
        design_(device, given_, frame_.inward(settings_), frame_.is_guided()),
        loop_(device, design_),
        interrupt_handler_(loop_, design_),
        potentials_(device),
        mark_{given_, first_table()},
        marked_longest_step_(design_.first_longest_step) {
    loop_.buffers.field.write(external_frame_.field().components());
    if (beginning == Beginning::by_restore) return;
    mark_the_beginning();
    start_at_mark();
  }

  Pause advance(double time) override {
    constexpr double longest_call = 0.1;
    const Stopwatch call;
    const double until = frame_.time_inward(time);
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
          tend_subsystems();
          tidal_ledger_.restore_momentum();
          return Pause::check_due;
        case shared::interrupt_due:
          interrupt_with(&InterruptHandler::run);
          break;
        default:
          return Pause::yield;
      }
    } while (call.seconds() < longest_call);
    return Pause::yield;
  }

  Sample sample(double time) override {
    const Instant now = instant_of(clock());
    Moment moment =
        moment_at(time == this->time() ? now.since_sync : frame_.time_inward(time) - now.sync_time);
    const SubsystemTable& table = moment.table;
    const double softening = rules().softening;
    const bool has_subsystems = !table.subsystems().empty();
    const StarTable bodies = has_subsystems ? table.as_bodies(moment.stars) : moment.present();
    std::vector<double> potential = potentials_(bodies, softening, bodies.size());
    const double field_energy = external_frame_.energy_of(bodies, moment.stars.time) - first_field_energy_;

    table.resolve(moment.stars);
    if (moment.stars.time == 0) moment.stars = given_;
    Sample sample = user_frame_.stars_of(moment);
    sample.internal_kinetic = frame_.energy_outward(moments(bodies).internal_kinetic);
    sample.internal_potential = frame_.energy_outward(potential_energy(bodies, potential));
    sample.subsystem_energy = frame_.energy_outward(table.energy());
    sample.tidal_energy = frame_.energy_outward(field_energy - moment.tidal_work);
    sample.dissipated_energy = frame_.energy_outward(table.loss().energy);
    sample.dissipated_angular_momentum = frame_.angular_momentum_outward(table.loss().angular_momentum);
    if (has_subsystems || frame_.is_shifted()) {
      // The potential must be that of the positions as they are given out, rounding and all.
      StarTable stars = moment.present();
      for (std::size_t i = 0; i < stars.size(); ++i)
        stars.position[i] = frame_.length_inward(1) * sample.position[i];
      potential = potentials_(stars, softening, stars.size());
    }
    for (double& value : potential) value = frame_.potential_outward(value);
    sample.potential = std::move(potential);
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
    moment.table.resolve(moment.stars);
    external_frame_.go_to(now.total());
    return user_frame_.stars_of(moment);
  }

  std::vector<Event> take_events() override { return std::exchange(events_, {}); }

  void remove(std::span<const std::size_t> rows) override {
    if (!settings_.frequent_checks) throw Error("this integrator was not made for removing stars");
    std::vector<int> leaving(rows.begin(), rows.end());
    std::ranges::sort(leaving);
    interrupt_with(&InterruptHandler::remove, std::move(leaving));
    tidal_ledger_.accept_momentum();
  }

  void mark() override {
    mark_ = moment_at(0);
    marked_longest_step_ = clock().longest_step;
    external_frame_.mark();
    loop_.buffers.forget_shortest_steps();
  }

  void rewind() override { start_at_mark(); }

  void set_step_factor(double factor) override { step_factor_ = factor; }

  State save() override {
    State state;
    loop_.buffers.save(state);
    table_.save(state, "");
    mark_.table.save(state, "marked_");
    std::vector<double> marked(6 * given_.size());
    for (std::size_t i = 0; i < given_.size(); ++i) {
      store_vec3(&marked[6 * i], mark_.stars.position[i]);
      store_vec3(&marked[6 * i + 3], mark_.stars.velocity[i]);
    }
    state.arrays["marked_stars"] = std::move(marked);
    state.arrays["marked_times"] = std::vector{mark_.stars.time, marked_longest_step_};
    if (design_.guided) state.arrays["marked_tidal_work"] = std::vector{mark_.tidal_work};
    if (design_.field) state.arrays["first_field_energy"] = std::vector{first_field_energy_};
    tidal_ledger_.save(state);
    state.arrays["step_factor"] = std::vector{step_factor_};
    return state;
  }

  void restore(const State& state) override {
    external_frame_ = ExternalFrame(external_frame_.field(), frame_);
    if (state.arrays.contains("first_field_energy")) {
      first_field_energy_ = state.get<double>("first_field_energy", 1).front();
    } else if (design_.field) {  // older checkpoints lack it
      mark_ = {given_, first_table()};
      marked_longest_step_ = design_.first_longest_step;
      mark_the_beginning();
    }
    table_ = mark_.table = first_table();
    table_.restore(state, "");
    mark_.table.restore(state, "marked_");
    loop_.buffers.restore(state, table_);
    const auto& marked = state.get<double>("marked_stars", 6 * given_.size());
    for (std::size_t i = 0; i < given_.size(); ++i) {
      mark_.stars.position[i] = load_vec3(&marked[6 * i]);
      mark_.stars.velocity[i] = load_vec3(&marked[6 * i + 3]);
    }
    const auto& times = state.get<double>("marked_times", 2);
    mark_.stars.time = times[0];
    marked_longest_step_ = times[1];
    step_factor_ = state.get<double>("step_factor", 1).front();
    mark_.tidal_work = state.get_or("marked_tidal_work", 1, 0.0).front();
    tidal_ledger_.restore(state);
    external_frame_.go_to(mark_.stars.time);
    external_frame_.mark();
    external_frame_.go_to(instant_of(clock()).total());
  }

  double time() const override { return frame_.time_outward(instant_of(clock()).total()); }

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
      const int exponent = exponents[table_.leader_of(static_cast<int>(i))];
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

  SubsystemRules rules() const {
    SubsystemRules rules = design_.rules(step_factor_);
    if (settings_.mergers == Mergers::on_main_sequence) {
      rules.radius_of_mass = [this](double mass) {
        return frame_.length_inward(main_sequence_radius(frame_.mass_outward(mass), units_));
      };
    }
    if (design_.field) {
      rules.field_potential = [this](Vec3 x) {
        return external_frame_.field().potential(
            external_frame_.origin(instant_of(clock()).total()).position + x);
      };
      rules.field_pull = [this](Vec3 x, double size) {
        return external_frame_.pull_at(x, size, instant_of(clock()).total());
      };
    }
    return rules;
  }

  /// For the guiding centre's present segment, which it sends to the device.
  shared::Parameters parameters() {
    const shared::GuidingCentreSegment* segment = external_frame_.segment();
    if (segment != nullptr && std::exchange(sent_segment_, segment->start) != segment->start)
      loop_.buffers.guiding_centre.write({segment, 1});
    return external_frame_.complete(design_.parameters(step_factor_));
  }

  void mark_the_beginning() {
    if (settings_.subsystems) find_first_subsystems(mark_.table, mark_.stars, marked_longest_step_, rules());
    first_field_energy_ = external_frame_.energy_of(mark_.table.as_bodies(mark_.stars), 0);
  }

  void start_at_mark() {
    table_ = mark_.table;
    events_.clear();
    external_frame_.go_to(mark_.stars.time);
    loop_.buffers.start(mark_.stars, table_, marked_longest_step_);
    tidal_ledger_.open(mark_.tidal_work);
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

  /// At a check: no subsystem is left far behind, and binaries that broke without an interrupt are noticed.
  void tend_subsystems() {
    const Instant now = instant_of(clock());
    catch_up(table_, now, loop_.buffers.subsystems);
    std::vector<int> loose;
    for (const auto& [star, bond] : table_.binaries.bonds) {
      if (star < bond.partner &&
          (table_.number_of(star) < 0 || table_.number_of(star) != table_.number_of(bond.partner))) {
        loose.push_back(star);
      }
    }
    if (loose.empty()) return;
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    const auto find = [&motions](int star) { return Body{.position = load_vec3(motions[star].x)}; };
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
      moment.tidal_work = tidal_ledger_.work(table_, false);
      return moment;
    }
    shared::Parameters parameters = this->parameters();
    parameters.until = since_sync;
    parameters.request = shared::take_sample;
    loop_.run(parameters);
    const auto bodies = static_cast<std::size_t>(clock().at_or_below[0]);
    for (const shared::Outcome& outcome : loop_.buffers.outcomes.read({0, bodies}))
      place(outcome.star, outcome.motion);
    catch_up(moment.table, time, loop_.buffers.subsystem_outcomes);
    moment.tidal_work = tidal_ledger_.work(table_, true);
    return moment;
  }

  EngineSettings settings_;
  Frame frame_;
  ExternalFrame external_frame_;
  Units units_;
  UserFrame user_frame_;
  StarTable given_;  ///< in the engine's frame
  StepDesign design_;
  StepLoop loop_;
  const shared::Clock* clock_ = &loop_.buffers.host_clock();
  InterruptHandler interrupt_handler_;
  TidalLedger tidal_ledger_{loop_.buffers};
  Potentials potentials_;
  double step_factor_ = 1;
  SubsystemTable table_;
  std::vector<Event> events_;
  double sent_segment_ = -1;  ///< the start of the guiding centre's segment that the device has
  double first_field_energy_ = 0;
  Moment mark_;  ///< at the start of a longest step: all that a fresh start needs
  double marked_longest_step_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(Device& device, const StarTable& stars, const EngineSettings& settings,
                                    Beginning beginning) {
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
