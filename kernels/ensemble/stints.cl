// Each work-item runs a stint of one regularised chain of three or four stars. It must get the bits that the
// host would, so no product is fused with a sum. The host defines MOST_CHAIN_STARS.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// The built-in products of vectors may round in any way.
static inline double plain_dot(double3 a, double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double3 plain_cross(double3 a, double3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
#undef dot
#undef cross
#define dot plain_dot
#define cross plain_cross

#include "shared/chain_motion.h"

typedef struct {
  Stint stint;
  Chain chain;
} Slot;

kernel void run_stints(int count, global Slot* slots) {
  const int i = get_global_id(0);
  if (i >= count) return;
  Stint stint = slots[i].stint;
  Chain chain = slots[i].chain;
  run_stint(&chain, &stint);
  slots[i].stint = stint;
  slots[i].chain = chain;
}
