#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tucana {

/// Does jobs in order on a thread of its own. After a job throws, no later one is done, and every call
/// here throws that exception.
class BackgroundQueue {
 public:
  BackgroundQueue();
  /// Finishes the jobs that wait.
  ~BackgroundQueue();

  /// `bytes` is the memory that the job holds on to. Waits while earlier jobs hold too much.
  void add(std::size_t bytes, std::function<void()> job);
  /// Waits until all jobs are done.
  void finish();
  void throw_if_failed();

 private:
  struct Job {
    std::size_t bytes;
    std::function<void()> work;
  };

  void serve();
  /// Waits for `ready` or a failure, and returns with the lock held.
  std::unique_lock<std::mutex> wait(const std::function<bool()>& ready);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  ///< the first stays here while it is being done
  std::size_t bytes_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tucana
