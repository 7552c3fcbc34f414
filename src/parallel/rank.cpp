#include "parallel/rank.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/stopwatch.hpp"

namespace tucana {

bool Rank::wait_for(Awaited awaited, const std::function<bool()>& done, double patience) {
  // Many transfers move only while both ends attend to them, a few kilobytes at a time, so there a nap would
  // come very dear. Waiting for a note, it need only be short beside the wait so far.
  const double alert_time = awaited == Awaited::transfers ? 1 : 1e-4;
  constexpr double nap_share = 0.01, longest_nap = 1e-3;
  const Stopwatch waiting;
  for (double slept = 0; slept < patience;) {
    try {
      take_notes();
    } catch (...) {
      messenger_.abandon();
      throw;
    }
    if (done()) return true;
    if (waiting.seconds() < alert_time) {
      std::this_thread::yield();
    } else {
      const double nap = std::min(nap_share * waiting.seconds(), longest_nap);
      std::this_thread::sleep_for(std::chrono::duration<double>(nap));
      slept += nap;
    }
  }
  messenger_.abandon();
  return false;
}

int Rank::upstream(int rank) const {
  const std::vector<int>& heads = messenger_.node_heads;
  return heads[rank] != rank ? heads[rank] : *std::max_element(heads.begin(), heads.begin() + rank);
}

void Rank::pass_on(std::span<const std::byte> piece) {
  for (int rank = messenger_.rank + 1; rank < ranks(); ++rank) {
    if (upstream(rank) == messenger_.rank) messenger_.send(rank, piece);
  }
}

}  // namespace tucana
