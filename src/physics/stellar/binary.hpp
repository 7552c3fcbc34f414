#pragma once

#include <array>
#include <optional>

#include "physics/stellar/history.hpp"
#include "physics/stellar/orbit.hpp"
#include "physics/stellar/prescriptions.hpp"
#include "physics/stellar/single.hpp"

namespace tucana::stellar {

/// Two stars that evolve together, after Hurley, Tout & Pols (2002). Once they have merged or a supernova has
/// parted them, what is left evolves alone.
class Binary {
 public:
  /// `orbit` is that of `other` about `one`. Times are in years.
  Binary(const Star& one, const Star& other, const KeplerOrbit& orbit, double time = 0);

  double time() const { return time_; }
  const Star& star(int i) const { return members_[i].star; }
  /// Nothing once they are no longer a pair.
  const std::optional<KeplerOrbit>& orbit() const { return orbit_; }
  /// The radius of a star or, if that is less, of its Roche lobe.
  double reach(int i) const;
  /// Of a star, from the centre of mass that the pair had at first. Only explosions and recoils move that.
  Motion motion(int i) const;
  /// The mass that has left in explosions, common envelopes and mergers.
  double sudden_loss() const { return sudden_loss_ + members_[0].sudden_loss + members_[1].sudden_loss; }

  /// Takes one step, no further than `end`, and then deals with any explosion or runaway overflow.
  void step(double end, const Prescriptions& prescriptions, History& history);
  /// Throws Error, with the state of the pair, if that takes absurdly many steps.
  void evolve_to(double end, const Prescriptions& prescriptions, History& history);

 private:
  struct Rates;

  Star& member(int i) { return members_[i].star; }
  double mass() const { return star(0).mass() + star(1).mass(); }
  double lobe(int i) const;
  /// The logarithm of a star's radius over its Roche lobe at pericentre.
  double overfill(int i) const { return log(star(i).radius() / lobe(i)); }
  Episode episode(Episode::Kind kind, int i) const;

  Rates rates() const;
  double longest_step(const Rates& rates, const Prescriptions& prescriptions) const;
  void advance(double dt, const Rates& rates, const Prescriptions& prescriptions);
  void step_together(double end, const Prescriptions& prescriptions);

  void resolve_sudden_changes(const Prescriptions& prescriptions, History& history);
  bool resolve_contact(const Prescriptions& prescriptions, History& history);
  void engulf(int donor, const Prescriptions& prescriptions, History& history);
  void merge(Episode before, double mass, const Prescriptions& prescriptions, History& history);
  void explode_member(int i, const Prescriptions& prescriptions, History& history);

  std::array<Single, 2> members_;
  std::optional<KeplerOrbit> orbit_;
  double time_ = 0;
  Motion centre_;                  ///< of mass, while they are a pair
  std::array<Motion, 2> parting_;  ///< of each star, when they ceased to be one
  std::optional<double> last_supernova_;
  double sudden_loss_ = 0;
};

}  // namespace tucana::stellar
