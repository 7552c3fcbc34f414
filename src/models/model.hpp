#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/notify.hpp"
#include "core/particles.hpp"

namespace tucana {

enum class Profile { plummer };

/// What a model is made from.
struct ModelSettings {
  Profile profile = Profile::plummer;
  std::size_t n = 0;  ///< stars
  std::uint64_t seed = 1;
  double virial_ratio = 0.5;
};

/// The unsoftened potential at each of the first `targets` stars from all the others. Further entries are
/// ignored.
using PotentialSum = std::function<std::vector<double>(const Particles& stars, std::size_t targets)>;

/// A cluster at rest at the origin, in Hénon units (G = M = 1, E = -1/4).
Particles make_model(const ModelSettings& settings, const PotentialSum& potentials,
                     const Notify& notify = ignore_message);

}  // namespace tucana
