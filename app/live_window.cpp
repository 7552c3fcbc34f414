#include "live_window.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "pictures/view/viewer.hpp"

namespace tucana::app {
namespace {

using Demand = view::LiveLink::Demand;
using End = view::LiveLink::End;

constexpr double frame_seconds = 1.0 / 30;
/// Of the run's wall time, for fetching stars from the device and handing them over.
constexpr double affordable_share = 0.015;
/// The run comes first, but the window still answers the mouse.
constexpr int niceness = 5;
constexpr double longest_opening_seconds = 5;

[[noreturn]] void be_the_window(view::LiveLink& link) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpriority(PRIO_PROCESS, 0, niceness);
  link.take(End::window);
  try {
    view::watch(link, tell);
  } catch (const std::exception& error) {
    tell(fmt::format("warning: the run goes on without a window: {}", error.what()));
  }
  _exit(0);
}

}  // namespace

LiveWindow::LiveWindow() : process_(fork()) {
  if (process_ < 0) throw Error("cannot start a process for the window: {}", system_failure());
  if (process_ == 0) be_the_window(link_);
  link_.take(End::run);
}

LiveWindow::~LiveWindow() {
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void LiveWindow::await_opening(const DeviceInfo& device) {
  link_.set_run_is_on_cpu(device.is_cpu());
  link_.demand(longest_opening_seconds);
}

double LiveWindow::show(const Checkpoint& run, Engine& engine, const Notify& notify) {
  if (!open_) return INFINITY;
  const Instant now{clock_.seconds(), run.simulation.trajectory.direction() * engine.time()};
  const double pace = (now.time - last_frame_.time) / (now.wall - last_frame_.wall);
  if (now.wall >= next_frame_) {
    const Demand demand = link_.demand();
    open_ = demand != Demand::closed;
    if (demand != Demand::moment) return INFINITY;
    try {
      link_.send(run, engine.predicted_stars(), engine.time());
    } catch (const Error& error) {
      notify(fmt::format("warning: the window will not be updated: {}", error.what()));
      open_ = false;
    }
    next_frame_ = now.wall + std::max(frame_seconds, (clock_.seconds() - now.wall) / affordable_share);
    last_frame_ = now;
  }
  // Aim a little past the next frame. A pause that came before any step was asked for too soon.
  const bool has_stepped = std::exchange(last_pause_time_, now.time) < now.time;
  return has_stepped && pace > 0 ? pace * (next_frame_ - now.wall + frame_seconds / 10) : INFINITY;
}

void LiveWindow::linger() {
  const bool attended = isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
  if (finished_run_.empty() || !attended || !open_ || link_.demand() == Demand::closed) return;
  link_.send_folder(finished_run_);
  std::fflush(stdout);
  tell("the window now plays the run; close it to leave");
  // The run has blocked these. Ctrl-C still reaches the window, and so ends the wait.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGTERM, SIGHUP}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
  waitpid(std::exchange(process_, -1), nullptr, 0);
}

void add_view_flag(Command& command, bool& wanted) {
  command.flag("--view", "Watch the stars in a window; closing it leaves the run going", wanted);
}

Exit with_window(bool wanted, const std::function<Exit(LiveWindow*)>& work) {
  if (!wanted) return work(nullptr);
  LiveWindow window;
  const Exit status = work(&window);
  window.linger();
  return status;
}

}  // namespace tucana::app
