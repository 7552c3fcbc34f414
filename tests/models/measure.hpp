#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "core/moments.hpp"
#include "models/model.hpp"
#include "models/options.hpp"

namespace tucana::test {

/// The plainest pair sum.
inline std::vector<double> pair_sum(const StarTable& stars, std::size_t targets) {
  std::vector<double> potential(targets);
  for (std::size_t i = 0; i < targets; ++i) {
    for (std::size_t k = 0; k < stars.size(); ++k) {
      if (k != i) potential[i] -= stars.mass[k] / norm(stars.position[k] - stars.position[i]);
    }
    potential[i] *= stars.units.gravitational_constant();
  }
  return potential;
}

inline double exact_potential_energy(const StarTable& stars) {
  return potential_energy(stars, pair_sum(stars, stars.size()));
}

/// Options by name, as a user would type them.
using Typed = std::map<std::string, std::string>;

inline Options all_options(ModelSettings& settings) {
  Options options = model_options(settings);
  options.push_back(profile_option(settings));
  return options;
}

inline ModelSettings settings_from(const Typed& typed) {
  ModelSettings settings;
  std::map<std::string, Option> options;
  for (const Option& option : all_options(settings)) options[option.name] = option;
  for (const auto& [name, text] : typed) options.at(name).set(text);
  return settings;
}

inline StarTable model(const Typed& typed) { return make_model(settings_from(typed), pair_sum); }

/// Kolmogorov's statistic times the root of the count: for values that are uniform from 0 to 1 it is above
/// `uniform_limit` once in a thousand times.
inline double distance_from_uniform(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto n = static_cast<double>(values.size());
  double distance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    distance = std::max(distance, std::abs(values[i] - (static_cast<double>(i) + 0.5) / n));
  }
  return distance * std::sqrt(n);
}
constexpr double uniform_limit = 1.95;

}  // namespace tucana::test
