// Which post-Newtonian terms act. Shared by host and device.
#pragma once

#ifdef __cplusplus
namespace tucana::shared {
#endif

typedef struct {
  double inverse_light_speed;
  double first, second, radiation;  ///< the weights of 1PN, 2PN and 2.5PN: 1 if the term acts, else 0
} PostNewtonian;

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
