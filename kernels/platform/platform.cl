// All that differs between devices. The host defines (see gravity/kernel_shape.hpp):
//   GROUP_SIZE, WARP_SIZE  work-items in a group, and in the warp that shares one sum; both 1 on a CPU
//   VECTOR_BYTES           width of a CPU's vectors; 0 on a GPU
//   NVIDIA                 1 where inline PTX may be used
//   RESIDENT               1 where groups of one launch can pass data to each other
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "shared/loops.h"

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

/// For the lists of buffers in shared/.
#define AS_PARAMETER(Type, name) , global Type* name

#define WARPS (GROUP_SIZE / WARP_SIZE)

INLINE int item_in_group(void) { return GROUP_SIZE == 1 ? 0 : (int)get_local_id(0); }
INLINE int warp_in_group(void) { return (uint)item_in_group() / WARP_SIZE; }
INLINE int item_in_warp(void) { return (uint)item_in_group() % WARP_SIZE; }

#if NVIDIA
/// A warp may be a part of the card's own warp of 32 threads. These are its places there, as bits.
INLINE uint warp_mask(void) {
  return (uint)((1UL << WARP_SIZE) - 1) << ((uint)item_in_group() & (32 - WARP_SIZE));
}
#endif

INLINE void group_barrier(void) {
#if GROUP_SIZE > 1
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

/// Every warp of the group must come here, although only each warp's own items may be waited for.
INLINE void warp_barrier(void) {
#if NVIDIA
  __asm__ volatile("bar.warp.sync %0;" ::"r"(warp_mask()) : "memory");
#else
  group_barrier();
#endif
}

/// For one warp, or for all of the group.
INLINE void barrier_among(int warps) {
  if (WARPS > 1 && warps > 1) {
    group_barrier();
  } else {
    warp_barrier();
  }
}

/// Orders this item's memory accesses as other groups see them.
INLINE void device_fence(void) {
#if RESIDENT && NVIDIA
  __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
#elif RESIDENT
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
#endif
}

/// Reads x, and from then on sees all that its writer did before a fence. On a GPU, a fence in its place
/// would be one more trip to memory.
INLINE int acquire(volatile global int* x) {
  int value;
#if NVIDIA
  __asm__ volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(x) : "memory");
#else
  value = *x;
  device_fence();
#endif
  return value;
}

/// Likewise, for atomic_dec().
INLINE int acquire_and_decrement(volatile global int* x) {
  int value;
#if NVIDIA
  __asm__ volatile("atom.acquire.gpu.global.add.s32 %0, [%1], -1;" : "=r"(value) : "l"(x) : "memory");
#else
  value = atomic_dec(x);
  device_fence();
#endif
  return value;
}

INLINE void spin_pause(void) {
#if VECTOR_BYTES && defined(__SSE2__)
  __builtin_ia32_pause();
#endif
}

/// Asks a CPU to bring these bytes into its cache.
INLINE void fetch_early(const global void* first, const int bytes) {
#if VECTOR_BYTES
  for (int offset = 0; offset < bytes + 48; offset += 64)
    __builtin_prefetch((const global char*)first + min(offset, bytes - 1));
#endif
}

/// A time in no fixed unit; always 0 where a kernel cannot read a clock.
INLINE long device_clock(void) {
  long time = 0;
#if NVIDIA
  __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
#elif VECTOR_BYTES && defined(__x86_64__)
  time = __builtin_readcyclecounter();
#endif
  return time;
}

INLINE double3 load3(const global double* v) { return (double3)(v[0], v[1], v[2]); }

INLINE void store3(global double* to, double3 v) {
  to[0] = v.x;
  to[1] = v.y;
  to[2] = v.z;
}

INLINE double square(double3 v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

/// A maximum that the items of a group may all contribute to.
INLINE void raise_to(local int* x, int value) {
#if GROUP_SIZE > 1
  atomic_max(x, value);
#else
  if (value > *x) *x = value;
#endif
}

/// A count that the items of a group may all contribute to.
INLINE void count_one(local int* x) {
#if GROUP_SIZE > 1
  atomic_inc(x);
#else
  *x += 1;
#endif
}

/// A sum that any item of the launch may contribute to.
INLINE void add_atomically(global long* x, long value) {
#if NVIDIA
  __asm__ volatile("red.global.add.u64 [%0], %1;" ::"l"(x), "l"(value));
#elif RESIDENT
  __atomic_fetch_add(x, value, __ATOMIC_RELAXED);
#else
  // OpenCL 1.2 promises atomics of 32 bits only.
  global uint* halves = (global uint*)x;
  const uint low = (uint)value, carry = atomic_add(halves, low) + low < low;
  atomic_add(halves + 1, (uint)(value >> 32) + carry);
#endif
}

/// The crew of a warp are those of its items that can add up their numbers without a barrier, and so can loop
/// for longer than other warps do.
#define CREW_SIZE (NVIDIA ? WARP_SIZE : 1)

INLINE int item_in_crew(void) { return NVIDIA ? item_in_warp() : 0; }

INLINE bool any_in_crew(bool condition) {
  int any = condition;
#if NVIDIA
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.s32 p, %0, 0; vote.sync.any.pred p, p, %1; selp.s32 %0, 1, 0, p; }"
      : "+r"(any)
      : "r"(warp_mask()));
#endif
  return any;
}

#if NVIDIA
/// The number of the item whose index differs from this one's in the given bits.
INLINE double exchanged(double x, int bits) {
  __asm__ volatile(
      "{ .reg .b32 low, high; mov.b64 {low, high}, %0; shfl.sync.bfly.b32 low, low, %1, 31, %2;"
      "  shfl.sync.bfly.b32 high, high, %1, 31, %2; mov.b64 %0, {low, high}; }"
      : "+d"(x)
      : "r"(bits), "r"(warp_mask()));
  return x;
}
#endif

/// Every item of the crew gets the same bits.
INLINE double3 crew_sum(double3 v) {
#if NVIDIA
  UNROLLED
  for (int bit = WARP_SIZE / 2; bit > 0; bit /= 2)
    v += (double3)(exchanged(v.x, bit), exchanged(v.y, bit), exchanged(v.z, bit));
#endif
  return v;
}

/// A minimum that only this item contributes to. On a GPU the atomic saves waiting for the old value.
INLINE void lower_to(global int* x, int value) {
#if GROUP_SIZE > 1
  atomic_min(x, value);
#else
  if (value < *x) *x = value;
#endif
}
