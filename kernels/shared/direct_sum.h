// The arguments of direct_sum.cl. Shared by host and device.
#pragma once
#include "shared/pass.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// A source, with G in its mass. Only the snap needs the acceleration.
typedef struct {
  double mass, x[3], v[3], a[3];
} Body;

typedef struct {
  int first;  ///< the place of the first body in this load
  int bodies;
  int places;  ///< with any padding
} Load;

typedef struct {
  double softening2;
  int needs_remainders;
  int list_capacity;
  Pass pass;  ///< `first` counts from the start of the buffers
} BatchJob;

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
