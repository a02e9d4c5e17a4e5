/* One step's work on the device: libfftgen's plans, with the step's layouts as their strides and
 * blocks. It does not call MPI. */
#ifndef FFTGEN_MPI_PASS_H
#define FFTGEN_MPI_PASS_H

#include "mpi/route.h"

#define MOST_PIECES 2

/* One plan, and where it runs. An item is an index of its outermost batch dimension, which in a
 * step that has chunks is their axis. Offsets and steps are in bytes. */
typedef struct {
    char problem[2 * REQUEST_TEXT_BYTES];
    fftgen_plan *plan;
    int64_t first; /* of its items */
    int64_t end;
    int64_t most_items; /* in one launch */
    int64_t in_offset;
    int64_t out_offset;
    int64_t in_step; /* from one item to the next */
    int64_t out_step;
    bool in_place;      /* on the step's input */
    bool is_in_vacancy; /* its workspace is */
    double scale;
} piece;

typedef struct {
    const route *route;
    const step *step;
    int piece_count;
    piece pieces[MOST_PIECES];
    int64_t workspace_bytes; /* that it needs of the plan, having no room elsewhere */
    vacancy vacancy;
    bool has_pointers; /* a buffer's handle is its address */
} pass;

/* Writes the problems. The pass borrows the route. */
void pass_describe(const route *mine, int index, pass *self);
/* Sets the items and arrays of a piece's first launch in a chunk, from item `first` on, and gives
 * the item that it starts at. If none is left, the batch is 0. */
int64_t pass_aim(const pass *self, const piece *part, const fftgen_buffer *arrays, int chunk,
                 int64_t first, fftgen_launch *launch);

/* The caller destroys the pass, after a failure too. `options` may be NULL. */
fftgen_status pass_plan(pass *self, fftgen_device *device, const fftgen_plan_options *options);
/* Enqueues one chunk on the device's own queue. `arrays` has one for each array_name. */
fftgen_status pass_run(const pass *self, const fftgen_buffer *arrays, fftgen_buffer workspace,
                       int chunk);
void pass_destroy(pass *self);

static inline fftgen_buffer buffer_at(fftgen_buffer buffer, int64_t offset) {
    buffer.offset += offset;
    return buffer;
}

#endif
