#include "engine/harness.hpp"

#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "models/model.hpp"

namespace tucana::test {
namespace {

void advance_until(Engine& engine, double time, Engine::Pause wanted, std::uint64_t most_steps) {
  const std::uint64_t start = engine.counts().steps;
  while (engine.advance(time) != wanted) {
    const StepCounts now = engine.counts();
    if (now.steps - start > most_steps) {
      throw Error("stalled at t = {}, after {} steps in {} blocks", engine.time(), now.steps, now.blocks);
    }
  }
}

}  // namespace

Method Method::scaled(double factor) const {
  Method changed = *this;
  if (settings.scheme != Scheme::leapfrog && settings.eta == 0)
    changed.settings.eta = default_eta(settings.scheme);
  changed.settings.eta *= factor;
  changed.settings.dt *= factor;
  return changed;
}

Method Method::softened(double softening) const {
  Method changed = *this;
  changed.settings.softening = softening;
  return changed;
}

std::unique_ptr<Engine> Method::start(const StarTable& stars) const {
  return make_engine(shared_device(layout), stars, settings);
}

std::unique_ptr<Engine> Method::resume(const StarTable& stars, const State& state) const {
  return make_engine(shared_device(layout), stars, settings, &state);
}

Sample advance_to(Engine& engine, double time, std::uint64_t most_steps) {
  advance_until(engine, time, Engine::Pause::reached, most_steps);
  return engine.sample(time);
}

void advance_to(Engine& engine, Engine::Pause pause) { advance_until(engine, 1e30, pause, stalling_steps); }

StarTable moved(StarTable stars, const Sample& sample) {
  stars.position = sample.position;
  stars.velocity = sample.velocity;
  return stars;
}

double energy_error(const StarTable& start, const Sample& end, double softening) {
  const auto potential = [&](const StarTable& stars) {
    return potential_energy(stars, potentials_on_host(stars, softening));
  };
  const StarTable stars = moved(start, end);
  const double first_potential = potential(start), first = moments(start).internal_kinetic + first_potential;
  const double last = moments(stars).internal_kinetic + potential(stars);
  return std::abs(last - first) / std::min(std::abs(first), -first_potential);
}

double greatest_distance(const std::vector<Vec3>& one, const std::vector<Vec3>& other) {
  double greatest = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    const double distance = norm(one[i] - other.at(i));
    if (std::isnan(distance)) return INFINITY;
    greatest = std::max(greatest, distance);
  }
  return greatest;
}

testing::AssertionResult same_bits(const Sample& one, const Sample& other) {
  if (one.position == other.position && one.velocity == other.velocity) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "positions differ by up to "
                                     << greatest_distance(one.position, other.position) << ", velocities by "
                                     << greatest_distance(one.velocity, other.velocity);
}

StarTable model(const ModelSettings& settings) {
  return make_model(
      settings, [](const StarTable& stars, std::size_t /*targets*/) { return potentials_on_host(stars, 0); });
}

StarTable with_clump(StarTable stars, std::size_t members, double mass, double size, Vec3 x, Vec3 v) {
  const StarTable clump = model({.n = members, .seed = 7});
  for (std::size_t i = 0; i < members; ++i) {
    stars.add(mass * clump.mass[i], x + size * clump.position[i],
              v + std::sqrt(mass / size) * clump.velocity[i]);
  }
  return stars;
}

}  // namespace tucana::test
