#include "pictures/view/screen.hpp"

#include "core/module.hpp"
#include "io/atomic_file.hpp"
#include "pictures/view/labels.hpp"
#include "pictures/view/shot.hpp"

namespace tucana::view {
namespace {

constexpr double announcement_seconds = 3;
constexpr double degrees_per_span = 180;
constexpr double zoom_per_notch = 1.2;
constexpr double brightness_per_press = 1.4;

std::unique_ptr<Window> open_window(Size size) {
  try {
    return load_module<WindowModule>().open(size);
  } catch (const Error& error) {
    throw Error("{}. `tucana render` draws the same pictures into files, with no window", error.what());
  }
}

std::filesystem::path unused_screenshot_name() {
  for (int number = 1;; ++number) {
    std::filesystem::path name = fmt::format("tucana-{:04}.png", number);
    if (!exists(symlink_status(name))) return name;
  }
}

Colouring after(Colouring colouring, const Scales& scales) {
  const Colouring last = scales.has_starlight ? Colouring::temperature : Colouring::binary;
  return colouring == last ? Colouring::mass : Colouring{static_cast<int>(colouring) + 1};
}

}  // namespace

Screen::Screen(Settings settings, Notify notify)
    : settings_(std::move(settings)),
      notify_(std::move(notify)),
      window_(open_window(settings_.size)),
      painter_(load_module<PaintModule>().window_painter()) {}

void Screen::attend(double seconds) {
  if (!announcement_.empty() && since_announcement_.seconds() >= announcement_seconds) announce("");
  const Stopwatch painting;
  if (std::exchange(stale_, false)) repaint();
  for (const Event& event : window_->events(seconds - painting.seconds())) answer(event);
}

void Screen::show(Sky sky, bool film) {
  painter_->set_stars(std::exchange(sky.sprites, {}));
  Camera camera = scene_ ? scene_->camera : Camera(settings_, sky);
  // A new colouring must not move the camera.
  if (scene_ && sky.moment != scene_->sky.moment) camera.track(sky, film);
  scene_ = {std::move(sky), camera};
  stale_ = true;
}

void Screen::announce(const std::string& words) {
  announcement_ = words;
  since_announcement_ = {};
  stale_ = true;
}

Playhead& Screen::begin_playback(const std::string& name, std::size_t snapshots) {
  name_ = "tucana · " + name;
  stale_ = true;
  return playhead_.emplace(snapshots);
}

void Screen::answer(const Event& event) {
  using Kind = Event::Kind;
  if (event.kind != Kind::move || drag_ != Drag::none) stale_ = true;
  if (event.kind == Kind::close) closed_ = true;
  if (event.kind == Kind::key) answer_window_key(lower_case(event.key));
  if (!scene_) return;

  if (event.kind == Kind::key) {
    answer_time_key(event.key);
    answer_scene_key(lower_case(event.key), *scene_);
  } else if (event.kind == Kind::scroll) {
    scene_->camera.zoom(std::pow(zoom_per_notch, event.notches));
  } else if (event.kind == Kind::press) {
    const bool on_timeline = has_timeline() && Labels(window_->size()).is_on_timeline(event.pointer);
    drag_ = !event.primary ? Drag::pan : on_timeline ? Drag::scrub : Drag::orbit;
    pointer_ = event.pointer;
    drag_to(event.pointer, scene_->camera);
  } else if (event.kind == Kind::move) {
    drag_to(event.pointer, scene_->camera);
  } else if (event.kind == Kind::release) {
    drag_ = Drag::none;
  }
}

void Screen::drag_to(Point pointer, Camera& camera) {
  const Size size = window_->size();
  const double pixels_per_span = std::max(std::min(size.width, size.height), 1);
  const double right = (pointer.x - pointer_.x) / pixels_per_span,
               down = (pointer.y - pointer_.y) / pixels_per_span;
  pointer_ = pointer;
  // The stars follow the hand, so the camera goes the other way.
  if (drag_ == Drag::orbit) camera.turn(-degrees_per_span * right, degrees_per_span * down);
  if (drag_ == Drag::pan) camera.pan(-right, down);
  if (drag_ == Drag::scrub && playhead_) playhead_->scrub(Labels(size).share_of_timeline(pointer));
}

void Screen::answer_window_key(const std::string& key) {
  if (key == "h" || key == "?" || (key == "escape" && shows_help_)) {
    shows_help_ = !shows_help_;
  } else if (key == "q" || key == "escape") {
    closed_ = true;
  } else if (key == "l") {
    settings_.no_labels = !settings_.no_labels;
  }
}

void Screen::answer_time_key(const std::string& key) {
  if (!playhead_) {
    if (key == " ") frozen_ = !frozen_;
    return;
  }
  if (key == " ") playhead_->toggle();
  if (key == "left") playhead_->step_back();
  if (key == "right") playhead_->step_on();
  if (key == "home") playhead_->scrub(0);
  if (key == "end") playhead_->scrub(1);
  if (key == "up" || key == "down") {
    playhead_->change_pace(key == "up" ? 2 : 0.5);
    announce(fmt::format("{:.3g} snapshots a second", playhead_->per_second()));
  }
}

void Screen::answer_scene_key(const std::string& key, Scene& scene) {
  Camera& camera = scene.camera;
  if (key == "+" || key == "=") camera.zoom(zoom_per_notch);
  if (key == "-") camera.zoom(1 / zoom_per_notch);
  if (key == "r") camera = Camera(settings_, scene.sky);
  if (key == "c")
    settings_.colouring = after(settings_.colouring.value_or(scene.sky.colouring), scene.sky.scales);
  if (key == "s") save_screenshot(scene);
  if (key == "f") {
    camera.set_following(!camera.is_following());
    announce(camera.is_following() ? "following the centre" : "holding still");
  }
  if (key == "[" || key == "]") {
    const double factor = key == "]" ? brightness_per_press : 1 / brightness_per_press;
    settings_.brightness = std::clamp(factor * settings_.brightness, least_brightness, greatest_brightness);
    announce(fmt::format("brightness {:.2g}", settings_.brightness));
  }
}

void Screen::save_screenshot(const Scene& scene) {
  try {
    const std::filesystem::path file = unused_screenshot_name();
    write_atomically(file, load_module<PaintModule>().png(painter_->photograph(shot_of(scene))));
    announce("saved " + file.string());
    notify_(announcement_);
  } catch (const std::runtime_error& error) {
    announce("could not save the screenshot");
    notify_(fmt::format("{}: {}", announcement_, error.what()));
  }
}

std::string Screen::state() const {
  if (!scene_) return playhead_ ? "reading" : "waiting for the run";
  if (!playhead_) return frozen_ ? "frozen; the run goes on" : "live";
  if (playhead_->count() == 1) return "";
  return fmt::format("{} {} of {}", is_paused() ? "paused at" : "playing", playhead_->index() + 1,
                     playhead_->count());
}

Shot Screen::shot_of(const Scene& scene) const {
  return compose(scene.sky, scene.camera, window_->size(), settings_);
}

void Screen::repaint() {
  const Size size = window_->size();
  if (size.width == 0 || size.height == 0) return;
  Shot shot = scene_ ? shot_of(*scene_) : Shot{.size = size};
  const Labels labels(size);
  const std::string now = state(), joint = now.empty() ? "" : "  ·  ";
  if (!announcement_.empty()) {
    shot.panels.push_back(labels.status(announcement_));
  } else if (!settings_.no_labels) {
    shot.panels.push_back(labels.status(now + joint + "H for help"));
  }
  if (playhead_ && has_timeline()) shot.panels.push_back(labels.timeline(playhead_->share()));
  if (shows_help_) shot.panels.push_back(labels.help());
  const Stopwatch painting;
  painter_->paint(shot);
  paint_seconds_ = painting.seconds();
  window_->present();
  window_->set_title(name_ + (scene_ ? " · " + time_label(scene_->sky.moment->stars) : "") +
                     (now.empty() ? "" : " · " + now));
}

}  // namespace tucana::view
