#pragma once

#include <functional>
#include <numeric>
#include <vector>

namespace tucana {

inline constexpr unsigned most_threads = 16;
/// The least number of cheap calls that repays the start of a thread.
inline constexpr std::size_t calls_worth_a_thread = 2048;

/// Cuts the numbers below `count` into ranges, and calls `work(first, end)` for each, on several threads if
/// each then gets `least_per_thread` numbers. If calls throw, so does this, with the exception of the first
/// range.
void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                     std::size_t least_per_thread);

/// Likewise, it calls `work(i)` for every i below `count`.
template <class Work>
void parallel_for(std::size_t count, const Work& work, std::size_t least_per_thread = calls_worth_a_thread) {
  const auto each = [&work](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) work(i);
  };
  parallel_ranges(count, each, least_per_thread);
}

/// Adds `term(i)` for every i below `count` to `start`, in order, so that threads do not change the sum.
template <class Term>
double parallel_sum(std::size_t count, const Term& term, double start = 0) {
  std::vector<double> terms(count);
  parallel_for(count, [&](std::size_t i) { terms[i] = term(i); });
  return std::accumulate(terms.begin(), terms.end(), start);
}

}  // namespace tucana
