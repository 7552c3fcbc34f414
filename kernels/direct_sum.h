// The arguments of direct_sum.cl. Shared by host and device.
#pragma once
#include "pass.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// A source, with G in its mass. Only the snap needs the acceleration.
typedef struct {
  double mass, x[3], v[3], a[3];
} Body;

typedef struct {
  double softening2;
  int bodies;
  Pass pass;
} SumJob;

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
