#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

namespace tucana {

inline constexpr unsigned most_threads = 16;
/// The least number of cheap calls that repays the start of a thread.
inline constexpr std::size_t calls_worth_a_thread = 2048;

/// Calls `work(i)` for every i below `count`, on several threads if each then gets `least_per_thread` calls.
/// If calls throw, so does this, with the exception of the least i.
template <class Work>
void parallel_for(std::size_t count, const Work& work, std::size_t least_per_thread = calls_worth_a_thread) {
  const std::size_t batch = 1 + least_per_thread / 8;
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto take_batches = [&] {
    std::size_t i = 0;
    try {
      while ((i = next.fetch_add(batch)) < count) {
        for (const std::size_t end = std::min(i + batch, count); i < end; ++i) work(i);
      }
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < first_failed) failure = std::current_exception();
      first_failed = std::min(first_failed, i);
    }
  };
  {
    static const std::size_t cores = std::min(std::thread::hardware_concurrency(), most_threads);
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(cores, count / least_per_thread)) others.emplace_back(take_batches);
    take_batches();
  }
  if (failure) std::rethrow_exception(failure);
}

/// Adds `term(i)` for every i below `count` to `start`, in order, so that threads do not change the sum.
template <class Term>
double parallel_sum(std::size_t count, const Term& term, double start = 0) {
  std::vector<double> terms(count);
  parallel_for(count, [&](std::size_t i) { terms[i] = term(i); });
  return std::accumulate(terms.begin(), terms.end(), start);
}

}  // namespace tucana
