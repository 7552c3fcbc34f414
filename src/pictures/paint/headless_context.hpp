#pragma once

namespace tucana::view {

/// An OpenGL 3.3 context without a display, current on this thread. It is on the first EGL device that
/// works: drivers list graphics cards before Mesa's software renderer.
class HeadlessContext {
 public:
  HeadlessContext();
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

 private:
  void* display_ = nullptr;
};

}  // namespace tucana::view
