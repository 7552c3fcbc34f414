#include "subsystems/regularised.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "subsystems/encounters.hpp"

namespace tucana {
namespace {

constexpr int most_rows = 8;
constexpr int most_failures = 200;
/// Of the whole mass. Ballast makes up the difference.
constexpr double least_reduced_mass = 1e-4;

}  // namespace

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
                                     const Relativity& relativity)
    : given_(stars.begin(), stars.end()),
      order_(stars.size()),
      ballast_(link_count()),
      softening2_(softening * softening),
      tolerance_(tolerance),
      relativity_(relativity),
      table_(most_rows),
      link_forces_(link_count()),
      accelerations_(stars.size()),
      relativistic_(link_count()) {
  std::iota(order_.begin(), order_.end(), 0);
  for (const Member& star : stars) mass_ += star.mass;
  // The first chain is built from the stars' own coordinates, so that a close pair keeps its digits.
  state_.links.resize(2 * link_count());
  rechain();
  trim_ballast();

  const double potential = find_forces(state_.links.data());
  state_.binding = potential - kinetic(&state_.links[link_count()]);
  offset_ = std::max(0.0, -state_.binding / 1024);
  double shortest = INFINITY;
  for (std::size_t k = 0; k < link_count(); ++k) {
    if (masses_[k] + masses_[k + 1] == 0) continue;
    const double r = std::sqrt(dot(state_.links[k], state_.links[k]) + softening2_);
    shortest = std::min(shortest, r / (norm(state_.links[link_count() + k]) + std::sqrt(mass_ / r)));
  }
  sigma_ = shortest * (potential + offset_) / 2;
}

double RegularisedSystem::kinetic(const Vec3* velocities) const {
  Vec3 v, momentum;
  for (std::size_t k = 0; k < link_count(); ++k) momentum += masses_[k + 1] * (v += velocities[k]);
  v = -momentum / mass_;
  double twice = masses_[0] * dot(v, v);
  for (std::size_t k = 0; k < link_count(); ++k) {
    v += velocities[k];
    twice += masses_[k + 1] * dot(v, v) + ballast_[k] * dot(velocities[k], velocities[k]);
  }
  return twice / 2;
}

/// Sets the forces of the links and the accelerations, and returns minus the potential energy with that of
/// the ballast.
double RegularisedSystem::find_forces(const Vec3* positions) {
  std::ranges::fill(accelerations_, Vec3{});
  double potential = 0;
  for (std::size_t i = 0; i < link_count(); ++i) {
    Vec3 r, a;
    for (std::size_t k = i + 1; k < masses_.size(); ++k) {
      r += positions[k - 1];
      if (masses_[i] + masses_[k] == 0) continue;
      const double inverse_r = 1 / std::sqrt(dot(r, r) + softening2_);
      const Vec3 per_mass = inverse_r * inverse_r * inverse_r * r;
      potential += masses_[i] * masses_[k] * inverse_r;
      if (k == i + 1) {
        link_forces_[i] = per_mass;
        potential += ballast_[i] * (masses_[i] + masses_[k]) * inverse_r;
      } else {
        a += masses_[k] * per_mass;
        accelerations_[k] -= masses_[i] * per_mass;
      }
    }
    accelerations_[i] += a;
  }
  pair_forces_ += 0.5 * static_cast<double>(masses_.size() * link_count());
  return potential;
}

Vec3 RegularisedSystem::own_acceleration(std::size_t link) const {
  return -(masses_[link] + masses_[link + 1]) * link_forces_[link];
}

/// The rest of a link's acceleration. It is summed on its own, so that it keeps its digits in a collision.
Vec3 RegularisedSystem::perturbation(std::size_t link) const {
  Vec3 sum = accelerations_[link + 1] - accelerations_[link];
  if (link > 0) sum += masses_[link - 1] * link_forces_[link - 1];
  if (link + 1 < link_count()) sum += masses_[link + 2] * link_forces_[link + 1];
  return sum;
}

void RegularisedSystem::set_ballast(std::size_t link, double ballast) {
  if (ballast == ballast_[link]) return;
  const Vec3 r = state_.links[link], v = state_.links[link_count() + link];
  const double mass = masses_[link] + masses_[link + 1];
  state_.binding += (ballast - ballast_[link]) * (mass / std::sqrt(dot(r, r) + softening2_) - dot(v, v) / 2);
  ballast_[link] = ballast;
}

void RegularisedSystem::trim_ballast() {
  bool has_forces = false;
  for (std::size_t k = 0; k < link_count(); ++k) {
    const double both = masses_[k] + masses_[k + 1];
    const double missing = both > 0 ? least_reduced_mass * mass_ - masses_[k] * masses_[k + 1] / both : 0;
    if (missing <= 0) continue;
    if (!std::exchange(has_forces, true)) find_forces(state_.links.data());
    set_ballast(k, norm(own_acceleration(k)) >= norm(perturbation(k)) ? missing : 0);
  }
}

/// dt / d sigma
double RegularisedSystem::time_rate() { return 1 / (find_forces(state_.links.data()) + offset_); }

/// Only the change is summed, which the extrapolation can magnify without harm.
void RegularisedSystem::leapfrog(double sigma, int substeps, Chain& change) {
  const std::size_t n = link_count();
  change.time = change.binding = change.lost = 0;
  change.links.assign(2 * n, {});
  moved_ = state_.links;
  const auto move = [&](std::size_t k, Vec3 by) { moved_[k] = state_.links[k] + (change.links[k] += by); };
  const auto drift = [&](double share) {
    const double dt =
        share * sigma / substeps / (kinetic(&moved_[n]) + (state_.binding + change.binding) + offset_);
    change.time += dt;
    for (std::size_t k = 0; k < n; ++k) move(k, dt * moved_[n + k]);
  };
  for (int substep = 0; substep < substeps; ++substep) {
    drift(substep == 0 ? 0.5 : 1);
    const double dt = sigma / substeps / (find_forces(moved_.data()) + offset_);
    if (relativity_.any()) {
      const double work = dt * find_relativistic_forces(dt);
      change.binding -= work;
      change.lost -= work;
    }
    for (std::size_t k = 0; k < n; ++k) {
      const Vec3 outside = perturbation(k) + relativistic_[k], a = own_acceleration(k) + outside;
      if (ballast_[k] > 0) change.binding -= ballast_[k] * dt * dot(moved_[n + k] + dt / 2 * a, outside);
      move(n + k, dt * a);
    }
  }
  drift(0.5);
}

/// Extrapolates from 1, 2, 3, ... substeps until two estimates agree. Adapts `sigma_`.
bool RegularisedSystem::try_step(double sigma) {
  for (int row = 0; row < most_rows; ++row) {
    leapfrog(sigma, row + 1, table_[row]);
    for (int k = row - 1; k >= 0; --k) {
      const double ratio = (row + 1.0) / (k + 1), weight = 1 / (ratio * ratio - 1);
      Chain& lower = table_[k];
      const Chain& finer = table_[k + 1];
      lower.time = finer.time + weight * (finer.time - lower.time);
      lower.binding = finer.binding + weight * (finer.binding - lower.binding);
      lower.lost = finer.lost + weight * (finer.lost - lower.lost);
      for (std::size_t i = 0; i < lower.links.size(); ++i) {
        lower.links[i] = finer.links[i] + weight * (finer.links[i] - lower.links[i]);
      }
    }
    if (row < 2) continue;
    const Chain &best = table_[0], &next_best = table_[1];
    bool agree = std::abs(best.time - next_best.time) <= tolerance_ * std::abs(best.time);
    for (std::size_t i = 0; agree && i < best.links.size(); ++i) {
      const Vec3 start = state_.links[i], end = start + best.links[i],
                 error = best.links[i] - next_best.links[i];
      agree = dot(error, error) <= tolerance_ * tolerance_ * std::max(dot(start, start), dot(end, end));
    }
    if (!agree) continue;
    // The last row but one gives the most time for the work.
    if (std::abs(sigma) == sigma_) sigma_ *= row < most_rows - 3 ? 2 : row < most_rows - 1 ? 1.15 : 0.85;
    return true;
  }
  sigma_ = std::abs(sigma) / 2;
  return false;
}

void RegularisedSystem::accept() {
  state_.time += table_[0].time;
  state_.binding += table_[0].binding;
  state_.lost += table_[0].lost;
  for (std::size_t i = 0; i < state_.links.size(); ++i) state_.links[i] += table_[0].links[i];
  if (is_tangled()) rechain();
  trim_ballast();
}

/// Whether two stars have come much closer than the links at either of them.
bool RegularisedSystem::is_tangled() const {
  for (std::size_t i = 0; i + 1 < link_count(); ++i) {
    Vec3 r = state_.links[i];
    for (std::size_t k = i + 1; k < link_count(); ++k) {
      r += state_.links[k];
      if (16 * dot(r, r) <
          std::max(dot(state_.links[i], state_.links[i]), dot(state_.links[k], state_.links[k]))) {
        return true;
      }
    }
  }
  return false;
}

/// Starts from the closest pair, and adds at either end the star that is nearest to it.
void RegularisedSystem::rechain() {
  const std::size_t n = link_count();
  const bool first_time = masses_.empty();
  const auto between = [&](std::size_t from, std::size_t to, std::size_t first_link) {
    if (first_time) {
      const auto part = first_link == 0 ? &Member::position : &Member::velocity;
      return given_[to].*part - given_[from].*part;
    }
    const auto links = state_.links.begin() + static_cast<std::ptrdiff_t>(first_link);
    const Vec3 sum = std::accumulate(links + static_cast<std::ptrdiff_t>(std::min(from, to)),
                                     links + static_cast<std::ptrdiff_t>(std::max(from, to)), Vec3{});
    return from < to ? sum : -sum;
  };
  const auto distance = [&](std::size_t from, std::size_t to) { return norm(between(from, to, 0)); };

  std::vector<std::size_t> chain{0, 1};
  for (std::size_t i = 0; i <= n; ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      if (distance(k, i) < distance(chain[0], chain[1])) chain = {k, i};
    }
  }
  while (chain.size() <= n) {
    const auto to_chain = [&](std::size_t i) {
      return std::min(distance(chain.front(), i), distance(chain.back(), i));
    };
    std::optional<std::size_t> nearest;
    for (std::size_t i = 0; i <= n; ++i) {
      if (std::ranges::count(chain, i) == 0 && (!nearest || to_chain(i) < to_chain(*nearest))) nearest = i;
    }
    const std::size_t next = nearest.value_or(0);
    chain.insert(distance(chain.front(), next) < distance(chain.back(), next) ? chain.begin() : chain.end(),
                 next);
  }

  std::vector<Vec3> links(2 * n);
  for (std::size_t k = 0; k < n; ++k) {
    links[k] = between(chain[k], chain[k + 1], 0);
    links[n + k] = between(chain[k], chain[k + 1], n);
  }
  for (std::size_t k = 0; k < n; ++k) set_ballast(k, 0);
  state_.links = std::move(links);
  masses_.clear();
  for (std::size_t& place : chain) {
    place = order_[place];
    masses_.push_back(given_[place].mass);
  }
  order_ = std::move(chain);
}

bool RegularisedSystem::advance(double duration, const std::function<bool()>& goes_on) {
  const double end = state_.time + duration;
  double caution = 1;
  for (int failures = 0; std::abs(end - state_.time) > 0x1p-51 * std::abs(end);) {
    if (goes_on && !goes_on()) return false;
    // Near the end this is Newton's method, which may overshoot and come back.
    const double left = end - state_.time;
    const double sigma = std::copysign(std::min(sigma_, caution * std::abs(left) / time_rate()), left);
    const bool accurate = try_step(sigma);
    if (accurate && table_[0].time != 0 && std::abs(table_[0].time) < 1.5 * std::abs(left)) {
      accept();
      failures = 0;
      caution = 1;
    } else if (++failures > most_failures) {
      const auto links = std::span(state_.links).first(link_count());
      const auto shortest =
          static_cast<std::size_t>(std::ranges::min_element(links, {}, norm) - links.begin());
      throw StalledSubsystem(given_[order_[shortest]].star, given_[order_[shortest + 1]].star);
    } else if (accurate) {
      caution = std::abs(sigma * time_rate() / left) / 2;
    }
  }
  return true;
}

double RegularisedSystem::explore(double duration, double limit, int most_steps, double encounter_distance) {
  const double start = state_.time;
  double encounter = INFINITY;
  for (int step = 0, refusals = 0; step < most_steps && refusals < 8 && state_.time - start < duration;
       ++step) {
    const double before_contact = time_before_contact();
    if (before_contact == 0) break;
    const double before_encounter =
        encounter_distance > 0 ? time_before_encounter(stars(), encounter_distance) : INFINITY;
    encounter = std::min(encounter, state_.time - start + before_encounter);
    duration = std::min(duration, encounter);
    const double longest = std::min(before_contact, before_encounter);
    const double sigma = std::isinf(longest) ? sigma_ : std::min(sigma_, longest / time_rate());
    if (!try_step(sigma)) continue;
    std::vector<Member> trial(order_.size());
    for (std::size_t k = 0; k < link_count(); ++k) {
      trial[k + 1].position = trial[k].position + state_.links[k] + table_[0].links[k];
    }
    if (diameter(trial) <= limit) {
      accept();
    } else {
      sigma_ = sigma / 2;
      ++refusals;
    }
  }
  return std::min(state_.time - start, encounter);
}

std::vector<Member> RegularisedSystem::stars() const {
  std::vector<Body> bodies{{.mass = masses_[0]}};
  for (std::size_t k = 0; k < link_count(); ++k) {
    bodies.push_back({masses_[k + 1], bodies[k].position + state_.links[k],
                      bodies[k].velocity + state_.links[link_count() + k]});
  }
  const Body centre = centre_of_mass(bodies);
  std::vector<Member> stars = given_;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    stars[order_[k]].position = bodies[k].position - centre.position;
    stars[order_[k]].velocity = bodies[k].velocity - centre.velocity;
  }
  return stars;
}

}  // namespace tucana
