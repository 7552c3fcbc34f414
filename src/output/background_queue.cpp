#include "output/background_queue.hpp"

namespace tucana {
namespace {

/// A job larger than this is let in alone.
constexpr std::size_t max_bytes = std::size_t{16} << 20;
/// Few enough that a run which is told to stop is not kept waiting for its snapshots.
constexpr std::size_t max_jobs = 128;

}  // namespace

BackgroundQueue::BackgroundQueue() : thread_([this] { serve(); }) {}

BackgroundQueue::~BackgroundQueue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundQueue::add(std::size_t bytes, std::function<void()> job) {
  {
    const auto lock = wait([&] {
      return jobs_.size() < max_jobs && (bytes == 0 || bytes_ == 0 || bytes_ + bytes <= max_bytes);
    });
    jobs_.push_back({bytes, std::move(job)});
    bytes_ += bytes;
  }
  changed_.notify_all();
}

void BackgroundQueue::finish() {
  wait([&] { return jobs_.empty(); });
}

void BackgroundQueue::throw_if_failed() {
  wait([] { return true; });
}

std::unique_lock<std::mutex> BackgroundQueue::wait(const std::function<bool()>& ready) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || ready(); });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void BackgroundQueue::serve() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    std::function<void()> work = std::move(jobs_.front().work);
    lock.unlock();
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    work = nullptr;
    lock.lock();
    failure_ = failure;
    bytes_ -= jobs_.front().bytes;
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tucana
