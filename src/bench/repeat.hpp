#pragma once

#include <vector>

#include "core/median.hpp"
#include "core/stopwatch.hpp"

namespace tucana::bench {

template <class Work>
double seconds_of(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

/// The median wall time of `work`, which is done once to warm up, then at least three times.
template <class Work>
double typical_seconds(const Work& work) {
  constexpr double enough_seconds = 0.2;
  work();
  std::vector<double> times;
  const Stopwatch all;
  while (times.size() < 3 || all.seconds() < enough_seconds) times.push_back(seconds_of(work));
  return median(std::move(times));
}

}  // namespace tucana::bench
