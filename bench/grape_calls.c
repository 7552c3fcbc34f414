/* Times whole GRAPE-6 force calls: the time moves on, and the forces and nearest neighbours are fetched.
 * "With writes", the targets are first written back as sources, as after a block step.
 *
 *   grape_calls [SOURCES...]
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tucana/grape6.h>

enum { most_targets = 16384, most_sources = 1 << 20, most_repeats = 2001 };

static double x[most_sources][3], v[most_sources][3], target_x[most_targets][3], target_v[most_targets][3];
static double acceleration[most_targets][3], jerk[most_targets][3], potential[most_targets], h2[most_targets];
static int ids[most_targets], nearest[most_targets];

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void store(int address, int sources) {
  static const double zero[3];
  g6_set_j_particle(0, address, address, 0, 0, 1.0 / sources, zero, zero, zero, v[address], x[address]);
}

/* The median of the calls that fit in a fifth of a second. */
static double seconds_per_call(int sources, int targets, int writes) {
  static double seconds[most_repeats], time;
  const int stride = sources / targets;
  int repeats = 0;
  for (const double begin = now(); repeats < most_repeats && (repeats < 5 || now() < begin + 0.2);
       ++repeats) {
    for (int i = 0; i < targets; ++i) {
      ids[i] = i * stride + repeats % stride;
      for (int k = 0; k < 3; ++k) {
        target_x[i][k] = x[ids[i]][k];
        target_v[i][k] = v[ids[i]][k];
      }
    }
    const double start = now();
    for (int i = 0; i < writes; ++i) store(ids[i], sources);
    g6_set_ti(0, time += 1e-9);
    g6calc_firsthalf(0, sources, targets, ids, target_x, target_v, NULL, NULL, NULL, 1e-4, h2);
    g6calc_lasthalf2(0, sources, targets, ids, target_x, target_v, 1e-4, h2, acceleration, jerk, potential,
                     nearest);
    seconds[repeats] = now() - start;
  }
  qsort(seconds, repeats, sizeof(double), ascending);
  return seconds[repeats / 2];
}

static void time_calls(int sources) {
  static const int target_counts[] = {1, 32, 256, 2048, most_targets};
  if (g6_open(0) != 0) exit(1);
  for (int j = 0; j < sources; ++j) store(j, sources);
  for (int k = 0; k < 5 && target_counts[k] <= sources; ++k) {
    const int targets = target_counts[k];
    const double alone = seconds_per_call(sources, targets, 0),
                 whole = seconds_per_call(sources, targets, targets);
    printf("%8d %8d %12.1f %12.1f %12.1f\n", sources, targets, 1e6 * alone, 1e6 * whole,
           1e-9 * sources * targets / alone);
  }
  g6_close(0);
}

int main(int argc, char** argv) {
  for (int j = 0; j < most_sources; ++j) {
    for (int k = 0; k < 3; ++k) {
      x[j][k] = (double)rand() / RAND_MAX - 0.5;
      v[j][k] = (double)rand() / RAND_MAX - 0.5;
    }
  }
  printf("%8s %8s %12s %12s %12s\n", "sources", "targets", "call (us)", "with writes", "1e9 pairs/s");
  if (argc == 1) time_calls(131072);
  for (int k = 1; k < argc; ++k) {
    const long sources = strtol(argv[k], NULL, 10);
    if (sources < 1 || sources > most_sources) {
      fprintf(stderr, "'%s' is not a number of sources from 1 to %d\n", argv[k], most_sources);
      return 2;
    }
    time_calls((int)sources);
  }
  return 0;
}
