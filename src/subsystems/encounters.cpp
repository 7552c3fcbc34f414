#include "subsystems/encounters.hpp"

#include <algorithm>

#include "core/kepler.hpp"
#include "shared/encounter.h"

namespace tucana {
namespace {

/// A bound pair is one body to whatever stays this many of its semi-major axes away.
constexpr double least_distance_from_body = 4;
/// In units of a passage's duration: how near to its middle it is logged, and how near it is under way.
constexpr double logged_within = 0.25, under_way_within = 0.02;

struct Participant {
  Body body;
  std::vector<int> stars;  ///< the heaviest first
  bool concerned = true;
};

/// Joins bound pairs into one, the tightest first, unless another participant is about to come among them.
void join_bound_pairs(std::vector<Participant>& all) {
  for (;;) {
    double least_a = INFINITY;
    std::pair<std::size_t, std::size_t> tightest;
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        const Body &one = all[i].body, &other = all[k].body;
        const double a = semi_major_axis(norm(other.position - one.position), other.velocity - one.velocity,
                                         one.mass + other.mass);
        if (!(a > 0 && a < least_a)) continue;
        const Vec3 centre = centre_of_mass(std::array{one, other}).position;
        const auto is_near = [&](const Participant& third) {
          return norm(third.body.position - centre) < least_distance_from_body * a;
        };
        if (std::ranges::count_if(all, is_near) > 2) continue;
        least_a = a;
        tightest = {i, k};
      }
    }
    if (std::isinf(least_a)) return;
    Participant &first = all[tightest.first], &second = all[tightest.second];
    if (second.body.mass > first.body.mass) std::swap(first, second);
    first.body = centre_of_mass(std::array{first.body, second.body});
    first.stars.insert(first.stars.end(), second.stars.begin(), second.stars.end());
    first.concerned |= second.concerned;
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(tightest.second));
  }
}

/// Calls `visit` with each two bodies that come within `distance`, the heavier first, their closest approach
/// and its duration.
void for_each_passage(std::vector<Participant> all, double distance, const auto& visit) {
  join_bound_pairs(all);
  std::ranges::sort(all, {},
                    [](const Participant& one) { return std::pair(-one.body.mass, one.stars.front()); });
  for (auto one = all.begin(); one != all.end() && one->body.mass > 0; ++one) {
    for (auto other = one + 1; other != all.end(); ++other) {
      if (!one->concerned && !other->concerned) continue;
      const shared::Approach approach = shared::closest_approach(other->body.position - one->body.position,
                                                                 other->body.velocity - one->body.velocity,
                                                                 one->body.mass + other->body.mass);
      if (approach.distance < distance)
        visit(*one, *other, approach, shared::duration_of(approach, distance));
    }
  }
}

}  // namespace

void find_encounters(const Neighbourhood& neighbourhood, double distance, std::vector<Event>& events) {
  std::vector<Participant> all;
  for (const Node& node : neighbourhood.nodes) {
    if (!node.concerned || !node.subsystem.is_isolated()) {
      all.push_back({node.placed().body(), node.subsystem.rows(), node.concerned});
      continue;
    }
    for (const Member& star : node.subsystem.members)
      all.push_back({{star.mass, node.position + star.position, node.velocity + star.velocity}, {star.star}});
  }
  for_each_passage(
      std::move(all), distance,
      [&](const Participant& one, const Participant& other, shared::Approach approach, double duration) {
        if (std::abs(approach.time) > logged_within * duration) return;
        Event event{.time = neighbourhood.now.total() + approach.time,
                    .kind = Event::Kind::encounter,
                    .id1 = static_cast<std::uint64_t>(one.stars.front()),
                    .id2 = other.stars.front(),
                    .distance = approach.distance,
                    .speed = approach.speed};
        for (const Participant* body : {&one, &other})
          event.more_ids.insert(event.more_ids.end(), body->stars.begin() + 1, body->stars.end());
        events.push_back(std::move(event));
      });
}

double time_before_encounter(std::span<const Member> stars, double distance) {
  std::vector<Participant> all;
  for (const Member& star : stars) all.push_back({star, {star.star}});
  double soonest = INFINITY;
  for_each_passage(std::move(all), distance,
                   [&](const Participant& /*one*/, const Participant& /*other*/, shared::Approach approach,
                       double duration) {
                     if (approach.time > under_way_within * duration)
                       soonest = std::min(soonest, approach.time);
                   });
  return soonest;
}

}  // namespace tucana
