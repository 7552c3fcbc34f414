#include "subsystems/regularised.hpp"

#include <algorithm>

#include "shared/chain_motion.h"
#include "subsystems/encounters.hpp"
#include "subsystems/relativistic_lanes.hpp"

namespace tucana {

double energy_of(std::span<const Member> stars, double softening) {
  double energy = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    energy += stars[i].mass * dot(stars[i].velocity, stars[i].velocity) / 2;
    for (std::size_t k = 0; k < i; ++k) {
      const double product = stars[i].mass * stars[k].mass;
      if (product > 0) energy -= product / std::hypot(norm(stars[i].position - stars[k].position), softening);
    }
  }
  return energy;
}

double diameter(std::span<const Member> stars) {
  double greatest = 0;
  for (const Member& one : stars) {
    for (const Member& other : stars) greatest = std::max(greatest, norm(one.position - other.position));
  }
  return greatest;
}

RegularisedSystem::RegularisedSystem(std::span<const Member> stars, double softening, double tolerance,
                                     const Relativity& relativity, std::span<AveragedPair> averaged)
    : given_(stars.begin(), stars.end()) {
  if (stars.size() > most_stars) throw Error("a regularised system has room for {} stars", most_stars);
  const int n = static_cast<int>(stars.size()) - 1;
  chain_.links = n;
  chain_.softening2 = softening * softening;
  chain_.tolerance = tolerance;
  chain_.relativity = relativity;
  chain_.averaged = averaged;
  chain_.can_touch = static_cast<int>(
      relativity.any() || std::ranges::any_of(stars, [](const Member& s) { return s.radius > 0; }));
  for (int k = 0; k <= n; ++k) {
    shared::ChainStar& star = chain_.stars[k];
    star = {.mass = stars[k].mass, .radius = stars[k].radius, .place = k};
    store_vec3(star.r, stars[k].position);
    store_vec3(star.v, stars[k].velocity);
    chain_.mass += star.mass;
  }
  // The first chain is built from the stars' own coordinates, so that a close pair keeps its digits.
  rechain(&chain_, false);
  trim_ballast(&chain_);

  shared::ChainCopies copies;
  start_copies(&chain_, n, &copies);
  const double potential = find_forces(&chain_, n, &copies)[0];
  count_forces(&chain_, 1);
  chain_.binding = potential - kinetic_energy(&chain_, n, &copies)[0] - tidal_energy(averaged, stars);
  chain_.offset = std::max(0.0, -chain_.binding / 1024);
  double shortest = INFINITY;
  for (int k = 0; k < n; ++k) {
    if (chain_.stars[k].mass + chain_.stars[k + 1].mass == 0) continue;
    const Vec3 link = link_position(&chain_, k);
    const double r = std::sqrt(dot(link, link) + chain_.softening2);
    shortest = std::min(shortest, r / (norm(link_velocity(&chain_, k)) + std::sqrt(chain_.mass / r)));
  }
  chain_.sigma = shortest * (potential + chain_.offset) / 2;
}

StalledSubsystem RegularisedSystem::stall() const {
  const auto links = std::span(chain_.stars).first(chain_.links);
  const shared::ChainStar* const shortest =
      &*std::ranges::min_element(links, {}, [](const shared::ChainStar& s) { return norm(load_vec3(s.r)); });
  return {given_[shortest[0].place].star, given_[shortest[1].place].star};
}

void RegularisedSystem::advance(double duration) {
  for (const double end = chain_.time + duration; !has_reached(end);) step(end, INFINITY);
}

void RegularisedSystem::step(double end, double longest) {
  for (shared::StepAttempts attempts{}; !attempt_step(&chain_, &attempts, end, longest);) {
    if (has_stalled(&attempts)) throw stall();
  }
}

void RegularisedSystem::run(shared::Stint& stint) { run_stint(&chain_, &stint); }

shared::ChainContact RegularisedSystem::next_contact() const { return shared::next_contact(&chain_); }

double RegularisedSystem::explore(double duration, double limit, int most_steps, double encounter_distance) {
  const double start = time();
  double encounter = INFINITY;
  shared::ChainChange change;
  for (int step = 0, refusals = 0; step < most_steps && refusals < 8 && time() - start < duration; ++step) {
    const double before_contact = next_contact().time;
    if (before_contact == 0) break;
    const double before_encounter =
        encounter_distance > 0 ? time_before_encounter(stars(), encounter_distance) : INFINITY;
    encounter = std::min(encounter, time() - start + before_encounter);
    duration = std::min(duration, encounter);
    const double longest = std::min(before_contact, before_encounter);
    const double sigma =
        std::isinf(longest) ? chain_.sigma : std::min(chain_.sigma, longest / time_rate(&chain_));
    if (!try_step(&chain_, sigma, &change)) continue;
    std::vector<Member> trial(given_.size());
    for (int k = 0; k < chain_.links; ++k)
      trial[k + 1].position = trial[k].position + link_position(&chain_, k) + link_change(&change, k);
    if (diameter(trial) <= limit) {
      accept_step(&chain_, &change);
    } else {
      chain_.sigma = sigma / 2;
      ++refusals;
    }
  }
  return std::min(time() - start, encounter);
}

std::vector<Member> RegularisedSystem::stars() const {
  std::vector<Body> bodies(given_.size(), {.mass = chain_.stars[0].mass});
  for (int k = 0; k < chain_.links; ++k) {
    bodies[k + 1] = {chain_.stars[k + 1].mass, bodies[k].position + link_position(&chain_, k),
                     bodies[k].velocity + link_velocity(&chain_, k)};
  }
  const Body centre = centre_of_mass(bodies);
  std::vector<Member> stars = given_;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    Member& star = stars[chain_.stars[k].place];
    star.position = bodies[k].position - centre.position;
    star.velocity = bodies[k].velocity - centre.velocity;
  }
  return stars;
}

}  // namespace tucana
