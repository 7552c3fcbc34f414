// Which passes of the step loop several devices share. Shared by host and device.
#pragma once
#include "shared/step_state.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

typedef struct {
  int least_targets;
  int only_wide;
  int is_summed;  ///< tells `advance` that the batch which it handed over is done
} Sharing;

static inline bool is_shared(Plan plan, Sharing sharing) {
  // The test that usually fails comes first: on a GPU, each waits for memory in turn.
  return plan.pass.targets >= sharing.least_targets && plan.phase == sum_phase &&
         plan.wide >= sharing.only_wide;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
