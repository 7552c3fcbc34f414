#include "pictures/view/viewer.hpp"

#include <atomic>
#include <ctime>
#include <future>
#include <thread>

#include "pictures/view/screen.hpp"

namespace tucana::view {
namespace {

/// How long the screen waits for the user when nothing is due.
constexpr double idle_seconds = 0.5;
/// What live frames may take of the run's graphics card or, for a run on the CPU, of one core: all the run's
/// threads wait for one that is held up.
constexpr double affordable_share = 0.025;

/// Fetches moments and makes skies of them on another thread, one at a time, so the screen keeps answering.
class Feed {
 public:
  using Fetch = std::function<std::optional<Moment>()>;

  explicit Feed(Screen& screen) : screen_(screen) {}

  bool is_busy() const { return next_.valid(); }
  bool has_run_dry() const { return dry_; }

  void fetch(Fetch source, bool film) {
    film_ = film;
    start([source = std::move(source)] {
      std::optional<Moment> moment = source();
      return moment ? std::make_shared<const Moment>(std::move(*moment)) : nullptr;
    });
  }

  void recolour_if_wanted() {
    const Sky* sky = screen_.sky();
    if (is_busy() || sky == nullptr || screen_.wanted_colouring().value_or(sky->colouring) == sky->colouring)
      return;
    start([moment = sky->moment] { return moment; });
  }

  /// Shows a sky that is ready. Throws what its making threw.
  void deliver() {
    if (!ready_.exchange(false)) return;
    std::optional<Sky> sky = next_.get();
    dry_ = !sky;
    if (sky) screen_.show(std::move(*sky), film_);
  }

 private:
  void start(std::function<std::shared_ptr<const Moment>()> source) {
    const auto scales = screen_.sky() != nullptr ? std::optional(screen_.sky()->scales) : std::nullopt;
    std::packaged_task task([source = std::move(source), scales, colouring = screen_.wanted_colouring()] {
      auto moment = source();
      return moment ? std::optional(make_sky(std::move(moment), scales, colouring)) : std::nullopt;
    });
    next_ = task.get_future();
    worker_ = std::jthread([this, task = std::move(task)]() mutable {
      task();
      ready_ = true;
      screen_.wake();
    });
  }

  Screen& screen_;
  std::future<std::optional<Sky>> next_;
  std::atomic<bool> ready_ = false;
  bool film_ = false, dry_ = false;
  std::jthread worker_;
};

void play(const Recording& recording, Screen& screen, std::optional<std::size_t> paused_at,
          const Notify& notify) {
  Playhead& playhead = screen.begin_playback(recording.path().string(), recording.files().size());
  if (paused_at) playhead.go_to(*paused_at);
  Feed feed(screen);
  std::optional<std::size_t> fetched;
  Stopwatch since_fetch;
  const auto seconds_to_next = [&] {
    return playhead.is_playing() && !feed.is_busy() ? 1 / playhead.per_second() - since_fetch.seconds()
                                                    : idle_seconds;
  };
  while (!screen.is_closed()) {
    const bool plays_on = fetched == playhead.index() && seconds_to_next() <= 0;
    if (plays_on) playhead.play_on();
    if (!feed.is_busy() && fetched != playhead.index()) {
      feed.fetch([&recording, index = playhead.index()] { return recording.read(index); }, plays_on);
      fetched = playhead.index();
      since_fetch = {};
    }
    feed.recolour_if_wanted();
    screen.attend(seconds_to_next());
    try {
      feed.deliver();
    } catch (const InputError& error) {
      if (screen.sky() == nullptr) throw;
      screen.announce("cannot read this snapshot");
      notify(fmt::format("warning: {}", error.what()));
    }
  }
}

void follow(LiveLink& link, Screen& screen) {
  std::clock_t received_at = 0;
  const auto receive = [&] {
    std::optional<Moment> moment = link.receive();
    received_at = std::clock();
    return moment;
  };
  bool fetching = false;
  Stopwatch resting;
  double rest_seconds = 0;
  Feed feed(screen);
  // However this ends, the feed must not be left waiting for the run.
  const std::unique_ptr<LiveLink, decltype([](LiveLink* open) { open->hang_up(); })> line(&link);
  while (!screen.is_closed() && !feed.has_run_dry()) {
    const double rest_left = rest_seconds - resting.seconds();
    if (!feed.is_busy() && !screen.is_paused() && rest_left <= 0) {
      feed.fetch(receive, true);
      fetching = true;
    }
    feed.recolour_if_wanted();
    screen.attend(rest_left > 0 ? std::min(rest_left, idle_seconds) : idle_seconds);
    const bool is_first = screen.sky() == nullptr;  // which also compiles shaders and loads a font
    feed.deliver();
    if (feed.is_busy() || !std::exchange(fetching, false) || is_first) continue;
    screen.attend(0);  // so that painting counts too
    const double cpu_seconds = static_cast<double>(std::clock() - received_at) / CLOCKS_PER_SEC;
    rest_seconds = (link.run_is_on_cpu() ? cpu_seconds : screen.card_seconds()) / affordable_share;
    resting = {};
  }
}

}  // namespace

void play(const Recording& recording, const Settings& settings, bool paused, const Notify& notify) {
  Screen screen(settings, notify);
  play(recording, screen, paused ? std::optional<std::size_t>(0) : std::nullopt, notify);
}

void watch(LiveLink& link, const Notify& notify) {
  Screen screen({}, notify);
  follow(link, screen);
  if (screen.is_closed() || link.folder().empty()) return;
  const Recording recording(link.folder(), {}, notify);
  play(recording, screen, recording.files().size() - 1, notify);
}

}  // namespace tucana::view
