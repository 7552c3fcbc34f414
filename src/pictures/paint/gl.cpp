#include "pictures/paint/gl.hpp"

#include "core/errors.hpp"

namespace tucana::view::gl {

void Texture::allocate(Size size, GLint format, const void* pixels) {
  GLint limit = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
  if (size.width > limit || size.height > limit) {
    throw Error("this OpenGL driver draws at most {0}x{0} pixels, not {1}x{2}", limit, size.width,
                size.height);
  }
  bind();
  glTexImage2D(GL_TEXTURE_2D, 0, format, size.width, size.height, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
               pixels);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check("make room for the picture");
  size_ = size;
}

void Texture::bind(GLenum unit) const {
  glActiveTexture(unit);
  glBindTexture(GL_TEXTURE_2D, name_);
}

void Canvas::draw_into(Size size, GLint format) {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  if (size != size_) {
    allocate(size, format);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name_, 0);
  }
  glViewport(0, 0, size.width, size.height);
}

Program::Program(const char* vertex_shader, const char* fragment_shader) {
  attach(GL_VERTEX_SHADER, vertex_shader);
  attach(GL_FRAGMENT_SHADER, fragment_shader);
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  std::array<char, 1000> log{};
  glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
  throw Error("the OpenGL driver cannot link a shader: {}", log.data());
}

void Program::attach(GLenum stage, const char* source) const {
  const GLuint shader = glCreateShader(stage);
  const std::array parts{"#version 330 core\n", source};
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  glAttachShader(name_, shader);
  glDeleteShader(shader);  // it lives as long as the program
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_TRUE) return;
  std::array<char, 1000> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  throw Error("the OpenGL driver cannot compile a shader: {}", log.data());
}

void check(std::string_view task) {
  const GLenum failure = glGetError();
  if (failure == GL_OUT_OF_MEMORY) throw Error("there is not enough graphics memory to {}", task);
  if (failure != GL_NO_ERROR) throw Error("OpenGL failed to {} (error {:#x})", task, failure);
}

}  // namespace tucana::view::gl
