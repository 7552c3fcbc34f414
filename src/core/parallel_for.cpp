#include "core/parallel_for.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace tucana {

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                     std::size_t least_per_thread) {
  static const std::size_t cores = std::min(std::thread::hardware_concurrency(), most_threads);
  const std::size_t threads = std::min(cores, count / least_per_thread), batch = 1 + least_per_thread / 8;
  if (threads <= 1) return work(0, count);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto take_batches = [&] {
    std::size_t first = 0;
    try {
      while ((first = next.fetch_add(batch)) < count) work(first, std::min(first + batch, count));
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (first < first_failed) failure = std::current_exception();
      first_failed = std::min(first_failed, first);
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < threads) others.emplace_back(take_batches);
    take_batches();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tucana
