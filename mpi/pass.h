/* One step's work on the device: libfftgen's plans, with the step's layouts as their strides and
 * blocks. It does not call MPI. */
#ifndef FFTGEN_MPI_PASS_H
#define FFTGEN_MPI_PASS_H

#include "mpi/mover.h"
#include "mpi/route.h"

#define MOST_PIECES 2

/* One plan, and where it runs. Offsets and steps are in bytes. */
typedef struct {
    char problem[2 * REQUEST_TEXT_BYTES];
    fftgen_plan *plan;
    int64_t items; /* its outermost batch extent, over all chunks */
    int64_t round; /* the most items in one launch */
    int64_t in_offset;
    int64_t out_offset;
    int64_t in_step; /* from one item to the next */
    int64_t out_step;
    bool stays; /* it works in place on the step's input */
    double scale;
} piece;

typedef struct {
    const route *route;
    const step *step;
    int chunk_count;
    int piece_count;
    piece pieces[MOST_PIECES];
    int64_t workspace_bytes;
} pass;

typedef struct {
    fftgen_buffer from;
    fftgen_buffer to;
    fftgen_buffer workspace;
} pass_buffers;

/* Writes the problems. The pass borrows the route. */
void pass_describe(const route *mine, int index, pass *self);
/* The caller destroys the pass, after a failure too. `options` may be NULL. */
fftgen_status pass_plan(pass *self, fftgen_device *device, const fftgen_plan_options *options);
/* Enqueues one chunk on the device's own queue. */
fftgen_status pass_run(const pass *self, mover *carrier, const pass_buffers *buffers, int chunk);
void pass_destroy(pass *self);

#endif
