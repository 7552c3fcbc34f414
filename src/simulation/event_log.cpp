#include "simulation/event_log.hpp"

#include <algorithm>

namespace tucana {
namespace {

/// Two reports of one passage lie within this time of each other. Nearly head-on, its middle is known only to
/// a few digits of the time itself.
double duration_of(const Event& encounter) {
  return encounter.distance / encounter.speed + 1e-12 * std::abs(encounter.time);
}

bool is_same_passage(const Event& one, const Event& other) {
  const std::vector<std::uint64_t> ids = one.ids();
  const auto is_shared = [&](std::uint64_t id) { return std::ranges::count(ids, id) > 0; };
  return one.kind == other.kind && !(std::abs(one.time - other.time) > duration_of(one)) &&
         is_shared(other.id1) && is_shared(other.id2.value_or(other.id1));
}

}  // namespace

bool EventLog::add(Event event) {
  const auto is_same = [&](const Event& known) { return is_same_passage(known, event); };
  if (event.kind == Event::Kind::encounter && (std::any_of(pending.rbegin(), pending.rend(), is_same) ||
                                               std::ranges::any_of(recent_encounters, is_same))) {
    return false;
  }
  pending.push_back(std::move(event));
  return true;
}

std::vector<Event> EventLog::up_to(double time, double direction) const {
  std::vector<Event> events;
  std::ranges::copy_if(pending, std::back_inserter(events),
                       [&](const Event& event) { return direction * event.time <= direction * time; });
  std::ranges::stable_sort(events, {}, [&](const Event& event) { return direction * event.time; });
  return events;
}

std::vector<Event> EventLog::make_final(double time, double direction) {
  std::vector<Event> events = up_to(time, direction);
  std::erase_if(pending, [&](const Event& event) { return direction * event.time <= direction * time; });
  std::ranges::copy_if(events, std::back_inserter(recent_encounters),
                       [](const Event& event) { return event.kind == Event::Kind::encounter; });
  std::erase_if(recent_encounters,
                [&](const Event& event) { return std::abs(time - event.time) > duration_of(event); });
  return events;
}

}  // namespace tucana
