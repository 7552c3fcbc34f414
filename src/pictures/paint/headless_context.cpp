#include "pictures/paint/headless_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <vector>

#include "core/errors.hpp"

namespace tucana::view {
namespace {

std::vector<EGLDeviceEXT> devices() {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (query == nullptr || !query(0, nullptr, &count) || count == 0) return {};
  std::vector<EGLDeviceEXT> found(count);
  query(count, found.data(), &count);
  return found;
}

bool make_context(EGLDisplay display) {
  constexpr std::array<EGLint, 5> needs{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                        EGL_OPENGL_BIT, EGL_NONE};
  constexpr std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                          EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, needs.data(), &config, 1, &configs) || configs == 0) {
    return false;
  }
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version.data());
  return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

}  // namespace

HeadlessContext::HeadlessContext() {
  for (EGLDeviceEXT device : devices()) {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (make_context(display_)) return;
    eglTerminate(display_);
  }
  throw Error(
      "no EGL driver here offers OpenGL 3.3. Install that of the graphics card, or Mesa's for any CPU "
      "(libegl-mesa0 and libgl1-mesa-dri on Debian)");
}

HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

}  // namespace tucana::view
