#include "engine/user_frame.hpp"

#include <algorithm>

namespace tucana {

StarTable Moment::present() const {
  const std::vector<std::size_t> rows = table.present();
  return {.mass = select<double>(table.masses(), rows),
          .position = select<Vec3>(stars.position, rows),
          .velocity = select<Vec3>(stars.velocity, rows)};
}

UserFrame::UserFrame(const StarTable& given, bool radii_change, const Frame& frame,
                     const ExternalFrame& external_frame)
    : ids_(given.id),
      masses_(given.mass),
      fixed_radii_(given.radius),
      radii_change_(radii_change),
      frame_(frame),
      external_frame_(external_frame) {}

Body UserFrame::body(Body inner, const shared::GuidingCentreMotion& origin) const {
  return {frame_.mass_outward(inner.mass), frame_.position_outward(inner.position + origin.position),
          frame_.velocity_outward(inner.velocity + origin.velocity)};
}

Sample UserFrame::stars_of(const Moment& moment) const {
  const SubsystemTable& table = moment.table;
  // Summed in the stars' own units, so that a mass that never merged keeps its bits.
  std::vector<double> masses(masses_.size());
  for (int star = 0; star < std::ssize(masses); ++star) {
    if (const int merged_into = table.merged_into(star); merged_into != SubsystemTable::escaped)
      masses[merged_into] += masses_[star];
  }
  Sample sample{.rows = table.present()};
  sample.mass = select<double>(masses, sample.rows);
  if (radii_change_) {
    for (const std::size_t i : sample.rows) sample.radius.push_back(frame_.length_outward(table.radii()[i]));
  } else {
    sample.radius = select<double>(fixed_radii_, sample.rows);
  }
  const shared::GuidingCentreMotion origin = external_frame_.origin(moment.stars.time);
  sample.position.reserve(sample.rows.size());
  sample.velocity.reserve(sample.rows.size());
  for (const std::size_t i : sample.rows) {
    const Body star = body({0, moment.stars.position[i], moment.stars.velocity[i]}, origin);
    sample.position.push_back(star.position);
    if (frame_.is_shifted()) {
      sample.position_remainder.push_back(frame_.position_outward(moment.stars.position[i]) -
                                          (star.position - frame_.position_outward(origin.position)));
    }
    sample.velocity.push_back(star.velocity);
  }
  sample.leader = sample.rows;
  for (const auto& [number, subsystem] : table.subsystems()) {
    auto& [kepler, secular, direct, isolated] = sample.treatments;
    *std::array{&kepler, &secular, &direct, &isolated}[static_cast<int>(subsystem.treatment)] += 1;
    for (const int row : subsystem.is_isolated() ? std::vector<int>{} : subsystem.rows()) {
      sample.leader[std::ranges::lower_bound(sample.rows, static_cast<std::size_t>(row)) -
                    sample.rows.begin()] = subsystem.first_star();
    }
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
