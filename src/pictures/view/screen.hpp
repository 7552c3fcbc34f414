#pragma once

#include "core/notify.hpp"
#include "core/stopwatch.hpp"
#include "pictures/view/camera.hpp"
#include "pictures/view/painter.hpp"
#include "pictures/view/playhead.hpp"
#include "pictures/view/window.hpp"

namespace tucana::view {

/// A window that shows one sky, and answers the mouse and the keys.
class Screen {
 public:
  Screen(Settings settings, Notify notify);

  /// Repaints if anything has changed, then answers the user for at most `seconds`.
  void attend(double seconds);
  /// From any thread: makes `attend` return.
  void wake() { window_->wake(); }
  bool is_closed() const { return closed_; }

  /// How long the last repaint kept a graphics card busy; 0 if the CPU does the drawing.
  double card_seconds() const { return painter_->renderer().starts_with("llvmpipe") ? 0 : paint_seconds_; }

  /// `film` is as for Camera::track.
  void show(Sky sky, bool film);
  /// Null before the first.
  const Sky* sky() const { return scene_ ? &scene_->sky : nullptr; }
  std::optional<Colouring> wanted_colouring() const { return settings_.colouring; }
  /// Stands in the corner for a few seconds.
  void announce(const std::string& words);

  /// Until this is called, the skies are taken to be live.
  Playhead& begin_playback(const std::string& name, std::size_t snapshots);
  bool is_paused() const { return playhead_ ? !playhead_->is_playing() : frozen_; }

 private:
  struct Scene {
    Sky sky;
    Camera camera;
  };
  enum class Drag { none, orbit, pan, scrub };

  void answer(const Event& event);
  void drag_to(Point pointer, Camera& camera);
  void answer_window_key(const std::string& key);
  void answer_time_key(const std::string& key);
  void answer_scene_key(const std::string& key, Scene& scene);
  void save_screenshot(const Scene& scene);

  bool has_timeline() const { return playhead_ && playhead_->count() > 1 && !settings_.no_labels; }
  std::string state() const;
  Shot shot_of(const Scene& scene) const;
  void repaint();

  Settings settings_;
  Notify notify_;
  std::unique_ptr<Window> window_;
  std::unique_ptr<Painter> painter_;
  std::optional<Scene> scene_;
  std::string name_ = "tucana";
  std::optional<Playhead> playhead_;
  bool frozen_ = false;  ///< the live picture; the run goes on
  bool closed_ = false, stale_ = true, shows_help_ = false;
  double paint_seconds_ = 0;
  Drag drag_ = Drag::none;
  Point pointer_;
  std::string announcement_;
  Stopwatch since_announcement_;
};

}  // namespace tucana::view
