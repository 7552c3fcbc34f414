// How a pass (the force of all sources on a list of targets) is cut into jobs. Shared by host and device.
//
// Sources are stored in tiles, of as many as a warp takes at once. A job is one bundle of targets against
// one chunk of tiles, and leaves a partial sum for each target. The chunks depend on the sizes of the
// whole pass alone, so a target's sum has the same bits whichever job, batch or group computes it.
#pragma once

#ifdef __cplusplus
namespace tucana::shared {
#endif

typedef struct {
  int tiles;
  int tiles_per_turn;  ///< divides the tiles, and every chunk of them
  int bundle;          ///< targets in a job
  int wanted_jobs;     ///< enough to fill the device
  int least_chunks, most_chunks;
  int most_targets;  ///< in a batch, which is one launch at most
  int most_partials;
} PassLimits;

typedef struct {
  int targets, tiles;
  int chunks, chunk_tiles;
  int first, count;  ///< the batch in hand
  int bundles;       ///< in that batch
} Pass;

static inline int divide_up(int a, int b) { return (int)((unsigned)(a + b - 1) / (unsigned)b); }
static inline int lesser(int a, int b) { return a < b ? a : b; }

/// The batch after that of `pass`; its count is 0 at the end.
static inline Pass next_batch(Pass pass, PassLimits limits) {
  pass.first += pass.count;
  pass.count = lesser(pass.targets - pass.first, limits.most_targets);
  if (pass.count * pass.chunks > limits.most_partials) pass.count = limits.most_partials / pass.chunks;
  pass.bundles = divide_up(pass.count, limits.bundle);
  return pass;
}

static inline Pass first_batch(int targets, PassLimits limits) {
  const int filling = lesser(limits.wanted_jobs / divide_up(targets, limits.bundle), limits.most_chunks);
  const int chunks = filling > limits.least_chunks ? filling : limits.least_chunks;
  const int chunk_tiles = limits.tiles_per_turn * divide_up(limits.tiles, chunks * limits.tiles_per_turn);
  const Pass pass = {targets, limits.tiles, divide_up(limits.tiles, chunk_tiles), chunk_tiles, 0, 0, 0};
  return next_batch(pass, limits);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
