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

// These are as on the host, for an item's private memory.
static inline Vec3 load_vec3(const double* v) { return VEC3(v[0], v[1], v[2]); }
static inline void store_vec3(double* to, Vec3 v) { vstore3(v, 0, to); }
static inline double norm(Vec3 a) { return sqrt(dot(a, a)); }
#endif
