#include "integrate/integrator.hpp"

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/stopwatch.hpp"
#include "gravity/potential.hpp"
#include "integrate/failure.hpp"
#include "integrate/frame.hpp"
#include "integrate/groups/regularised.hpp"
#include "integrate/regrouper.hpp"

namespace tucana {
namespace {

IntegratorSettings inward(IntegratorSettings settings, const Frame& frame) {
  settings.dt = frame.duration_inward(settings.dt);
  settings.softening = frame.length_inward(settings.softening);
  return settings;
}

/// Everything at one time, in the integrator's frame. The members of a group are at its centre of mass.
struct Moment {
  Particles stars;
  Roster roster;
};

class DeviceIntegrator final : public Integrator {
 public:
  DeviceIntegrator(Device& device, const Particles& stars, const IntegratorSettings& settings)
      : settings_(resolve(settings, device.info(), stars.size())),
        frame_(stars, settings_.softening),
        masses_(stars.mass),
        radii_(stars.radius),
        given_(frame_.inward(stars)),
        design_(device, given_, inward(settings_, frame_)),
        loop_(device, design_),
        regrouper_(loop_, given_.mass),
        potentials_(device),
        mark_{given_},
        marked_era_(design_.first_era) {
    if (settings_.groups) mark_.roster = first_roster(mark_.stars, marked_era_, rules());
    start_at_mark();
  }

  Pause advance(double time) override {
    constexpr double longest_call = 0.1;
    const Stopwatch call;
    shared::Parameters parameters = design_.parameters(step_factor_);
    parameters.until = frame_.time_inward(time);
    do {
      loop_.run(parameters);
      switch (clock().status) {
        case shared::failed:
          throw explain_failure(loop_.buffers, frame_, given_.id);
        case shared::reached:
          return Pause::reached;
        case shared::check_due:
          tend_groups();
          return Pause::check_due;
        case shared::review_due:
          naming_stalls([&] { regrouper_.run(roster_, rules(), parameters, events_); });
          break;
        default:
          return Pause::breather;
      }
    } while (call.seconds() < longest_call);
    return Pause::breather;
  }

  Sample sample(double time) override {
    const Instant now = instant_of(clock());
    Moment moment = moment_at(time == this->time() ? now.in_era : frame_.time_inward(time) - now.era_start);
    const double softening = rules().softening;
    const bool has_groups = !moment.roster.groups().empty();
    const Particles bodies = has_groups ? moment.roster.as_bodies(moment.stars) : moment.stars;
    std::vector<double> potential = potentials_(bodies, softening, bodies.size());
    Sample sample{.internal_kinetic = frame_.energy_outward(moments(bodies).internal_kinetic),
                  .internal_potential = frame_.energy_outward(potential_energy(bodies, potential)),
                  .group_energy = frame_.energy_outward(moment.roster.energy(softening))};

    moment.roster.resolve(moment.stars);
    place_outward(moment.stars.time == 0 ? given_ : moment.stars, time, sample);
    if (has_groups || frame_.is_shifted()) {
      // The potential must be that of the positions as they are given out, rounding and all.
      Particles& stars = moment.stars;
      for (std::size_t i = 0; i < stars.size(); ++i)
        stars.position[i] = frame_.length_inward(1) * sample.position[i];
      potential = potentials_(stars, softening, stars.size());
    }
    for (double& value : potential) value = frame_.potential_outward(value);
    sample.potential = std::move(potential);
    return sample;
  }

  Sample glimpse() override {
    const Instant now = instant_of(clock());
    Moment moment{given_, roster_};
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    for (std::size_t i = 0; i < motions.size(); ++i) {
      const shared::StoredMotion& motion = motions[i];
      const double dt = now.in_era - motion.time;
      const Vec3 x = load_vec3(motion.x), v = load_vec3(motion.v), a = load_vec3(motion.a),
                 j = load_vec3(motion.j);
      moment.stars.position[i] = x + dt * (v + dt / 2 * (a + dt / 3 * j));
      moment.stars.velocity[i] = v + dt * (a + dt / 2 * j);
    }
    catch_up(moment.roster, now, loop_.buffers.groups);
    moment.roster.resolve(moment.stars);
    Sample sample;
    place_outward(moment.stars, time(), sample);
    return sample;
  }

  std::vector<Event> take_events() override {
    for (Event& event : events_) {
      event.time = frame_.time_outward(event.time);
      event.a = frame_.length_outward(event.a);
      event.id1 = given_.id[event.id1];
      if (event.id2) event.id2 = given_.id[*event.id2];
      for (auto& former : event.former_partners) {
        if (former) former = given_.id[*former];
      }
    }
    return std::exchange(events_, {});
  }

  void remove(std::span<const std::size_t> /*rows*/) override { throw Error("stars cannot be removed yet"); }

  void mark() override {
    mark_ = moment_at(0);
    marked_era_ = clock().era;
    loop_.buffers.forget_shortest_steps();
  }

  void rewind() override { start_at_mark(); }

  void set_step_factor(double factor) override { step_factor_ = factor; }

  State save() override {
    State state;
    loop_.buffers.save(state);
    roster_.save(state, "");
    mark_.roster.save(state, "marked_");
    std::vector<double> marked(6 * given_.size());
    for (std::size_t i = 0; i < given_.size(); ++i) {
      store_vec3(&marked[6 * i], mark_.stars.position[i]);
      store_vec3(&marked[6 * i + 3], mark_.stars.velocity[i]);
    }
    state.arrays["marked_stars"] = std::move(marked);
    state.arrays["marked_times"] = std::vector{mark_.stars.time, marked_era_};
    state.arrays["step_factor"] = std::vector{step_factor_};
    return state;
  }

  void restore(const State& state) override {
    loop_.buffers.restore(state);
    roster_.restore(state, "", given_.size());
    mark_.roster.restore(state, "marked_", given_.size());
    const auto& marked = state.get<double>("marked_stars", 6 * given_.size());
    for (std::size_t i = 0; i < given_.size(); ++i) {
      mark_.stars.position[i] = load_vec3(&marked[6 * i]);
      mark_.stars.velocity[i] = load_vec3(&marked[6 * i + 3]);
    }
    const auto& times = state.get<double>("marked_times", 2);
    mark_.stars.time = times[0];
    marked_era_ = times[1];
    step_factor_ = state.get<double>("step_factor", 1).front();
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
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      // The members of a group step together.
      const int exponent = exponents[roster_.leader_of(static_cast<int>(i))];
      steps.push_back({given_.id[i], frame_.duration_outward(std::ldexp(1.0, exponent))});
    }
    std::ranges::stable_sort(steps, {}, &StarStep::step);
    steps.resize(std::min(count, steps.size()));
    return steps;
  }

  const IntegratorSettings& settings() const override { return settings_; }

 private:
  const shared::Clock& clock() const { return *clock_; }
  GroupRules rules() const { return design_.rules(step_factor_); }

  void start_at_mark() {
    roster_ = mark_.roster;
    events_.clear();
    loop_.buffers.start(mark_.stars, roster_, marked_era_);
  }

  void naming_stalls(const std::function<void()>& work) const {
    try {
      work();
    } catch (const StalledGroup& stall) {
      throw IntegrationError("after t = {:.9g}, {} for stars {} and {}", time(), stall.what(),
                             given_.id[stall.stars[0]], given_.id[stall.stars[1]]);
    }
  }

  void catch_up(Roster& roster, Instant time, Mirror<shared::TightGroup>& records) {
    naming_stalls([&] { roster.catch_up(time, loop_.buffers.read_records(records), rules()); });
  }

  /// At a check: no group is left far behind, and binaries that broke without a review are noticed.
  void tend_groups() {
    const Instant now = instant_of(clock());
    catch_up(roster_, now, loop_.buffers.groups);
    std::vector<int> loose;
    for (const auto& [star, bond] : roster_.binaries.bonds) {
      if (star < bond.partner &&
          (roster_.number_of(star) < 0 || roster_.number_of(star) != roster_.number_of(bond.partner))) {
        loose.push_back(star);
      }
    }
    if (loose.empty()) return;
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    const auto find = [&motions](int star) { return Body{.position = load_vec3(motions[star].x)}; };
    roster_.binaries.note_partings(find, loose, now.total(), events_);
  }

  /// At a time of the present era, from the last block's up to the next one's.
  Moment moment_at(double in_era) {
    const Instant time{instant_of(clock()).era_start, in_era};
    Moment moment{given_, roster_};
    moment.stars.time = time.total();
    const auto place = [&moment](std::size_t star, const shared::StoredMotion& motion) {
      moment.stars.position[star] = load_vec3(motion.x);
      moment.stars.velocity[star] = load_vec3(motion.v);
    };
    if (in_era == 0 && clock().tick == 0) {
      const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
      for (std::size_t star = 0; star < motions.size(); ++star) place(star, motions[star]);
      catch_up(moment.roster, time, loop_.buffers.groups);
      return moment;
    }
    shared::Parameters parameters = design_.parameters(step_factor_);
    parameters.until = in_era;
    parameters.errand = shared::take_sample;
    loop_.run(parameters);
    const auto bodies = static_cast<std::size_t>(clock().at_or_below[0]);
    for (const shared::Outcome& outcome : loop_.buffers.outcomes.read({0, bodies}))
      place(outcome.star, outcome.motion);
    catch_up(moment.roster, time, loop_.buffers.group_outcomes);
    return moment;
  }

  void place_outward(const Particles& stars, double time, Sample& sample) const {
    sample.mass = masses_;
    sample.radius = radii_;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      sample.rows.push_back(i);
      sample.leader.push_back(roster_.leader_of(static_cast<int>(i)));
      sample.position.push_back(frame_.position_outward(stars.position[i], time));
      sample.velocity.push_back(frame_.velocity_outward(stars.velocity[i]));
    }
  }

  IntegratorSettings settings_;
  Frame frame_;
  std::vector<double> masses_, radii_;
  Particles given_;  ///< in the integrator's frame
  StepDesign design_;
  StepLoop loop_;
  const shared::Clock* clock_ = &loop_.buffers.host_clock();
  Regrouper regrouper_;
  Potentials potentials_;
  double step_factor_ = 1;
  Roster roster_;
  std::vector<Event> events_;  ///< in the integrator's frame, with rows for IDs
  Moment mark_;                ///< at the start of an era: all that a fresh start needs
  double marked_era_;
};

}  // namespace

std::unique_ptr<Integrator> make_integrator(Device& device, const Particles& stars,
                                            const IntegratorSettings& settings) {
  if (stars.size() == 0) throw InputError("there are no stars to move");
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (!std::isfinite(stars.mass[i] + norm(stars.position[i]) + norm(stars.velocity[i]))) {
      throw InputError("star {} has a mass, position or velocity that is not finite", stars.id[i]);
    }
  }
  return std::make_unique<DeviceIntegrator>(device, stars, settings);
}

}  // namespace tucana
