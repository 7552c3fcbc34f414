// For the tests of fields, tracers, escapes, mergers and relativity.
#pragma once

#include "core/moments.hpp"
#include "engine/harness.hpp"
#include "gravity/potential.hpp"

namespace tucana::test {

inline Method with_field(Method method, std::string_view field, const Units& units = {}) {
  method.settings.field = Field::parse(field, units);
  return method;
}

inline Method with_mergers(Method method) {
  method.settings.mergers = Mergers::keeping_volume;
  return method;
}

/// One kernel build for all that there is.
inline Method with_everything(const Method& method) {
  Method all = with_mergers(with_field(method, "plummer:mass=1e4,scale=10"));
  all.settings.frequent_checks = true;
  return all;
}

inline StarTable shifted(StarTable stars, Vec3 x, Vec3 v) {
  for (Vec3& position : stars.position) position += x;
  for (Vec3& velocity : stars.velocity) velocity += v;
  return stars;
}

inline StarTable with_radii(StarTable stars, double radius) {
  stars.radius.assign(stars.size(), radius);
  return stars;
}

inline StarTable stars_of(const Sample& sample) {
  return {.mass = sample.mass, .position = sample.position, .velocity = sample.velocity};
}

/// What the engine says is conserved while no star is removed.
inline double booked_energy(const Sample& sample) {
  return sample.internal_kinetic + sample.internal_potential + sample.subsystem_energy + sample.tidal_energy +
         sample.dissipated_energy;
}

/// Summed on the host, in the stars' own frame.
inline double total_energy(const StarTable& stars, const Field& field = {}) {
  double energy = moments(stars).kinetic + potential_energy(stars, potentials_on_host(stars, 0));
  for (std::size_t i = 0; i < stars.size(); ++i) energy += stars.mass[i] * field.potential(stars.position[i]);
  return energy;
}

/// The run to `end`, with the events on the way.
struct History {
  History(const Method& method, const StarTable& stars, double end) {
    const auto engine = method.start(stars);
    first = engine->sample(0);
    last = advance_to(*engine, end);
    counts = engine->counts();
    for (const Event& event : engine->take_events()) {
      if (event.kind == Event::Kind::merger) mergers.push_back(event);
    }
  }

  double energy_change() const { return booked_energy(last) - booked_energy(first); }

  Sample first, last;
  StepCounts counts;
  std::vector<Event> mergers;
};

}  // namespace tucana::test
