#include "mpi_start.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <thread>
#include <utility>

#include "command.hpp"
#include "core/stopwatch.hpp"

namespace tucana::app {
namespace {

constexpr double seconds_until_notice = 5, seconds_until_failure = 600;
/// If the ranks meet within this time of a signal, the signal stops the run in the usual way.
constexpr double seconds_of_grace = 2;

bool is_pending(const sigset_t& signals) {
  sigset_t pending{};
  sigpending(&pending);
  sigandset(&pending, &pending, &signals);
  return sigisemptyset(&pending) == 0;
}

[[noreturn]] void leave(const std::string& message) {
  tell("error: " + message);
  std::_Exit(static_cast<int>(Exit::failed));
}

void watch_start(const std::stop_token& has_started, const sigset_t& stop_signals, int ranks) {
  const std::string advice =
      "Every rank must run tucana. To run it alone, as in a shell that srun started, set TUCANA_MPI=off";
  const Stopwatch waiting;
  Stopwatch since_no_signal;
  for (bool has_told = false; !has_started.stop_requested();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (!is_pending(stop_signals)) since_no_signal = {};
    if (since_no_signal.seconds() > seconds_of_grace)
      leave(fmt::format("stopped while waiting for all {} ranks to start MPI. {}", ranks, advice));
    if (waiting.seconds() > seconds_until_failure)
      leave(fmt::format("not all {} ranks started MPI within ten minutes. {}", ranks, advice));
    if (waiting.seconds() > seconds_until_notice && !std::exchange(has_told, true))
      tell(fmt::format("waiting for all {} ranks to start MPI. {}", ranks, advice));
  }
}

}  // namespace

std::unique_ptr<MpiWorld> start_mpi(const sigset_t& stop_signals) {
  const std::jthread watcher(watch_start, stop_signals, launched_ranks());
  return join_mpi_world();
}

}  // namespace tucana::app
