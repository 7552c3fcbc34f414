#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace tucana {

/// Calls `work(i)` for every i below `count`, on several threads if there are many. `work` must not throw.
template <class Work>
void parallel_for(std::size_t count, const Work& work) {
  constexpr std::size_t batch = 256, least_per_thread = 2048;
  constexpr unsigned most_threads = 8;
  std::atomic<std::size_t> next = 0;
  const auto take_batches = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(batch)) < count;) {
      for (std::size_t i = first; i < std::min(first + batch, count); ++i) work(i);
    }
  };
  static const std::size_t cores = std::min(std::thread::hardware_concurrency(), most_threads);
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min(cores, count / least_per_thread)) others.emplace_back(take_batches);
  take_batches();
}

}  // namespace tucana
