#pragma once

#include <map>
#include <set>

#include "core/star_table.hpp"
#include "core/state.hpp"
#include "shared/step_state.h"
#include "subsystems/binary_log.hpp"

namespace tucana {

/// All stars as mergers and escapes have left them, and all subsystems, each under the number of its record
/// on the device. Copies of a table share each subsystem until one of them replaces it.
class SubsystemTable {
 public:
  SubsystemTable() = default;
  /// With no subsystems. Radii count only if the stars can merge.
  SubsystemTable(const StarTable& stars, bool with_radii, double softening = 0);

  static constexpr int escaped = -1;
  /// By row; 0 for a star that is gone.
  const std::vector<double>& masses() const { return masses_; }
  const std::vector<double>& radii() const { return radii_; }
  /// The star that now has the mass of `star`: itself, another, or `escaped`.
  int merged_into(int star) const;
  bool is_gone(int star) const { return merged_into_[star] != star; }
  /// The rows of the others.
  std::vector<std::size_t> present() const;
  std::size_t present_count() const { return merged_into_.size() - gone_; }
  /// One that is in no subsystem.
  Hierarchy single(int star) const {
    return {.star = star, .mass = masses_[star], .radius = radii_[star], .softening = softening_};
  }
  Loss loss() const;
  void book(const Loss& loss) { loss_ = loss_ + loss; }

  using Subsystems = std::map<int, std::shared_ptr<const Subsystem>>;
  const Subsystems& subsystems() const { return subsystems_; }
  /// Of the subsystem that holds `star`; -1 if there is none.
  int number_of(int star) const { return numbers_[star]; }
  /// The star that steps for `star`: the first star of its subsystem, or itself.
  int first_star_of(int star) const { return numbers_[star] < 0 ? star : first_stars_[star]; }
  /// One more than the greatest number.
  int record_count() const { return subsystems_.empty() ? 0 : subsystems_.rbegin()->first + 1; }

  /// Takes in the outcome of an interrupt. Changed nodes replace the subsystems that their stars were in.
  void replace(const std::vector<Node>& nodes, const InterruptResult& result);
  /// Changes a star that is single, or whose subsystem is about to be replaced.
  void set_star(int star, double mass, double radius);
  /// Counts the times of all subsystems, which have caught up with `now`, from a longest step that begins
  /// there.
  void begin_longest_step(Instant now, double longest_step);
  /// For the stars of one node, in the order of Subsystem::rows().
  std::vector<shared::Link> links(const Subsystem& subsystem) const;

  /// Brings every subsystem to `now`, when the device has these records.
  void catch_up(Instant now, std::span<const shared::SubsystemRecord> records, const SubsystemRules& rules);
  /// Tells the log of binaries about the pairs that the device has changed, and returns what it makes of
  /// them.
  std::vector<Event> note_perturbed_pairs(double time);
  /// Moves the members of every subsystem from its centre of mass, where its first star is, to their own
  /// places.
  void resolve(StarTable& stars) const;
  /// The stars with each subsystem as one, in its first star's place. Their IDs are their rows.
  StarTable as_bodies(const StarTable& stars) const;
  double energy() const;
  /// Adds up a term for each subsystem.
  double sum_over_subsystems(const std::function<double(const Subsystem&)>& term) const;

  void save(const StateWriter& file) const;
  /// Into a table of the same stars as they began.
  void restore(const StateReader& file);

  BinaryLog binaries;

 private:
  void add(int number, Subsystem subsystem);
  /// Replaces each subsystem that `is_stale` by a copy on which `renew` has worked. Both also get its number.
  void renew_where(const std::function<bool(int, const Subsystem&)>& is_stale,
                   const std::function<void(int, Subsystem&)>& renew);

  std::vector<double> masses_, radii_;
  std::vector<std::int32_t> merged_into_;
  double softening_ = 0;
  std::size_t gone_ = 0;
  bool is_changed_ = false;  ///< by set_star()
  Loss loss_;                ///< beside that which the subsystems hold
  Subsystems subsystems_;
  std::vector<int> numbers_;      ///< by star
  std::vector<int> first_stars_;  ///< by star, of those that have a number
  std::set<int> free_numbers_;    ///< that subsystems have had before
};

/// Saves or restores the device's records, but for what the links and the table imply.
void transfer_records(auto file, auto& records) {
  using shared::PairOrbit, shared::SubsystemRecord, shared::Tolerance;
  file.first_column("e", records, &SubsystemRecord::e);
  file.column("j", records, &SubsystemRecord::j);
  file.column("de", records, &SubsystemRecord::de);
  file.column("dj", records, &SubsystemRecord::dj);
  file.column("tide", records, &SubsystemRecord::tide);
  file.column("impulse", records, &SubsystemRecord::impulse);
  file.column("field", records, &SubsystemRecord::tolerance, &Tolerance::field);
  file.column("time", records, &SubsystemRecord::time);
  file.column("a", records, &SubsystemRecord::a);
  file.column("mass", records, &SubsystemRecord::mass);
  file.column("reduced_mass", records, &SubsystemRecord::reduced_mass);
  file.column("mean_motion", records, &SubsystemRecord::mean_motion);
  file.column("greatest_e", records, &SubsystemRecord::greatest_e);
  file.column("wake", records, &SubsystemRecord::wake);
  file.column("clearance", records, &SubsystemRecord::tolerance, &Tolerance::clearance);
  file.column("tracer_clearance", records, &SubsystemRecord::tolerance, &Tolerance::tracer_clearance);
  file.column("strongest", records, &SubsystemRecord::tolerance, &Tolerance::strongest);
  file.column("sudden", records, &SubsystemRecord::tolerance, &Tolerance::sudden);
  file.column("distant_tide", records, &SubsystemRecord::distant_tide);
  file.column("outer_tide", records, &SubsystemRecord::outer_tide);
  file.column("pair/r", records, &SubsystemRecord::pair, &PairOrbit::r);
  file.column("pair/v", records, &SubsystemRecord::pair, &PairOrbit::v);
  file.column("pair/epoch", records, &SubsystemRecord::pair, &PairOrbit::epoch);
  file.column("pair/energy", records, &SubsystemRecord::pair, &PairOrbit::energy);
  file.column("pair/state", records, &SubsystemRecord::pair, &PairOrbit::state);
  file.column("pair/steps", records, &SubsystemRecord::pair, &PairOrbit::steps);
}

/// The neighbourhood around the first of `stars`, which is concerned. A subsystem whose first star is not
/// among them appears as passive stars.
Neighbourhood make_neighbourhood(const SubsystemTable& table, const std::vector<Member>& stars, Instant now,
                                 double longest_step);

}  // namespace tucana
