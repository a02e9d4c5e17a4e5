/* One side of a bound problem as it lies in host memory: where its elements are, and their
 * values. */
#ifndef FFTGEN_CHECK_STORED_H
#define FFTGEN_CHECK_STORED_H

#include "check/dft.h"
#include "check/scalars.h"

#define CURSOR_DIMS (2 * PROBLEM_DIMS)

/* Walks the stored elements in row-major order, batch dimensions first. The frames of a signal
 * count as batch items, so a sample is met once for each frame that holds it. */
typedef struct {
    int64_t offset;  /* in stored elements, from index 0 */
    int64_t logical; /* in the dense array [transform][dense lengths...] */
    int beyond;      /* not 0 past the end of an axis, or in a signal's zeros: it is never read */
    int dims;
    struct cursor_dim {
        int64_t at;
        int64_t stride;
        int64_t logical_stride;
        int64_t length;
        problem_window window;
        problem_blocks blocks;
    } dim[CURSOR_DIMS];
    bool wraps;
    const problem *framed; /* NULL unless the side is a signal */
    int64_t sample_stride;
} cursor;

/* An axis's length in the reference's dense arrays, where no spectrum is halved. */
int64_t dense_length(const problem *bound, const problem_side *side, int axis);
/* How many elements a cursor meets, over the whole batch. */
int64_t stored_count(const problem *bound, const problem_side *side);
/* The bytes of the side's data, with a signal's samples counted once. */
int64_t stored_bytes(const problem *bound, const problem_side *side);
/* `element` is below stored_count. */
void cursor_start(cursor *self, const problem *bound, const problem_side *side, int64_t element);
void cursor_next(cursor *self);
/* The index along a dimension at which the element lies, before any cut. */
int64_t cursor_index(const struct cursor_dim *dim);

exact stored_read(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset);
/* Rounds to the nearest. Integers saturate. */
void stored_write(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset, exact value);

#endif
