#include "integrate/harness.hpp"

#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "models/model.hpp"

namespace tucana::test {
namespace {

void advance_until(Integrator& integrator, double time, Integrator::Pause wanted, std::uint64_t most_steps) {
  const std::uint64_t start = integrator.counts().steps;
  while (integrator.advance(time) != wanted) {
    const StepCounts now = integrator.counts();
    if (now.steps - start > most_steps) {
      throw Error("stalled at t = {}, after {} steps in {} blocks", integrator.time(), now.steps, now.blocks);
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

std::unique_ptr<Integrator> Method::start(const Particles& stars) const {
  return make_integrator(shared_device(layout), stars, settings);
}

Sample advance_to(Integrator& integrator, double time, std::uint64_t most_steps) {
  advance_until(integrator, time, Integrator::Pause::reached, most_steps);
  return integrator.sample(time);
}

void advance_to(Integrator& integrator, Integrator::Pause pause) {
  advance_until(integrator, 1e30, pause, stalling_steps);
}

Particles moved(Particles stars, const Sample& sample) {
  stars.position = sample.position;
  stars.velocity = sample.velocity;
  return stars;
}

double energy_error(const Particles& start, const Sample& end, double softening) {
  const auto potential = [&](const Particles& stars) {
    return potential_energy(stars, potentials_on_host(stars, softening));
  };
  const Particles stars = moved(start, end);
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

Particles model(const ModelSettings& settings) {
  return make_model(
      settings, [](const Particles& stars, std::size_t /*targets*/) { return potentials_on_host(stars, 0); });
}

Particles with_clump(Particles stars, std::size_t members, double mass, double size, Vec3 x, Vec3 v) {
  const Particles clump = model({.n = members, .seed = 7});
  for (std::size_t i = 0; i < members; ++i) {
    stars.add(mass * clump.mass[i], x + size * clump.position[i],
              v + std::sqrt(mass / size) * clump.velocity[i]);
  }
  return stars;
}

}  // namespace tucana::test
