#include "engine/user_frame.hpp"

#include <algorithm>

namespace tucana {

StarTable Moment::resolved() const {
  StarTable members = stars;
  table.resolve(members);
  return members;
}

StarTable Moment::present(const StarTable& all) const {
  const std::vector<std::size_t> rows = table.present();
  return {.id = {rows.begin(), rows.end()},
          .mass = select<double>(table.masses(), rows),
          .position = select<Vec3>(all.position, rows),
          .velocity = select<Vec3>(all.velocity, rows)};
}

UserFrame::UserFrame(const StarTable& given, bool radii_change, const Frame& frame,
                     const ExternalFrame& external_frame)
    : ids_(given.id),
      masses_(given.mass),
      radii_change_(radii_change),
      frame_(frame),
      external_frame_(external_frame) {}

Body UserFrame::body(Body inner, const shared::GuidingCentreMotion& origin) const {
  return {frame_.mass_outward(inner.mass), frame_.position_outward(inner.position + origin.position),
          frame_.velocity_outward(inner.velocity + origin.velocity)};
}

/// They are summed in the stars' own units, so that a mass that never merged keeps its bits.
std::vector<double> UserFrame::masses_in(const SubsystemTable& table) const {
  std::vector<double> masses(masses_.size());
  for (int star = 0; star < std::ssize(masses); ++star) {
    if (const int merged_into = table.merged_into(star); merged_into != SubsystemTable::escaped)
      masses[merged_into] += masses_[star];
  }
  return masses;
}

MemberChange UserFrame::inward(const StarChange& change, const SubsystemTable& table) const {
  const auto& [row, from, to, radius, leaves] = change;
  const auto rounding = [](Vec3 one, Vec3 other) { return 0x1p-52 * (norm(one) + norm(other)); };
  return {.star = static_cast<int>(row),
          .mass = to.mass == from.mass ? table.masses()[row] : frame_.mass_inward(to.mass),
          .radius = radii_change_ ? frame_.length_inward(radius) : 0,
          .shift = frame_.length_inward(1) * (to.position - from.position),
          .kick = frame_.velocity_inward(to.velocity - from.velocity),
          .shift_rounding = frame_.length_inward(rounding(from.position, to.position)),
          .kick_rounding = rounding(from.velocity, to.velocity) / frame_.speed_outward(1),
          .leaves = leaves};
}

Sample UserFrame::stars_of(const SubsystemTable& table, const StarTable& stars) const {
  Sample sample{.rows = table.present()};
  sample.mass = select<double>(masses_in(table), sample.rows);
  if (radii_change_) {
    for (const std::size_t i : sample.rows) sample.radius.push_back(frame_.length_outward(table.radii()[i]));
  }
  const shared::GuidingCentreMotion origin = external_frame_.origin(stars.time);
  sample.position.reserve(sample.rows.size());
  sample.velocity.reserve(sample.rows.size());
  for (const std::size_t i : sample.rows) {
    const Body star = body({0, stars.position[i], stars.velocity[i]}, origin);
    sample.position.push_back(star.position);
    if (frame_.is_shifted()) {
      sample.position_remainder.push_back(frame_.position_outward(stars.position[i]) -
                                          (star.position - frame_.position_outward(origin.position)));
    }
    sample.velocity.push_back(star.velocity);
  }
  std::vector<bool> is_hierarchy(table.record_count());
  for (const auto& [number, subsystem] : table.subsystems()) {
    auto& [kepler, secular, direct, isolated, perturbed] = sample.treatments;
    *std::array{subsystem->is_perturbed() ? &perturbed : &kepler, &secular, &direct,
                &isolated}[static_cast<int>(subsystem->treatment)] += 1;
    is_hierarchy[number] = !subsystem->is_isolated();
  }
  sample.leader = sample.rows;
  for (std::size_t& row : sample.leader) {
    const int star = static_cast<int>(row), number = table.number_of(star);
    if (number >= 0 && is_hierarchy[number]) row = table.first_star_of(star);
  }
  return sample;
}

Event UserFrame::event(Event event) const {
  if (event.kind == Event::Kind::merger) event.body = body(event.body, external_frame_.origin(event.time));
  event.time = frame_.time_outward(event.time);
  event.a = frame_.length_outward(event.a);
  event.energy = frame_.energy_outward(event.energy);
  event.distance = frame_.length_outward(event.distance);
  event.speed = frame_.speed_outward(event.speed);
  event.id1 = ids_[event.id1];
  for (std::uint64_t& star : event.more_ids) star = ids_[star];
  for (auto* star : {&event.id2, event.former_partners.data(), &event.former_partners[1]}) {
    if (*star) *star = ids_[**star];
  }
  return event;
}

}  // namespace tucana
