#include "output/stop_signals.hpp"

#include "core/stopwatch.hpp"

namespace tucana {

sigset_t StopSignals::block() {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaddset(&signals, signal);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);

  // So that a run outlives the reader of its messages.
  sigset_t blocked = signals;
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  return signals;
}

StopSignals::StopSignals(const Notify& notify)
    : signals_(block()), thread_([this, notify] { watch(notify); }) {}

StopSignals::~StopSignals() {
  closing_ = true;
  pthread_kill(thread_.native_handle(), SIGUSR1);
  thread_.join();
}

void StopSignals::watch(const Notify& notify) {
  Stopwatch since_first;
  for (int signal = 0; sigwait(&signals_, &signal) == 0 && !closing_;) {
    if (!received_.exchange(true)) {
      since_first = {};
      notify(signal == SIGINT ? "stopping after a checkpoint; press Ctrl-C again to quit without one"
                              : "stopping after a checkpoint");
    } else if (signal == SIGINT && since_first.seconds() > 0.5) {  // wrappers pass one key press on twice
      std::signal(SIGINT, SIG_DFL);
      pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
      std::raise(SIGINT);
    }
  }
}

}  // namespace tucana
