#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <map>
#include <utility>

#include "core/errors.hpp"
#include "pictures/view/window.hpp"

namespace tucana::view {
namespace {

using Kind = Event::Kind;

std::string glfw_failure() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text != nullptr ? text : "GLFW gives no reason";
}

struct Glfw {
  Glfw() {
    if (glfwInit() != GLFW_TRUE) throw Error("there is no display to open a window on ({})", glfw_failure());
  }
  ~Glfw() { glfwTerminate(); }  // also destroys the window
};

class GlfwWindow final : public Window {
 public:
  explicit GlfwWindow(Size size) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    window_ = glfwCreateWindow(size.width, size.height, "tucana", nullptr, nullptr);
    if (window_ == nullptr) throw Error("the display offers no OpenGL 3.3 window ({})", glfw_failure());
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    listen();
  }

  std::vector<Event> events(double seconds) override {
    if (seconds > 0 && events_.empty()) {
      glfwWaitEventsTimeout(seconds);
    } else {
      glfwPollEvents();
    }
    return std::exchange(events_, {});
  }

  void wake() override { glfwPostEmptyEvent(); }

  Size size() const override {
    Size pixels;
    glfwGetFramebufferSize(window_, &pixels.width, &pixels.height);
    return pixels;
  }

  void present() override { glfwSwapBuffers(window_); }
  void set_title(const std::string& title) override { glfwSetWindowTitle(window_, title.c_str()); }

 private:
  static GlfwWindow& of(GLFWwindow* window) {
    return *static_cast<GlfwWindow*>(glfwGetWindowUserPointer(window));
  }

  void add(Event event) {
    event.pointer = pointer_;
    events_.push_back(std::move(event));
  }

  void add_named_key(int key) {
    static const std::map<int, std::string> names{{GLFW_KEY_LEFT, "left"},    {GLFW_KEY_RIGHT, "right"},
                                                  {GLFW_KEY_UP, "up"},        {GLFW_KEY_DOWN, "down"},
                                                  {GLFW_KEY_HOME, "home"},    {GLFW_KEY_END, "end"},
                                                  {GLFW_KEY_ESCAPE, "escape"}};
    if (names.contains(key)) add({.kind = Kind::key, .key = names.at(key)});
  }

  /// GLFW measures the pointer in units that are not pixels on every screen.
  void move_pointer(double x, double y) {
    int width = 0;
    glfwGetWindowSize(window_, &width, nullptr);
    const double scale = width > 0 ? static_cast<double>(size().width) / width : 1;
    pointer_ = {scale * x, scale * y};
    add({.kind = Kind::move});
  }

  void listen() {
    glfwSetWindowUserPointer(window_, this);
    glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) {
      if (character < 128) of(window).add({.kind = Kind::key, .key = {static_cast<char>(character)}});
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int /*code*/, int action, int /*modifiers*/) {
      if (action != GLFW_RELEASE) of(window).add_named_key(key);
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
      of(window).add({.kind = action == GLFW_PRESS ? Kind::press : Kind::release,
                      .primary = button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0});
    });
    glfwSetCursorPosCallback(window_,
                             [](GLFWwindow* window, double x, double y) { of(window).move_pointer(x, y); });
    glfwSetScrollCallback(window_, [](GLFWwindow* window, double /*sideways*/, double notches) {
      of(window).add({.kind = Kind::scroll, .notches = notches});
    });
    glfwSetFramebufferSizeCallback(
        window_, [](GLFWwindow* window, int /*width*/, int /*height*/) { of(window).add({Kind::exposed}); });
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { of(window).add({Kind::exposed}); });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) { of(window).add({Kind::close}); });
  }

  std::vector<Event> events_;
  Point pointer_;
  Glfw glfw_;
  GLFWwindow* window_ = nullptr;
};

std::unique_ptr<Window> open_window(Size size) { return std::make_unique<GlfwWindow>(size); }

}  // namespace

extern "C" const WindowModule tucana_module{.open = open_window};

}  // namespace tucana::view
