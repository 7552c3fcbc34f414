// Owners of OpenGL objects.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string_view>

#include "pictures/view/picture.hpp"

namespace tucana::view::gl {

template <auto generate, auto destroy>
class Object {
 public:
  Object() { generate(1, &name_); }
  ~Object() { destroy(1, &name_); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
};

using Buffer = Object<glGenBuffers, glDeleteBuffers>;
using VertexArray = Object<glGenVertexArrays, glDeleteVertexArrays>;

class Texture {
 public:
  /// Read with linear interpolation. `pixels`, if any, are as cairo lays them out.
  void allocate(Size size, GLint format, const void* pixels = nullptr);
  void bind(GLenum unit = GL_TEXTURE0) const;
  Size size() const { return size_; }

 protected:
  Object<glGenTextures, glDeleteTextures> name_;
  Size size_;
};

/// A texture that can be drawn into.
class Canvas : public Texture {
 public:
  /// Sends drawing here, after resizing if need be.
  void draw_into(Size size, GLint format);

 private:
  Object<glGenFramebuffers, glDeleteFramebuffers> framebuffer_;
};

class Program {
 public:
  /// The sources are GLSL 3.30, without the line that says so.
  Program(const char* vertex_shader, const char* fragment_shader);
  ~Program() { glDeleteProgram(name_); }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void use() const { glUseProgram(name_); }
  GLint operator[](const char* uniform) const { return glGetUniformLocation(name_, uniform); }

 private:
  void attach(GLenum stage, const char* source) const;

  GLuint name_ = glCreateProgram();
};

/// Throws Error if OpenGL has failed since the last call.
void check(std::string_view task);

}  // namespace tucana::view::gl
