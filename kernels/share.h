// The argument of share.cl. Shared by host and device.
#pragma once
#include "pass.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

typedef struct {
  double softening2;
  int needs_remainders;
  int list_capacity;
  Pass pass;  ///< its batch is the device's share, and `first` counts from the start of the buffers
} ShareJob;

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
