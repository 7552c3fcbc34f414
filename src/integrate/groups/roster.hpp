#pragma once

#include <map>
#include <unordered_map>

#include "core/particles.hpp"
#include "core/state.hpp"
#include "integrate/groups/binary_log.hpp"
#include "step_state.h"

namespace tucana {

/// All tight groups, each under the number of its record on the device.
class Roster {
 public:
  const std::map<int, Group>& groups() const { return groups_; }
  /// Of the group that holds `star`; -1 if there is none.
  int number_of(int star) const;
  /// The star that steps for `star`: its group's leader, or itself.
  int leader_of(int star) const;
  /// One more than the greatest number.
  int record_count() const { return groups_.empty() ? 0 : groups_.rbegin()->first + 1; }

  /// Takes in the changed actors of a review, in place of the groups that their stars were in.
  void replace(const std::vector<Actor>& actors);
  /// For the stars of one actor, in the order of Group::rows().
  std::vector<shared::Link> links(const Group& group) const;

  /// Brings every group to `now`, when the device has these records.
  void catch_up(Instant now, std::span<const shared::TightGroup> records, const GroupRules& rules);
  /// Moves the members of every group from its centre of mass, where its leader is, to their own places.
  void resolve(Particles& stars) const;
  /// The stars with each group as one, in its leader's place.
  Particles as_bodies(const Particles& stars) const;
  double energy(double softening) const;

  void save(State& state, const std::string& name) const;
  void restore(const State& state, const std::string& name, std::size_t stars);

  BinaryLog binaries;

 private:
  void add(int number, const Group& group);

  std::map<int, Group> groups_;
  std::unordered_map<int, int> numbers_;  ///< by star
};

/// The scene around the first of `stars`, which is concerned. A group whose leader is not among them
/// appears as passive stars.
Scene make_scene(const Roster& roster, const std::vector<Member>& stars, Instant now, double era);

/// Finds the groups that the stars start in, and puts their members at their centres of mass.
Roster first_roster(Particles& stars, double era, const GroupRules& rules);

}  // namespace tucana
