#pragma once

#include <cstdint>
#include <numbers>
#include <random>

#include "core/vec3.hpp"

namespace tucana {

/// Seeded random numbers. The C++ standard fixes the engine's output but leaves the distributions to each
/// library, so none of those is used.
class Random {
 public:
  /// Streams of one seed are independent, so drawing more from one leaves the others as they were.
  enum class Stream : std::uint32_t {
    sphere,
    masses,
    binaries,
    segregation,
    energy_sample,
    population_masses,
    population_orbits,
    rotation
  };

  Random(std::uint64_t seed, Stream stream) {
    std::seed_seq words{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32),
                        static_cast<std::uint32_t>(stream)};
    engine_.seed(words);
  }

  /// The numbers of one star, or of a pair of stars, which depend on nothing but the seed and their IDs.
  static Random of_stars(std::uint64_t seed, std::uint64_t id, std::uint64_t other_id) {
    std::seed_seq words{seed, seed >> 32, id, id >> 32, other_id, other_id >> 32};
    return Random(words);
  }

  /// Between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

  double angle() { return 2 * std::numbers::pi * uniform(); }

  /// From 0 to `count` - 1.
  std::size_t index(std::size_t count) { return engine_() % count; }

  /// An isotropic unit vector.
  Vec3 direction() {
    const double z = 2 * uniform() - 1;
    const double phi = angle();
    const double s = std::sqrt(1 - z * z);
    return {s * std::cos(phi), s * std::sin(phi), z};
  }

  /// Mean 0 and variance 1 (Box & Muller 1958).
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  Vec3 normal_vector() { return {normal(), normal(), normal()}; }

 private:
  explicit Random(std::seed_seq& words) : engine_(words) {}

  std::mt19937_64 engine_;
};

}  // namespace tucana
