/* A problem's load and store functions (docs/functions.md). Opening them runs their Lua once, and
 * keeps what it computed as plain data, which any number of threads may then read. */
#ifndef FFTGEN_GEN_TRACE_FUNCTIONS_H
#define FFTGEN_GEN_TRACE_FUNCTIONS_H

#include "gen/ir/ir.h"

#define FUNCTIONS_EXTRAS 8

typedef struct functions functions;
typedef enum { FUNCTIONS_LOAD, FUNCTIONS_STORE } functions_side;

/* `sources` ends with a NULL name, or is NULL. A problem may have no functions at all. */
fftgen_status functions_open(const problem *task, const fftgen_file *sources, functions **opened);
void functions_close(functions *self);

/* A hash of the functions' texts, in order, or 0 if the problem has none. It runs no Lua. */
fftgen_status functions_hash(const problem *task, const fftgen_file *sources, uint64_t *hash);

/* The extras that they declare, as a list. Buffers hold the arithmetic's type. */
const ir_extra *functions_extras(const functions *self);

/* The value at the transform's own index i lies, before padding or cutting, at index
 * (i + shift) % length. The shift is from 0 to length - 1. */
int64_t functions_shift(const functions *self, functions_side side, int axis);

/* Whether the side's results depend on the batch indices. */
bool functions_read_batch(const functions *self, functions_side side);

typedef struct {
    int64_t index[PROBLEM_DIMS]; /* the transform's own, along each axis */
    int64_t laps[PROBLEM_DIMS];  /* how often each has wrapped round */
    int64_t batch[PROBLEM_DIMS];
    int64_t batch_extent[PROBLEM_DIMS];
    /* As a launch's, but a buffer's handle is host memory, and its `bytes` are given. One that is
     * absent takes its default, or else is zero. */
    const fftgen_extra *extras;
    size_t extra_count;
} functions_point;

/* Applies a side's functions to one value, on the host and in long double. The point must be one
 * that the side stores. `value` is the real part and then the imaginary part. It returns a
 * first-order bound on the error that a device's own evaluation adds to the value's modulus, in
 * units of the arithmetic's roundoff. It is infinite if rounding may change a selection, an integer
 * or a floor. */
long double functions_apply(const functions *self, functions_side side, const functions_point *at,
                            long double value[2]);

#endif
