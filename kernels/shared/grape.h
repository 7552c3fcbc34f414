// The arguments of grape.cl, and the layout of what host and device tell each other. Shared by both.
//
// A force call is one message of doubles: for each section of the addresses, where its changed sources begin;
// the targets; and the changed sources, one after the other. The reply is in the precision and the scales of
// the sum.
#pragma once
#include "shared/pass.h"

#ifdef __cplusplus
#include <cstdint>
namespace tucana::shared {
using SectionBits = std::uint32_t;
#else
typedef uint SectionBits;
#endif

/// The numbers of a source. Its serial number counts the writes of any source, from 1. Its vectors are the
/// position and as many time derivatives as the interface has.
enum { source_mass, source_time, source_serial, source_id, source_address, source_vectors };
/// Those of a target, whose vectors are position, velocity and acceleration, as far as the order needs them.
enum { target_softening2, target_id, target_vectors };

static inline int source_numbers(int order) {
  return source_vectors + (order == 2 ? 3 : order == 4 ? 15 : 18);
}
static inline int target_numbers(int order) { return target_vectors + 3 * order / 2; }

/// A result is the terms of the sum (see precisions.cl); from order 4, the ID of the nearest source, held as
/// in grape_probes.cl; and at order 6, its squared distance.
static inline int result_numbers(int order) { return 3 * order / 2 + order / 2; }

/// In messages and on the device, stars lie in rows of this many, number by number: work-items that take a
/// star each then read consecutive addresses.
enum { row_length = 32 };
static inline unsigned row_index(unsigned star, int number, int numbers) {
  return (star / row_length * numbers + number) * row_length + star % row_length;
}
static inline unsigned numbers_in_rows(int stars, int numbers) {
  return divide_up(stars, row_length) * row_length * numbers;
}

/// A warp lists the neighbours in as many tiles as an int has bits.
enum { most_sections = 256, tiles_per_search = 32 };

/// Powers of two that bring the caller's units into the range of a float.
typedef struct {
  double length, speed, mass;
} Scales;

/// What decides the sources as a pass sees them.
typedef struct {
  double time;
  double first_serial;    ///< sources written earlier are forgotten
  double last_predicted;  ///< sources with a later serial number stay as they were written
  Scales scales;
  int sources, tiles;
} Scene;

typedef struct {
  Scene scene;
  double least_offset, greatest_offset;  ///< of address minus ID, over all sources
  int is_new_scene;
  int sections, section_size;  ///< a group takes one section of the addresses
  SectionBits changed_sections[most_sections / 32];
  int targets, targets_per_group;
} Call;

/// A target, as the inner loop needs to know it.
typedef struct {
  double softening2;
  int id;
  int first_tile, last_tile;  ///< only these can hold a source that it must skip
  int unused;
} Probe;

typedef struct __attribute__((aligned(8))) {
  float distance2;
  int address;
} Nearest;

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
