#include "ensemble/dealer.hpp"

#include <sched.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/errors.hpp"
#include "parallel/bytes.hpp"
#include "parallel/partners.hpp"
#include "parallel/worker.hpp"

namespace tucana {
namespace {

/// For each thread, so many members may finish while an earlier one is still running.
constexpr std::uint64_t longest_lead = 1 << 14;

/// The threads of one process.
class Crew {
 public:
  explicit Crew(const Members& members) : members_(members) {
    for (int k = 0; k < members.threads; ++k) threads_.emplace_back([this] { work(); });
  }
  ~Crew() {
    closing_.request_stop();
    stop_.request_stop();
  }

  /// An empty batch tells all members to stop, now and later.
  void give(MemberBatch batch) {
    if (batch.first == batch.end) return static_cast<void>(stop_.request_stop());
    const std::lock_guard lock(mutex_);
    batches_.push_back(batch);
    given_.notify_one();
  }

  /// Returns these words: how many more batches there is room for, then the number, kind and rows of each new
  /// report. If there is no news after a moment, it returns none. Throws what a member has thrown.
  std::vector<std::string> take_news() {
    std::unique_lock lock(mutex_);
    const bool has_news =
        news_.wait_for(lock, std::chrono::milliseconds(2), [this] { return freed_ > 0 || !done_.empty(); });
    if (failure_) std::rethrow_exception(failure_);
    if (!has_news) return {};
    std::vector<std::string> words{to_bytes(std::exchange(freed_, 0))};
    NumberedReports done = std::exchange(done_, {});
    lock.unlock();
    for (auto& [member, report] : done) {
      words.push_back(to_bytes(member));
      words.push_back(std::move(report.kind));
      words.push_back(std::move(report.rows));
    }
    return words;
  }

 private:
  /// A batch takes up room until its thread asks for another.
  std::optional<MemberBatch> draw(bool waits, bool& holds_one) {
    std::unique_lock lock(mutex_);
    if (std::exchange(holds_one, false)) {
      ++freed_;
      news_.notify_one();
    }
    if (waits) given_.wait(lock, closing_.get_token(), [this] { return !batches_.empty(); });
    if (batches_.empty() || closing_.stop_requested()) return std::nullopt;
    holds_one = true;
    const MemberBatch batch = batches_.front();
    batches_.pop_front();
    return batch;
  }

  void hand_in(NumberedReports reports) {
    const std::lock_guard lock(mutex_);
    std::ranges::move(reports, std::back_inserter(done_));
    news_.notify_one();
  }

  void work() try {
    bool holds_one = false;
    const Desk desk{[&](bool waits) { return draw(waits, holds_one); },
                    [this](NumberedReports reports) { hand_in(std::move(reports)); }, stop_.get_token()};
    if (members_.work) return members_.work(desk);
    while (const std::optional<MemberBatch> batch = desk.draw(true)) {
      NumberedReports reports;
      for (std::uint64_t member = batch->first; member < batch->end && !closing_.stop_requested(); ++member)
        reports.emplace_back(member, members_.run(member, desk.stop));
      hand_in(std::move(reports));
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }

  const Members& members_;
  std::mutex mutex_;
  std::condition_variable_any given_;
  std::condition_variable news_;
  std::deque<MemberBatch> batches_;
  int freed_ = 0;
  NumberedReports done_;
  std::exception_ptr failure_;
  std::stop_source stop_, closing_;  ///< for the members, and for the threads
  std::vector<std::jthread> threads_;
};

/// The number of threads of each rank.
std::vector<int> meet_ranks(const Members& members, Partners* partners) {
  std::vector<int> threads{members.threads};
  const std::vector<std::string> answers =
      partners != nullptr ? partners->answers() : std::vector<std::string>();
  for (std::size_t rank = 1; rank < answers.size(); ++rank) {
    const std::vector<std::string> words = unpack_words(answers[rank]);
    if (words.at(0) != members.fingerprint) {
      throw InputError(
          "ranks 0 and {} were given different ensembles, but the ranks of a job share one. For an ensemble "
          "on "
          "each rank, set TUCANA_MPI=off",
          rank);
    }
    threads.push_back(from_bytes<int>(words.at(1)));
  }
  return threads;
}

}  // namespace

bool deal(const Members& members, const Collector& collector, Partners* partners) {
  std::vector<int> room = meet_ranks(members, partners);  // for more batches, on each rank
  std::uint64_t threads = 0;
  for (int& count : room) {
    threads += count;
    if (!collector.are_runs) count *= 3;  // so that no thread waits for its next
  }

  Crew crew(members);
  std::uint64_t dealt = collector.first, taken = collector.first;
  std::deque<std::optional<Report>> awaited;  // of the members from `taken` to `dealt`
  const auto receive = [&](int rank, std::vector<std::string> news) {
    if (!news.empty()) room[rank] += from_bytes<int>(news[0]);
    for (std::size_t k = 1; k < news.size(); k += 3) {
      Report report{std::move(news[k + 1]), std::move(news[k + 2])};
      collector.preview(report);
      awaited.at(from_bytes<std::uint64_t>(news[k]) - taken) = std::move(report);
    }
  };
  const auto give = [&](int rank, MemberBatch batch) {
    rank == 0 ? crew.give(batch) : partners->order(rank, to_bytes(batch));
  };
  for (bool has_stopped = false; taken < collector.end();) {
    if (!has_stopped && (!collector.goes_on() || (partners != nullptr && partners->stop_requested()))) {
      if (!collector.are_runs) return false;
      has_stopped = true;
      for (int rank = 0; rank < std::ssize(room); ++rank) give(rank, {});
    }
    for (const std::uint64_t end = collector.end(); dealt < std::min(end, taken + longest_lead * threads);) {
      const auto freest = std::ranges::max_element(room);
      if (*freest == 0) break;
      --*freest;
      // Batches shrink towards the end, so that all threads finish together.
      const std::uint64_t size = collector.are_runs ? 1 : (end - dealt) / (16 * threads);
      const MemberBatch batch{dealt, dealt + std::clamp<std::uint64_t>(size, 1, MemberBatch::largest)};
      dealt = batch.end;
      give(static_cast<int>(freest - room.begin()), batch);
    }
    awaited.resize(dealt - taken);
    receive(0, crew.take_news());
    while (const auto note = partners != nullptr ? partners->take_answer() : std::nullopt)
      receive(note->from, unpack_words(note->bytes));
    for (; !awaited.empty() && awaited.front(); ++taken) {
      collector.take(std::move(*awaited.front()));
      awaited.pop_front();
    }
  }
  return true;
}

void serve_members(const Members& members, Worker& worker) {
  worker.answer(pack_words({members.fingerprint, to_bytes(members.threads)}));
  for (Crew crew(members);;) {
    while (worker.has_order()) crew.give(from_bytes<MemberBatch>(worker.await_order()));
    if (const std::vector<std::string> news = crew.take_news(); !news.empty())
      worker.answer(pack_words(news));
  }
}

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace tucana
