// Copies of a regularised chain that move side by side: four in a vector register of the host, and one in a
// work-item of a device. Every lane rounds as a lone double would, so no result depends on their number.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {

enum { lane_count = 4 };
/// A number for each copy.
using Lanes = double __attribute__((vector_size(lane_count * sizeof(double))));

/// A vector for each copy.
struct LaneVec3 {
  Lanes x, y, z;

  LaneVec3 operator+(const LaneVec3& b) const { return {x + b.x, y + b.y, z + b.z}; }
  LaneVec3 operator-(const LaneVec3& b) const { return {x - b.x, y - b.y, z - b.z}; }
  LaneVec3 operator/(double s) const { return {x / s, y / s, z / s}; }
  LaneVec3& operator+=(const LaneVec3& b) { return *this = *this + b; }
  LaneVec3& operator-=(const LaneVec3& b) { return *this = *this - b; }
  friend LaneVec3 operator*(const auto& s, const LaneVec3& a) { return {s * a.x, s * a.y, s * a.z}; }
  friend Lanes dot(const LaneVec3& a, const LaneVec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend LaneVec3 cross(const LaneVec3& a, const LaneVec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

#define IN_LANE(lanes, lane) ((lanes)[lane])
#define LANE_NUMBERS (Lanes{0, 1, 2, 3})
#define LANE_ROOTS(x) (Lanes{std::sqrt((x)[0]), std::sqrt((x)[1]), std::sqrt((x)[2]), std::sqrt((x)[3])})

static inline LaneVec3 in_all_lanes(Vec3 v) { return {v.x - Lanes{}, v.y - Lanes{}, v.z - Lanes{}}; }
static inline Vec3 in_lane(const LaneVec3& v, int lane) { return {v.x[lane], v.y[lane], v.z[lane]}; }

}  // namespace tucana::shared
#else

enum { lane_count = 1 };
typedef double Lanes;
typedef Vec3 LaneVec3;

#define IN_LANE(lanes, lane) (lanes)
#define LANE_NUMBERS 0.0
#define LANE_ROOTS(x) sqrt(x)

static inline LaneVec3 in_all_lanes(Vec3 v) { return v; }
static inline Vec3 in_lane(LaneVec3 v, int lane) { return v; }

#endif
