#include "integrate/integrator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "integrate/frame.hpp"
#include "integrate/step_loop.hpp"

namespace tucana {
namespace {

Vec3 as_vec3(const double* v) { return {v[0], v[1], v[2]}; }

IntegratorSettings inward(IntegratorSettings settings, const Frame& frame) {
  settings.dt = frame.duration_inward(settings.dt);
  settings.softening = frame.length_inward(settings.softening);
  return settings;
}

/// The stars at the start of an era, in the integrator's frame: all that a fresh start needs.
struct Mark {
  Particles stars;
  double era = 0;
};

class DeviceIntegrator final : public Integrator {
 public:
  DeviceIntegrator(Device& device, const Particles& stars, const IntegratorSettings& settings)
      : settings_(resolve(settings, device.info(), stars.size())),
        frame_(stars, settings_.softening),
        mark_{frame_.inward(stars)},
        design_(device, mark_.stars, inward(settings_, frame_)),
        loop_(device, design_),
        potentials_(device) {
    mark_.era = design_.first_era;
    start_at_mark();
  }

  Pause advance(double time) override {
    shared::Parameters parameters = design_.parameters(step_factor_);
    parameters.until = frame_.time_inward(time);
    loop_.run(parameters);
    switch (clock().status) {
      case shared::failed:
        throw failure();
      case shared::reached:
        return Pause::reached;
      case shared::check_due:
        return Pause::check_due;
      default:
        return Pause::breather;
    }
  }

  Sample sample(double time) override {
    const bool now = time == this->time();
    Particles stars = stars_at(now ? time_in_era() : frame_.time_inward(time) - era_start());
    const double softening = frame_.length_inward(settings_.softening);
    std::vector<double> potential = potentials_(stars, softening, stars.size());
    Sample sample{.internal_kinetic = frame_.energy_outward(moments(stars).internal_kinetic),
                  .internal_potential = frame_.energy_outward(potential_energy(stars, potential))};
    for (std::size_t i = 0; i < stars.size(); ++i) {
      sample.position.push_back(frame_.position_outward(stars.position[i], time));
      sample.velocity.push_back(frame_.velocity_outward(stars.velocity[i]));
    }
    if (frame_.is_shifted()) {
      // The shift has rounded the positions, and the potential must be theirs.
      for (std::size_t i = 0; i < stars.size(); ++i)
        stars.position[i] = frame_.length_inward(1) * sample.position[i];
      potential = potentials_(stars, softening, stars.size());
    }
    for (double& value : potential) value = frame_.potential_outward(value);
    sample.potential = std::move(potential);
    return sample;
  }

  Sample glimpse() override {
    const double now = time_in_era(), outer_time = time();
    Sample sample;
    for (const shared::StoredMotion& motion : loop_.buffers.motion.read()) {
      const double dt = now - motion.time;
      const Vec3 x = as_vec3(motion.x), v = as_vec3(motion.v), a = as_vec3(motion.a), j = as_vec3(motion.j);
      sample.position.push_back(
          frame_.position_outward(x + dt * (v + dt / 2 * (a + dt / 3 * j)), outer_time));
      sample.velocity.push_back(frame_.velocity_outward(v + dt * (a + dt / 2 * j)));
    }
    return sample;
  }

  void mark() override {
    mark_ = {stars_at(0), clock().era};
    loop_.buffers.forget_shortest_steps();
  }

  void rewind() override { start_at_mark(); }

  void set_step_factor(double factor) override { step_factor_ = factor; }

  State save() override {
    State state;
    loop_.buffers.save(state);
    std::vector<double> marked;
    for (std::size_t i = 0; i < mark_.stars.size(); ++i) {
      const Vec3 x = mark_.stars.position[i], v = mark_.stars.velocity[i];
      marked.insert(marked.end(), {x.x, x.y, x.z, v.x, v.y, v.z});
    }
    state.arrays["marked_stars"] = std::move(marked);
    state.arrays["marked_times"] = std::vector{mark_.stars.time, mark_.era};
    state.arrays["step_factor"] = std::vector{step_factor_};
    return state;
  }

  void restore(const State& state) override {
    loop_.buffers.restore(state);
    const auto& marked = state.get<double>("marked_stars", 6 * mark_.stars.size());
    for (std::size_t i = 0; i < mark_.stars.size(); ++i) {
      mark_.stars.position[i] = as_vec3(&marked[6 * i]);
      mark_.stars.velocity[i] = as_vec3(&marked[6 * i + 3]);
    }
    const auto& times = state.get<double>("marked_times", 2);
    mark_.stars.time = times[0];
    mark_.era = times[1];
    step_factor_ = state.get<double>("step_factor", 1).front();
  }

  double time() const override { return frame_.time_outward(era_start() + time_in_era()); }

  StepCounts counts() const override {
    return {static_cast<std::uint64_t>(clock().steps), static_cast<std::uint64_t>(clock().far_steps),
            static_cast<std::uint64_t>(clock().blocks)};
  }

  std::vector<StarStep> shortest_steps(std::size_t count) override {
    const std::vector<int> exponents = loop_.buffers.shortest_step.read();
    std::vector<StarStep> steps;
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      const double step = settings_.scheme == Scheme::leapfrog
                              ? settings_.dt * step_factor_
                              : frame_.duration_outward(std::ldexp(1.0, exponents[i]));
      steps.push_back({mark_.stars.id[i], step});
    }
    std::ranges::stable_sort(steps, {}, &StarStep::step);
    steps.resize(std::min(count, steps.size()));
    return steps;
  }

  const IntegratorSettings& settings() const override { return settings_; }

 private:
  const shared::Clock& clock() const { return *clock_; }
  double era_start() const { return clock().origin + static_cast<double>(clock().eras) * clock().era; }
  double time_in_era() const {
    return static_cast<double>(clock().tick) * std::ldexp(clock().era, -shared::last_level);
  }

  void start_at_mark() { loop_.buffers.start(mark_.stars, mark_.stars.time, mark_.era); }

  /// In the integrator's frame, at a time counted from the start of the era.
  Particles stars_at(double time) {
    Particles stars = mark_.stars;
    stars.time = era_start() + time;
    const auto place = [&stars](std::size_t star, const shared::StoredMotion& motion) {
      stars.position[star] = as_vec3(motion.x);
      stars.velocity[star] = as_vec3(motion.v);
    };
    if (time == 0 && clock().tick == 0) {
      const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
      for (std::size_t star = 0; star < motions.size(); ++star) place(star, motions[star]);
      return stars;
    }
    shared::Parameters parameters = design_.parameters(step_factor_);
    parameters.until = time;
    parameters.sample = 1;
    loop_.run(parameters);
    for (const shared::Outcome& outcome : loop_.buffers.outcomes.read()) place(outcome.star, outcome.motion);
    return stars;
  }

  /// Names the first of the stars that stopped the clock, and the star nearest to it.
  IntegrationError failure() {
    const int level = clock().deepest_level;
    const auto stopped = static_cast<std::size_t>(clock().at_or_below[level]);
    const std::size_t star = std::ranges::min(loop_.buffers.order.read({0, stopped}));
    const std::vector<shared::StoredMotion> motions = loop_.buffers.motion.read();
    std::string nearest;
    double least_distance = INFINITY;
    for (std::size_t other = 0; other < motions.size(); ++other) {
      const double distance = norm(as_vec3(motions[other].x) - as_vec3(motions[star].x));
      if (other == star || !(distance < least_distance || nearest.empty())) continue;
      least_distance = std::isnan(distance) ? INFINITY : distance;
      nearest = fmt::format(" (nearest: star {} at a distance of {:.2g})", mark_.stars.id[other],
                            frame_.length_outward(distance));
    }
    if (level == shared::not_finite_level) {
      return IntegrationError("at t = {:.9g}, the motion of star {} is no longer finite{}", time(),
                              mark_.stars.id[star], nearest);
    }
    return IntegrationError("at t = {:.9g}, star {} needs a step below the shortest, {:.2g}{}", time(),
                            mark_.stars.id[star],
                            frame_.duration_outward(std::ldexp(clock().era, -shared::last_level)), nearest);
  }

  IntegratorSettings settings_;
  Frame frame_;
  Mark mark_;
  StepDesign design_;
  StepLoop loop_;
  const shared::Clock* clock_ = &loop_.buffers.host_clock();
  Potentials potentials_;
  double step_factor_ = 1;
};

}  // namespace

std::unique_ptr<Integrator> make_integrator(Device& device, const Particles& stars,
                                            const IntegratorSettings& settings) {
  if (stars.size() == 0) throw InputError("there are no stars to move");
  return std::make_unique<DeviceIntegrator>(device, stars, settings);
}

}  // namespace tucana
