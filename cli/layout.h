/* A side of a problem as an array in host memory. */
#ifndef FFTGEN_CLI_LAYOUT_H
#define FFTGEN_CLI_LAYOUT_H

#include "cli/array.h"

/* The batch's dimensions, which leave out the frames of a short-time transform. */
int layout_batch_rank(const problem *self);
/* An array of interleaved or adjacent planes, with no data yet. A short-time input is
 * [batch..., samples], and its output [batch..., frames, bins]. */
array layout_of(const problem *self, const problem_side *side);
/* Gives that array zeroed `memory`, which the caller frees. */
fftgen_status layout_allocate(const problem *self, const problem_side *side, void **memory,
                              array *layout);

#endif
