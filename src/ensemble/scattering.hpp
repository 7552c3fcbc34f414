#pragma once

#include "ensemble/journal.hpp"
#include "ensemble/small_system.hpp"
#include "subsystems/hierarchy.hpp"

namespace tucana {

/// The options of `tucana scatter`; docs/ensembles.md describes them.
struct ScatterSettings {
  SystemSettings system{.stops_once_settled = true, .tolerance = 1e-10, .most_steps = 2'000'000};
  Units units;
  std::vector<Quantity> masses, radii;  ///< the target's two stars come first
  std::vector<Quantity> sizes;          ///< the semi-major axis of each binary
  std::vector<double> eccentricities;   ///< likewise; a negative one stands for the thermal distribution
  std::optional<Quantity> speed;        ///< at infinity
  bool speed_is_in_critical = false;
  std::uint64_t in_each_ring = 10'000;

  /// They refer to this object.
  Options options();
};

struct CrossSection {
  std::string outcome;
  std::string pieces;  ///< empty for all of that outcome
  std::uint64_t count = 0;
  double area = 0, error = 0;
};

/// Encounters of a binary with a star or another binary, at random orientations and phases (Hut & Bahcall
/// 1983). Their impact parameters fill rings of equal area, outwards until the outer ones bring nothing but
/// flybys (McMillan & Hut 1996).
class Scattering {
 public:
  /// Throws InputError, which names the option.
  Scattering(ScatterSettings settings, const Notify& notify);

  /// The stars at the start of an encounter. Encounters are numbered from 0, ring after ring.
  StarTable draw(std::uint64_t encounter) const;
  Report report(std::uint64_t encounter, const SystemEnd& end, bool with_rows) const;
  /// Stars that have the columns of the results.
  StarTable columns() const;
  std::string fingerprint() { return values_text(settings_.options()); }

  /// How many rings are needed, as far as the reports so far show.
  std::uint64_t rings_needed(const MemberCounts& counts) const;
  /// Whether that is enough, and not just the limit.
  bool is_complete(const MemberCounts& counts) const { return rings_needed(counts) < most_rings; }
  /// By outcome, each followed by its kinds of pieces. Flybys, which have no cross section, are left out.
  std::vector<CrossSection> cross_sections(const MemberCounts& counts) const;

  const ScatterSettings& settings() const { return settings_; }
  double speed() const { return speed_; }
  /// At which the whole system has no energy.
  double critical_speed() const { return critical_speed_; }
  double outer_radius(std::uint64_t rings) const;

 private:
  static constexpr std::uint64_t most_rings = 200;

  void make_stars();
  Hierarchy star(std::size_t row) const;
  Hierarchy binary(std::size_t which, double e) const;
  bool lasts(const Hierarchy& pair) const;

  ScatterSettings settings_;
  StarTable stars_;  ///< without their motions
  double mass_ = 0;  ///< of all, times G
  double speed_ = 0, critical_speed_ = 0;
  double first_ring_ = 0;  ///< its radius
};

}  // namespace tucana
