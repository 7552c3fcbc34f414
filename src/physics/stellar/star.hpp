#pragma once

#include <cstdint>
#include <memory>

#include "physics/stellar/fits.hpp"
#include "physics/stellar/giant_track.hpp"
#include "physics/stellar/structure.hpp"
#include "physics/stellar/type.hpp"

namespace tucana::stellar {

/// All that the future of a star depends on.
struct StarState {
  std::uint64_t id = 0;
  Type type = Type::main_sequence;
  double metallicity = solar_metallicity;
  double mass = 0;
  /// The mass of the star whose track it follows. A white dwarf keeps its mass at birth here.
  double track_mass = 0;
  double track_age = 0;  ///< how far along that track it is, in Myr. A remnant has the time since its birth
  double core_mass = 0;
  double spin = 0;        ///< its angular momentum
  double kerr_spin = 0;   ///< of a black hole, from 0 to 1
  bool is_donor = false;  ///< whether it is in an episode of Roche-lobe overflow
};

/// One star: its state, and the structure that the fits give for that state.
class Star {
 public:
  /// Moves on to a later phase if the state lies beyond the end of its own.
  explicit Star(const StarState& state);
  /// At the start of the main sequence or of the helium main sequence, or as a new remnant.
  static Star newborn(std::uint64_t id, Type type, double mass, double metallicity);

  const StarState& state() const { return state_; }
  const Structure& structure() const { return structure_; }
  const Fits& fits() const { return *fits_; }
  Type type() const { return state_.type; }
  double mass() const { return state_.mass; }
  double core_mass() const { return structure_.core_mass; }
  double radius() const { return structure_.surface.R; }
  double luminosity() const { return structure_.surface.L; }
  double convective_mass() const { return structure_.convective_share * (mass() - core_mass()); }
  /// A brown dwarf, a planet or a tracer.
  bool is_substellar() const { return is_main_sequence(type()) && mass() < lightest_star; }
  /// Whether it has reached its end in a supernova, which is for `explode` to carry out.
  bool is_exploding() const { return is_exploding_; }

  /// With its envelope reaching to `R`, which is less than its radius if it overflows a Roche lobe.
  double moment_of_inertia(double R) const;
  double angular_speed(double R) const { return state_.spin > 0 ? state_.spin / moment_of_inertia(R) : 0; }
  double break_up_spin() const;
  /// A step over which the structure changes little, in years. It ends just past any change of phase.
  double longest_step() const;

  /// Lets `dt` years pass, in which its mass becomes `new_mass`.
  void advance(double dt, double new_mass);
  /// Leaves a giant with its core alone.
  void strip() { advance(0, core_mass()); }
  /// Takes a main-sequence star back to `share` of its age, as fresh fuel does.
  void rejuvenate(double share);
  /// Makes it a new remnant, or nothing.
  void become(Type remnant, double mass, double kerr_spin = 0);
  /// Makes a white dwarf explode.
  void detonate() { is_exploding_ = true; }
  void set_spin(double spin) { state_.spin = spin; }
  void set_donor(bool is_donor) { state_.is_donor = is_donor; }

 private:
  /// Stars heavier than the fits allow are the heaviest star that they do allow, times this.
  double scale() const { return max(1.0, state_.track_mass / heaviest_track); }
  const GiantTrack& giant_track();
  Structure living_structure();
  void follow_mass();
  void restart(Type type, double track_age);
  void lose_envelope();
  void end_phase();
  void end_life();
  void settle_remnant();
  void settle();

  StarState state_;
  std::shared_ptr<const Fits> fits_;
  GiantTrack track_;  ///< the last one that was needed
  Structure structure_;
  bool is_exploding_ = false;
};

}  // namespace tucana::stellar
