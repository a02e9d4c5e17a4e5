/* How a step's input and output are laid out. A step stores straight into its messages, and the
 * next one loads straight from them. There is a block for each peer, and the gathered axis is
 * outermost in a block, so the blocks that arrive make up one array with plain strides. */
#ifndef FFTGEN_MPI_LAYOUT_H
#define FFTGEN_MPI_LAYOUT_H

#include "mpi/route.h"

/* Index i of the blocked axis lies at i / block * block_stride + i % block * its stride. */
typedef struct {
    int64_t stride[AXES];
    int blocked; /* an axis, or NO_AXIS */
    int64_t block;
    int64_t block_stride;
    int64_t bytes; /* up to the end of the last point */
    int element_bytes;
    int sliced;    /* the axis of which it holds only a chunk, or NO_AXIS */
    int64_t first; /* the index at which that chunk starts, in a block */
} layout;

/* One side of step `index`, for a rank that has the box `mine` there. */
layout layout_of(const route *way, int index, fftgen_side side, const box *mine, int chunk);
/* The same for the route's own rank. */
layout layout_own(const route *way, int index, fftgen_side side, int chunk);
/* In bytes, of a point of the whole grid. */
int64_t layout_offset(const layout *self, const box *mine, const int64_t *point);
/* The axis that the exchange after step `index` gathers. */
int layout_outermost(const route *way, int index);

#endif
