// These stand before a loop, to have it unrolled or to keep it from that. Shared by host and device.
#pragma once

#ifdef __cplusplus
#define UNROLLED _Pragma("GCC unroll 6")
#define ROLLED
#else
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#endif
