#include "subsystems/binary_log.hpp"

#include <algorithm>

namespace tucana {
namespace {

Event event_of(Event::Kind kind, double time, int star, const BinaryLog::Bond& bond) {
  return {.time = time,
          .kind = kind,
          .id1 = static_cast<std::uint64_t>(std::min(star, bond.partner)),
          .id2 = static_cast<std::uint64_t>(std::max(star, bond.partner)),
          .a = bond.a,
          .e = bond.e};
}

}  // namespace

void BinaryLog::note(const BoundPair& binary, double time, std::vector<Event>& events) {
  const std::array stars{binary.first.star, binary.second.star};
  const auto known = bonds.find(stars[0]);
  const Bond bond{stars[1], binary.a, binary.e};
  if (known == bonds.end() || known->second.partner != stars[1]) {
    if (binary.first.mass * binary.second.mass / (2 * binary.a) <= kT) return;
    Event event = event_of(Event::Kind::binary_formed, time, stars[0], bond);
    auto former = event.former_partners.begin();
    for (const int star : stars) {
      const auto old = bonds.find(star);
      if (old == bonds.end()) continue;
      event.kind = Event::Kind::binary_exchanged;
      *former++ = old->second.partner;
      bonds.erase(old->second.partner);
    }
    events.push_back(event);
  }
  bonds[stars[0]] = bond;
  bonds[stars[1]] = {stars[0], binary.a, binary.e};
}

void BinaryLog::note(const Neighbourhood& neighbourhood, const InterruptResult& result,
                     std::vector<Event>& events) {
  for (const BoundPair& binary : result.binaries) note(binary, neighbourhood.now.total(), events);
  // Most interrupts concern no hard binary.
  const auto has_bond = [this](const Node& node) {
    if (!node.concerned) return false;
    const std::vector<int> rows = node.subsystem.rows();
    return std::ranges::any_of(rows, [this](int row) { return bonds.contains(row); });
  };
  if (std::ranges::none_of(neighbourhood.nodes, has_bond)) return;
  std::map<int, Body> places;
  std::vector<int> concerned;
  for (const Node& node : neighbourhood.nodes) {
    const std::vector<Member> inside =
        node.subsystem.is_isolated() ? node.subsystem.members : std::vector<Member>{};
    for (const int row : node.subsystem.rows()) {
      places[row] = node.placed().body();
      if (node.concerned) concerned.push_back(row);
    }
    for (const Member& member : inside) places[member.star].position += member.position;
  }
  note_partings([&](int row) { return places.contains(row) ? std::optional(places[row]) : std::nullopt; },
                concerned, neighbourhood.now.total(), events);
}

void BinaryLog::forget(int star) {
  if (const auto bond = bonds.extract(star)) bonds.erase(bond.mapped().partner);
}

void BinaryLog::note_partings(const std::function<std::optional<Body>(int)>& find, std::span<const int> stars,
                              double time, std::vector<Event>& events) {
  for (const int star : stars) {
    const auto entry = bonds.find(star);
    if (entry == bonds.end()) continue;
    const Bond bond = entry->second;
    const std::optional<Body> one = find(star), other = find(bond.partner);
    // Nearer than this, the encounter may not be over, and may still end in an exchange.
    constexpr double parted = 30;
    if (!one || !other || norm(one->position - other->position) < parted * bond.a) continue;
    // They have come from that distance at no more than the speed that they had there.
    const double distance = norm(one->position - other->position), border = parted * bond.a;
    const Vec3 v = one->velocity - other->velocity;
    const double speed = std::sqrt(dot(v, v) + 2 * (one->mass + other->mass) * (1 / border - 1 / distance));
    events.push_back(event_of(Event::Kind::binary_broken, time - (distance - border) / speed, star, bond));
    forget(star);
  }
}

}  // namespace tucana
