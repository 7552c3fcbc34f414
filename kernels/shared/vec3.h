// Vectors and pointers for code that is both C++ and OpenCL C.
#pragma once

#ifdef __cplusplus
#include <core/vec3.hpp>
#define VEC3(x, y, z) (Vec3{x, y, z})
#define GLOBAL
#else
typedef double3 Vec3;
#define VEC3(x, y, z) ((double3)(x, y, z))
#define GLOBAL global
#endif
