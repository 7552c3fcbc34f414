#pragma once

#include <memory>

#include "pictures/view/picture.hpp"

namespace tucana::view {

struct Event {
  enum class Kind { key, press, release, move, scroll, exposed, close };

  Kind kind = Kind::exposed;
  std::string key;       ///< the character typed, or "left", "right", "up", "down", "home", "end", "escape"
  Point pointer;         ///< in pixels
  bool primary = false;  ///< a press of the left button alone, without Shift
  double notches = 0;    ///< of the wheel, away from the user
};

/// A window with an OpenGL context. Only for the main thread, but for `wake`.
class Window {
 public:
  virtual ~Window() = default;

  /// What the user has done, after waiting at most `seconds` for anything.
  virtual std::vector<Event> events(double seconds) = 0;
  /// Ends that wait.
  virtual void wake() = 0;
  /// In pixels; zero while the window is minimised.
  virtual Size size() const = 0;
  /// Shows what was painted.
  virtual void present() = 0;
  virtual void set_title(const std::string& title) = 0;
};

/// What src/window exports.
struct WindowModule {
  static constexpr const char* module_name = "window";

  /// Throws Error if there is no display, or no OpenGL on it.
  std::unique_ptr<Window> (*open)(Size size);
};

}  // namespace tucana::view
