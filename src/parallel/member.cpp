#include "parallel/member.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/stopwatch.hpp"

namespace tucana {

bool Member::wait_until(const std::function<bool()>& done, double patience) {
  // Waking from sleep takes about this long. Later naps are short beside the wait so far.
  constexpr double alert_time = 1e-4, nap_share = 0.01, longest_nap = 1e-3;
  const Stopwatch waiting;
  for (double slept = 0; slept < patience;) {
    guarding_transfers([this] { take_notes(); });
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

void Member::guarding_transfers(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    messenger_.abandon();
    throw;
  }
}

int Member::upstream(int rank) const {
  const std::vector<int>& heads = messenger_.node_heads;
  return heads[rank] != rank ? heads[rank] : *std::max_element(heads.begin(), heads.begin() + rank);
}

void Member::pass_on(std::span<const std::byte> piece) {
  for (int rank = messenger_.rank + 1; rank < ranks(); ++rank) {
    if (upstream(rank) == messenger_.rank) messenger_.send(rank, piece);
  }
}

}  // namespace tucana
