#include "parallel/thread_messenger.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace tucana {
namespace {

/// The transfers from one rank to another. The lock is held during a copy.
struct Lane {
  std::mutex mutex;
  std::deque<std::span<const std::byte>> sends;
  std::deque<std::span<std::byte>> receives;

  void copy() {
    for (; !sends.empty() && !receives.empty(); sends.pop_front(), receives.pop_front()) {
      std::ranges::copy(sends.front(), receives.front().begin());
    }
  }
};

struct Inbox {
  std::mutex mutex;
  std::deque<Note> notes;
};

struct Exchange {
  explicit Exchange(std::size_t ranks) : inboxes(ranks), lanes(ranks * ranks) {}

  Lane& lane(int from, int to) { return lanes[from * inboxes.size() + to]; }

  std::vector<Inbox> inboxes;
  std::vector<Lane> lanes;
};

class ThreadMessenger final : public Messenger {
 public:
  ThreadMessenger(std::shared_ptr<Exchange> exchange, int own_rank) : exchange_(std::move(exchange)) {
    rank = own_rank;
    node_heads.resize(exchange_->inboxes.size());
  }

  void post(int to, Note note) override {
    Inbox& inbox = exchange_->inboxes[to];
    note.from = rank;
    const std::scoped_lock lock(inbox.mutex);
    inbox.notes.push_back(std::move(note));
  }

  std::optional<Note> take_note() override {
    Inbox& inbox = exchange_->inboxes[rank];
    const std::scoped_lock lock(inbox.mutex);
    if (inbox.notes.empty()) return {};
    Note note = std::move(inbox.notes.front());
    inbox.notes.pop_front();
    return note;
  }

  void send(int to, std::span<const std::byte> data) override {
    Lane& lane = exchange_->lane(rank, to);
    const std::scoped_lock lock(lane.mutex);
    lane.sends.push_back(data);
  }

  void receive(int from, std::span<std::byte> data) override {
    Lane& lane = exchange_->lane(from, rank);
    const std::scoped_lock lock(lane.mutex);
    lane.receives.push_back(data);
  }

  bool has_sent() override {
    return all_others([this](int to) { return is_through(exchange_->lane(rank, to), &Lane::sends); });
  }

  bool has_received() override {
    return all_others([this](int from) { return is_through(exchange_->lane(from, rank), &Lane::receives); });
  }

  void abandon() override {
    for (int other = 0; other < ranks(); ++other) {
      clear(exchange_->lane(rank, other), &Lane::sends);
      clear(exchange_->lane(other, rank), &Lane::receives);
    }
  }

 private:
  bool all_others(const auto& holds) const {
    bool all = true;
    for (int other = 0; other < ranks(); ++other) all = holds(other) && all;
    return all;
  }

  /// Rank 0 is at one end of most transfers, so it leaves the copying to the other ends, which work at once.
  bool is_through(Lane& lane, auto side) const {
    const std::scoped_lock lock(lane.mutex);
    if (rank != 0) lane.copy();
    return (lane.*side).empty();
  }

  static void clear(Lane& lane, auto side) {
    const std::scoped_lock lock(lane.mutex);
    (lane.*side).clear();
  }

  std::shared_ptr<Exchange> exchange_;
};

}  // namespace

std::vector<std::unique_ptr<Messenger>> thread_messengers(int ranks) {
  const auto exchange = std::make_shared<Exchange>(ranks);
  std::vector<std::unique_ptr<Messenger>> messengers(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    messengers[rank] = std::make_unique<ThreadMessenger>(exchange, rank);
  return messengers;
}

}  // namespace tucana
