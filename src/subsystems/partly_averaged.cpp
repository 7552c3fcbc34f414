#include "subsystems/partly_averaged.hpp"

#include <algorithm>

#include "core/kepler.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// Relativity acts on an averaged orbit between steps. So in one step it may turn the orbit by no more than
/// so many radians, and shrink it by this share.
constexpr double greatest_turn = 0.2, greatest_shrinkage = 1e-3;

}  // namespace

PartlyAveraged::PartlyAveraged(const Hierarchy& hierarchy, std::span<const Member> stars,
                               const Tolerances& tolerances, const Relativity& relativity)
    : averaged_tide_(tolerances.averaged_tide),
      relativity_(relativity),
      mean_(with_pairs_averaged(hierarchy, stars)),
      system_(mean_.bodies, hierarchy.softening, tolerances.regularised_step, relativity, mean_.pairs) {}

AveragedBodies PartlyAveraged::with_pairs_averaged(const Hierarchy& hierarchy,
                                                   std::span<const Member> stars) {
  AveragedBodies mean{.bodies = {stars.begin(), stars.end()}};
  if (hierarchy.softening > 0 || !hierarchy.is_nested()) return mean;
  hierarchy.for_each_orbit([&](const Hierarchy& pair) {
    if (pair.is_nested()) return;
    const std::size_t place = std::ranges::find(mean.bodies, pair.star, &Member::star) - mean.bodies.begin();
    if (can_average(mean.bodies, place)) {
      mean.average(place, relativity_);
    } else {
      resolved_.push_back(place);
    }
  });
  return mean;
}

/// Whether all `bodies` but the pair's own are `margin` times their least distance from its `centre`.
bool PartlyAveraged::is_clear(const Hierarchy& pair, const Body& centre, std::span<const Member> bodies,
                              double margin) const {
  const Clearance clearance(pair, averaged_tide_, relativity_);
  return std::ranges::all_of(bodies, [&](const Member& other) {
    return other.star == pair.parts[0].star || other.star == pair.parts[1].star ||
           norm(other.position - centre.position) > margin * clearance.least_distance(other.mass);
  });
}

/// Whether the stars at `place` and after it may be averaged.
bool PartlyAveraged::can_average(std::span<const Member> bodies, std::size_t place) const {
  const Member &first = bodies[place], &second = bodies[place + 1];
  const Body centre = centre_of_mass(std::array<Body, 2>{first, second});
  // Most pairs fail this test, which needs no orbit. An apocentre is beyond both r and a.
  const double r = norm(second.position - first.position);
  const double size = std::max(r, semi_major_axis(r, second.velocity - first.velocity, centre.mass));
  const auto is_near = [&](const Member& other) {
    return &other != &first && &other != &second &&
           norm(other.position - centre.position) <
               Clearance::to_average * Clearance::least_apocentres * size;
  };
  if (std::ranges::any_of(bodies, is_near)) return false;
  const std::optional<Hierarchy> pair = pair_of(first, second);
  return pair && is_clear(*pair, centre, bodies, Clearance::to_average);
}

bool PartlyAveraged::is_outdated() const {
  const auto must_resolve = [this](const AveragedPair& averaged) {
    return !is_clear(averaged.pair, mean_.bodies[averaged.place], mean_.bodies, Clearance::to_resolve);
  };
  return std::ranges::any_of(mean_.pairs, must_resolve) ||
         std::ranges::any_of(resolved_,
                             [this](std::size_t place) { return can_average(mean_.bodies, place); });
}

double PartlyAveraged::longest_step() const {
  double longest = INFINITY;
  for (const auto& [place, pair] : mean_.pairs) {
    const Clearance clearance(pair, averaged_tide_, relativity_);
    const Member& centre = mean_.bodies[place];
    for (const Member& other : mean_.bodies) {
      if (&other == &centre) continue;
      longest = std::min(longest, clearance.time_left(other.mass, separation_of(centre, other)));
    }
    if (!relativity_.any()) continue;
    const double rate = std::max(precession_rate(pair, relativity_) / greatest_turn,
                                 decay_rate(pair, relativity_) / greatest_shrinkage);
    longest = std::min(longest, 1 / rate);
  }
  return longest;
}

void PartlyAveraged::step(double end) {
  const double start = system_.time();
  system_.step(end, longest_step());
  mean_.bodies = system_.stars();
  const double duration = system_.time() - start;
  if (!relativity_.any()) {
    for (AveragedPair& averaged : mean_.pairs) averaged.pair.orbit.advance(duration);
    return;
  }
  // The next step should see the orbits as they are at its middle.
  follow_relativity(duration, duration / 2);
}

/// Takes the averaged pairs through a `duration`, and lets them precess for the time `lead` beyond it.
void PartlyAveraged::follow_relativity(double duration, double lead) {
  if (!averages_any()) return;
  const double energy = mean_.energy(), tidal = tidal_energy(mean_.pairs, mean_.bodies);
  for (auto& [place, pair] : mean_.pairs) {
    advance_orbit(pair, duration, relativity_);
    pair.orbit.precess(precession_rate(pair, relativity_) * (lead - lead_));
  }
  lead_ = lead;
  mean_.lost_energy += energy - mean_.energy();
  system_.add_energy(tidal_energy(mean_.pairs, mean_.bodies) - tidal);
}

std::vector<Member> PartlyAveraged::mean_stars() const {
  std::vector<Member> stars;
  stars.reserve(mean_.bodies.size() + mean_.pairs.size());
  auto next = mean_.pairs.begin();
  for (const Member& body : mean_.bodies) {
    if (next == mean_.pairs.end() || &body != &mean_.bodies[next->place]) {
      stars.push_back(body);
      continue;
    }
    std::ranges::copy(stars_at(next->pair, next->pair.orbit.separation(), body), std::back_inserter(stars));
    ++next;
  }
  return stars;
}

std::vector<Member> PartlyAveraged::finish() {
  if (relativity_.any()) follow_relativity(0, 0);
  while (averages_any()) mean_.resolve_last(relativity_);
  return mean_.bodies;
}

}  // namespace tucana
